"""Run folders that are damaged, edited or a stranger's, and runs whose surroundings change."""

import json
import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest
import timm
import torch
from huggingface_hub import constants
from safetensors.torch import save_file

import mmdialog
from mmdialog import UserError
from mmdialog.data import open_photo
from mmdialog.data.catalog import Catalog
from mmdialog.model.skeleton import DialogModel
from mmdialog.nn import Backbone, BackboneOptions
from mmdialog.nn.tensors import load_tensors, save_tensors
from mmdialog.training.loop import Trainer
from tests.tiny import SMALL_AVSD, setup_for, small_baseline, user

QUICK = ["train.max_steps=1"]


@pytest.fixture
def run(tmp_path):
    """A small run with a reranker, and the data beside it."""
    return shutil.copytree(Path(__file__).parents[1] / "runs/format-1", tmp_path / "copy") / "run"


def answer(run):
    return mmdialog.load(run).reply([user("I want a red coat", items=["coat-red"])])


def resume(run, *overrides):
    return mmdialog.run(run / "recipe.yaml", overrides, run)


def train_on(run):
    return resume(run, "train.epochs=9")


def halve(file):
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])


def write(text):
    return lambda file: file.write_text(text)


def edit_tensors(change):
    def edit(file):
        tensors, metadata = load_tensors(file)
        change(tensors, metadata)
        save_tensors(file, tensors, metadata)

    return edit


DAMAGE = [
    ("run.json", write("[]"), answer),
    ("recipe.yaml", halve, answer),
    ("assets.json", write("[1]"), answer),
    ("assets.json", write('{"vocabulary": 3}'), answer),
    ("assets.json", Path.unlink, answer),
    ("weights.safetensors", halve, answer),
    ("reverse/weights.safetensors", Path.unlink, answer),
    ("reranker.json", halve, answer),
    ("reranker.json", write("{}"), answer),
    (
        "product_vectors.safetensors",
        edit_tensors(lambda tensors, _: tensors.update(other=tensors.pop("vectors"))),
        answer,
    ),
    ("product_vectors.safetensors", halve, answer),
    ("catalog/products.bin", halve, answer),
    ("catalog/products.bin", write(""), answer),
    ("catalog/products.bin", lambda file: file.write_bytes(file.read_bytes().replace(b'"', b"'")), answer),
    ("catalog/products.keys.npy", halve, answer),
    ("catalog/products.keys.npy", lambda file: np.save(file, np.array([{}], dtype=object)), answer),
    ("catalog/products.offsets.npy", Path.unlink, answer),
    ("history.json", write('[{"epoch": 1}]'), mmdialog.evaluate),
    ("history.json", write('[{"epoch": 1, "step": 1, "train": {}, "valid": {}}]'), mmdialog.evaluate),
    ("metrics.json", write("{}"), resume),
    ("checkpoint.safetensors", halve, train_on),
    ("checkpoint.safetensors", edit_tensors(lambda _, metadata: metadata.update(state='{"step": 99}')), train_on),
    ("checkpoint.safetensors", edit_tensors(lambda tensors, metadata: metadata.update(state="{")), train_on),
    (
        "checkpoint.safetensors",
        edit_tensors(lambda tensors, _: tensors.update({"random/cpu": torch.ones(1)})),
        train_on,
    ),
    (
        "checkpoint.safetensors",
        edit_tensors(lambda tensors, _: tensors.update({"optimizer/0/exp_avg": torch.ones(1)})),
        train_on,
    ),
]


@pytest.mark.parametrize(("name", "damage", "use"), DAMAGE, ids=[each[0] for each in DAMAGE])
def test_a_damaged_or_edited_file_is_named(run, name, damage, use):
    damage(run / name)
    with pytest.raises(UserError, match=name.split("/")[0]) as refusal:
        use(run)
    assert str(refusal.value).count("\n") <= 1


@pytest.mark.parametrize(
    ("name", "use"),
    [
        ("log.txt", train_on),
        ("reverse/run.json.partial", train_on),
        ("phases", resume),
        ("evaluations", mmdialog.evaluate),
    ],
)
def test_nothing_is_written_through_a_link(run, tmp_path, name, use):
    (outside := tmp_path / "outside").mkdir()
    (run / name).symlink_to(outside / "file" if "." in name else outside)
    with pytest.raises(UserError, match=f"{name} is a link"):
        use(run)
    assert list(outside.iterdir()) == []


