"""Every built-in component keeps the contracts, and the checks catch components that do not."""

from typing import Literal

import pytest
import torch
from torch import nn

import mmdialog
from mmdialog import Context, Encoded, Fusion, TextMetric
from mmdialog.nn import WordRnnEncoder, attend
from mmdialog.testing import check_component
from mmdialog_plugins.jsonl import JsonlReader
from mmdialog_plugins.memory import MemoryReader
from tests.benchmarks.workloads import avsd_shaped_splits
from tests.plugins.test_evaluate_metric import SCRIPT, offline  # noqa: F401
from tests.tiny import user
from tests.tiny_lm import write_model

COMPONENTS = mmdialog.load_registry().components
BACKBONE = {"backbone": "test_resnet", "pretrained": False, "size": 48, "stage": 1}


def options_for(kind, name, request, tmp_path):
    """Only what spares a download, or names some data."""
    match kind, name:
        case "encoder", "taxonomy_tree":
            return BACKBONE | {"grid": 2, "min_count": 1, "query": "text", "scorer": {"type": "mfb"}}
        case "encoder", "image_features":
            return BACKBONE | {"supervision": 1}
        case "encoder", "item_labels":
            return {"views": [BACKBONE | {"cells": 1}]}
        case "decoder", "lm":
            return {
                "model": str(write_model(tmp_path)),
                "inputs": ["context"],
                "max_tokens": 64,
                "max_reply_tokens": 16,
            }
        case "reader", "jsonl":
            return mmdialog.load_recipe(
                "umd", request.getfixturevalue("tiny_shop"), mmdialog.load_registry()
            ).data.as_data()
        case "reader", "memory":
            return MemoryReader.holding(train=[mmdialog.Dialog(turns=[user("hi")])], valid=[], test=[]).as_data()
        case "reader", "avsd":
            return {"train": avsd_shaped_splits(tmp_path, 3) / "train.json"}
        case "reader", "mmd":
            for split in ("train", "valid", "test"):
                (tmp_path / "dialogs" / split).mkdir(parents=True)
                (tmp_path / "dialogs" / split / "1.json").write_text(
                    '[{"speaker": "user", "utterance": {"nlg": "hi"}}]'
                )
            return {"path": tmp_path}
        case "reader", _:
            return {"dialogs": 5} | ({"products": 200} if name == "shop" else {})
        case "metric", "evaluate":
            request.getfixturevalue("offline")
            script = SCRIPT.format(
                marker=str(tmp_path / "ran"), references="datasets.Sequence(TEXT)", result='{"n": len(predictions)}'
            )
            (tmp_path / "letters.py").write_text(script)
            return {"script": tmp_path / "letters.py"}
    return {}


@pytest.mark.parametrize(
    ("kind", "name"),
    [pytest.param(*key, marks=[pytest.mark.slow] * (key[1] in ("meteor", "evaluate"))) for key in COMPONENTS],
)
def test_a_built_in_component_keeps_its_contracts(kind, name, request, tmp_path):
    check_component(COMPONENTS[kind, name], **options_for(kind, name, request, tmp_path))


class Sound(Fusion):
    class Options(Fusion.Options):
        type: Literal["tested"] = "tested"

    def __init__(self, options, setup, widths, query_width):
        super().__init__(options, setup, widths, query_width)
        self.linear = nn.Linear(widths[0], options.width)

    def forward(self, inputs, query=None):
        return Encoded(self.change(self.linear(inputs[0])))

    def change(self, vector):
        return vector


class TooNarrow(Sound):
    def change(self, vector):
        return vector[:, 1:]


class MixesRows(Sound):
    def change(self, vector):
        return vector - vector.mean(dim=0)


class AlwaysDrops(Sound):
    def change(self, vector):
        return nn.functional.dropout(vector)


class Detaches(Sound):
    def change(self, vector):
        return vector.detach() + self.linear.bias


class RootAtZero(Sound):
    def change(self, vector):
        return vector + (vector - vector.detach()).abs().sqrt()


class ListsItsLayers(Sound):
    def __init__(self, options, *rest):
        super().__init__(options, *rest)
        self.nodes = [nn.Linear(options.width, options.width)]

    def change(self, vector):
        return self.nodes[0](vector)


class NeedsFp32(Sound):
    def change(self, vector):
        return vector + 4096 - 4096


class AttendsToPadding(WordRnnEncoder):
    class Options(WordRnnEncoder.Options):
        type: Literal["tested"] = "tested"

    def summarise(self, read):
        attended = attend(read.states.sum(dim=-1), read.states)
        return Encoded(attended.vector, read.states, read.mask, attended.weights)


class AveragesPadding(Context):
    class Options(Context.Options):
        type: Literal["tested"] = "tested"
        width: int = 12

    def forward(self, utterances, index, mask):
        return Encoded(utterances.vector[index].mean(dim=1))


class DividesByLength(TextMetric):
    class Options(TextMetric.Options):
        type: Literal["tested"] = "tested"

    def against(self, truths):
        return lambda outputs: torch.tensor([[len(each)] for each in outputs]).numpy()

    def reduce(self, statistics):
        return {"brevity": float(1 / torch.tensor(statistics).sum())}


class RepeatsIds(JsonlReader):
    class Options(JsonlReader.Options):
        type: Literal["tested"] = "tested"

    def read(self, split):
        return [mmdialog.Dialog(id="same", turns=[user("hi")])] * 2


def test_a_sound_component_passes():
    check_component(Sound)


@pytest.mark.parametrize(
    ("broken", "contract"),
    [
        (TooNarrow, "widths"),
        (AttendsToPadding, "masks"),
        (AveragesPadding, "batch independence"),
        (MixesRows, "batch independence"),
        (AlwaysDrops, "batch independence"),
        (Detaches, "gradients: linear.weight gets no"),
        (RootAtZero, "gradients: .* not finite"),
        (ListsItsLayers, "save and load"),
        (NeedsFp32, "bf16"),
        (DividesByLength, "widths: a score is not finite"),
        (RepeatsIds, "widths: ids"),
    ],
)
def test_a_broken_component_fails_the_contract_that_it_breaks(broken, contract):
    with pytest.raises(AssertionError, match=f"^{contract}"):
        check_component(broken)
