import logging
from functools import partial

import pytest
import timm
import torch
from click.testing import CliRunner
from safetensors.torch import save_file

from mmdialog import ExtractorFile, extract_streams, load_registry
from mmdialog.cli import main
from tests.video.clips import write_clip


@pytest.fixture(scope="session")
def tiny_weights(tmp_path_factory):
    """Random weights, so that no test downloads any."""
    file = tmp_path_factory.mktemp("weights") / "tiny.safetensors"
    torch.manual_seed(0)
    save_file(timm.create_model("test_resnet").state_dict(), file)
    return file


@pytest.fixture(scope="session")
def features(tiny_weights):
    """Runs `mmdialog features` with a tiny model. Later options take the place of these."""

    def invoke(*arguments):
        tiny = ["--model", "test_resnet", "--weights", tiny_weights, "--size", 32]
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(logging.getLogger("mmdialog"), "handlers", [])
            return CliRunner().invoke(main, list(map(str, ["features", *tiny, *arguments])), catch_exceptions=False)

    return invoke


@pytest.fixture(scope="session")
def extract(features, tmp_path_factory):
    """From a clip to its arrays."""
    out = tmp_path_factory.mktemp("features")
    features(write_clip(tmp_path_factory.mktemp("videos") / "any.mp4"), out)
    extractors = {each.name: ExtractorFile.of_features(each).load(load_registry()) for each in out.glob("[!.]*")}
    return partial(extract_streams, extractors)