def test_a_catalog_can_name_a_private_file_but_only_a_picture_is_ever_made_of_it(run, tmp_path):
    (tmp_path / "notes.png").write_text("private")
    Catalog.write(run / "catalog", [mmdialog.Item(id="coat-red", photo="../../../notes.png")])
    for use in (lambda: answer(run), lambda: open_photo(Catalog(run / "catalog")["coat-red"].photo, 8)):
        with pytest.raises(UserError, match="this photo cannot be read"):
            use()


@pytest.mark.parametrize(
    "override", ["train.trackers=[wandb]", "train.phases=[{name: a, overrides: {train.trackers: [wandb]}}]"]
)
def test_a_recipe_alone_cannot_turn_on_a_tracker_that_sends_data(run, monkeypatch, override):
    monkeypatch.setattr("mmdialog.training.trackers.get_available_trackers", list)
    with pytest.raises(UserError, match="MMDIALOG_TRACKERS=wandb"):
        resume(run, override)
    monkeypatch.setenv("MMDIALOG_TRACKERS", "mlflow,wandb")
    with pytest.raises(UserError, match="pip install wandb"):
        resume(run, override)


def test_a_metric_in_a_runs_recipe_runs_no_code(run, tmp_path):
    (tmp_path / "metric.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    recipe = (run / "recipe.yaml").read_text()
    (run / "recipe.yaml").write_text(
        recipe.replace("metrics: []", "metrics: [{type: evaluate, script: ../../metric.py}]")
    )
    answer(run)
    for use in (mmdialog.evaluate, resume):
        with pytest.raises(UserError, match="--trust-metric-code"):
            use(run)
    assert not (tmp_path / "ran").exists()


def point_hub_at(port, monkeypatch, cache):
    """As HF_ENDPOINT and HF_HUB_CACHE do when the hub's client is imported."""
    endpoint = f"http://127.0.0.1:{port}"
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, endpoint)
    settings = {"ENDPOINT": endpoint, "HUGGINGFACE_CO_URL_TEMPLATE": template, "HF_HUB_CACHE": str(cache)}
    for name, value in (settings | {"HF_HUB_OFFLINE": False}).items():
        monkeypatch.setattr(constants, name, value)
    monkeypatch.setattr("huggingface_hub.hf_api.api.endpoint", endpoint)


def test_with_no_network_a_backbone_comes_from_the_cache_or_fails_without_waiting(tmp_path, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: pytest.fail("it waits to try again"))
    options = BackboneOptions(backbone="test_resnet", size=32)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        point_hub_at(closed.getsockname()[1], monkeypatch, tmp_path)
        with pytest.raises(UserError, match=r"Connect to huggingface\.co once, or set model\.pretrained=false"):
            Backbone(options, setup_for())
        cached = tmp_path / f"models--{timm.get_pretrained_cfg('test_resnet').hf_hub_id.replace('/', '--')}"
        for folder in ("refs", f"snapshots/{'0' * 40}"):
            (cached / folder).mkdir(parents=True)
        (cached / "refs/main").write_text("0" * 40)
        weights = timm.create_model("test_resnet").state_dict()
        save_file(weights, cached / folder / "model.safetensors")
        assert torch.equal(Backbone(options, setup_for()).network.conv1[0].weight, weights["conv1.0.weight"])
    assert not constants.HF_HUB_OFFLINE


@pytest.fixture
def hub_requests(tmp_path, monkeypatch):
    """What a hub of this test's own, which has nothing, is asked for."""
    paths = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            paths.append(self.path)
            self.send_error(404)

        do_HEAD = do_POST = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        point_hub_at(server.server_port, monkeypatch, tmp_path / "hub")
        yield paths
        server.shutdown()


def test_a_run_is_loaded_tested_and_resumed_without_asking_for_its_pretrained_weights(run, hub_requests):
    for recipe in run.rglob("recipe.yaml"):
        recipe.write_text(recipe.read_text().replace("pretrained: false", "pretrained: true"))
    for use in (answer, mmdialog.evaluate, resume, train_on):
        use(run)
    assert hub_requests == []


