"""Damage that leaves a file well formed."""

import shutil

import pytest

import mmdialog
from mmdialog import UserError


@pytest.mark.parametrize(
    "name",
    ["weights.safetensors", "product_vectors.safetensors", "catalog/products.keys.npy", "checkpoint.safetensors"],
)
def test_a_zeroed_stretch_is_noticed(umd_run, tmp_path, name):
    run = shutil.copytree(umd_run.folder, tmp_path / "run")
    content = (run / name).read_bytes()
    end = len(content.rstrip(b"\0"))
    (run / name).write_bytes(content[: end - 64] + bytes(64) + content[end:])
    opening = mmdialog.load
    if name.startswith("checkpoint"):
        opening = lambda run: mmdialog.run(run / "recipe.yaml", ["train.epochs=3"], run)  # noqa: E731
    with pytest.raises(UserError, match=rf"{name.partition('/')[0]}.* is damaged.*digest"):
        opening(run)