@pytest.mark.slow
def test_a_language_models_run_resumes_alone_and_its_assets_can_fetch_nothing(tmp_path, hub_requests):
    from tests.tiny_lm import write_model

    model = {"decoders": {"text": {"type": "lm", "model": "model", "lora": 2, "lora_dropout": 0.3}}}
    (tmp_path / "lm.yaml").write_text(json.dumps({"data": {"type": "scenes"}, "model": model}))
    write_model(tmp_path / "model")
    whole, run = (
        mmdialog.run(
            tmp_path / "lm.yaml", [*SMALL_AVSD, "data.dialogs=3", f"train.epochs={epochs}"], tmp_path / name
        ).folder
        for name, epochs in {"whole": 2, "run": 1}.items()
    )
    write_model(tmp_path / "model", initializer_range=0.1)
    with pytest.raises(UserError, match=r"the fingerprint of model\.decoders\.text\.model was"):
        resume(run)
    shutil.rmtree(tmp_path / "model")
    resume(run, "train.epochs=2")
    assert (run / "weights.safetensors").read_bytes() == (whole / "weights.safetensors").read_bytes()

    (run / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    saved, expected = (run / "assets.json").read_text(), answer(run)
    for change in [
        {"auto_map": {"AutoModelForCausalLM": "own.Model", "AutoConfig": "own.Config"}, "_name_or_path": str(run)},
        {"auto_map": {"AutoModelForCausalLM": "stranger/code--own.Model"}},
        {"_attn_implementation_internal": "stranger/kernel", "_experts_implementation_internal": "stranger/kernel"},
        {"attn_implementation": "stranger/kernel"},
        {"model_type": "edgetam_vision_model"},  # This configuration fetches another one when it is made.
        {"model_type": "nothing"},
    ]:
        assets = json.loads(saved)
        assets["model.decoders.text"]["config"] |= change
        (run / "assets.json").write_text(json.dumps(assets))
        try:
            assert answer(run) == expected
        except UserError as error:
            assert "assets.json" in str(error)  # noqa: PT017
    assert (hub_requests, (tmp_path / "ran").exists()) == ([], False)


def test_product_vectors_of_other_weights_are_never_served(umd_run, tmp_path):
    run = shutil.copytree(umd_run.folder, tmp_path / "run")
    before = mmdialog.load(run).search.index()["vectors"]
    edit_tensors(lambda tensors, _: [each.mul_(0.5) for each in tensors.values() if each.ndim > 1])(
        run / "weights.safetensors"
    )
    served = mmdialog.load(run).search.index()["vectors"]
    (run / "product_vectors.safetensors").unlink()
    assert torch.equal(served, mmdialog.load(run).search.index()["vectors"])
    assert not torch.allclose(served, before)


def test_a_changed_file_of_the_model_never_resumes_a_run_and_a_touched_one_does(tiny_shop, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"model.words.vectors": "red" + " 1" * 8, "model.grounding.encoders.tips.tips": "coat, boot, 1"}
    overrides = [*small_baseline("kmd", tiny_shop), *QUICK, "train.phases=[]", *(f"{key}={key}" for key in files)]
    for key, text in files.items():
        Path(key).write_text(text)
    first = mmdialog.run("kmd", overrides).folder
    for key, text in files.items():
        Path(key).write_text(f"{text}0")
        with pytest.raises(UserError, match=f"the fingerprint of {key} was"):
            mmdialog.run("kmd", overrides, first)
        Path(key).write_text(text)
        assert mmdialog.run("kmd", overrides).folder == first
    Path(key).write_text("coat, shirt, 1")
    assert mmdialog.run("kmd", overrides).folder.name == "kmd-2"


def test_keep_photos_may_change_when_a_run_goes_on(umd_run, tiny_shop, tmp_path):
    run = shutil.copytree(umd_run.folder, tmp_path / "run")
    mmdialog.run("umd", [*tiny_shop, "train={epochs: 3, keep_photos: false}"], run)
    assert not (run / "catalog/photos").exists()
    assert answer(run).text


def test_running_out_of_gpu_memory_names_the_setting_to_lower(run, monkeypatch):
    def exhaust(*arguments):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(Trainer, "_step", exhaust)
    monkeypatch.setattr(DialogModel, "remember", exhaust)
    with pytest.raises(UserError, match=r"Lower decode\.batch_size"):
        answer(run)
    with pytest.raises(UserError, match=r"Raise train\.accumulation, or lower train\.batch_size"):
        train_on(run)
