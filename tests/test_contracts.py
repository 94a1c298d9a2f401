"""Every built-in component keeps the contracts, and the checks catch components that do not."""

from typing import Literal

import pytest
import torch
import transformers
from torch import nn

import mmdialog
from mmdialog import Context, Encoded, Fusion, TextMetric
from mmdialog.nn import WordRnnEncoder, attend
from mmdialog.testing import check_component
from mmdialog_plugins.jsonl import JsonlReader
from mmdialog_plugins.memory import MemoryReader
from mmdialog_plugins.video import appearance
from mmdialog_plugins.video.appearance import appearance_settings
from tests.benchmarks.workloads import avsd_shaped_splits
from tests.dialog_samples import write_sample
from tests.plugins.test_evaluate_metric import SCRIPT, offline  # noqa: F401
from tests.tiny import user
from tests.tiny_encoders import SIZES, write_photo_model, write_text_model
from tests.tiny_lm import write_model
from tests.video.clips import write_clip

COMPONENTS = mmdialog.load_registry().components
BACKBONE = {"backbone": "test_resnet", "pretrained": False, "size": 48, "stage": 1}
CATALOG_SAMPLES = {
    "table": "id,name\n1,Coat\n",
    "shopify": "URL handle,Title,Price,Compare-at price\n1,Coat,8,9\n",
    "woocommerce": "ID,Name,Visibility in catalog\n1,Coat,visible\n",
    "magento": "sku,name,product_online\n1,Coat,1\n",
    "wix": "handleId,fieldType,name\n1,Product,Coat\n",
    "etsy": "TITLE,VARIATION 1 NAME,VARIATION 1 VALUES\nCoat,Size,M\n",
    "bigcommerce": "Item,Name,Inventory Tracking,Is Visible\nProduct,Coat,none,TRUE\n",
    "square": "Token,Item Name,Variation Name\n1,Coat,Regular\n",
    "squarespace": "Product ID [Non Editable],Title\n1,Coat\n",
    "merchant_feed": "id,title,price,item_group_id,size\n1,Coat,9 USD,A,S\n2,Coat,8 USD,A,M\n",
}


def options_for(kind, name, request, tmp_path):
    """Only what spares a download, or names some data."""
    match kind, name:
        case "encoder", "taxonomy_tree":
            return BACKBONE | {"grid": 2, "min_count": 1, "query": "text", "scorer": {"type": "mfb"}}
        case "encoder", "image_features":
            return BACKBONE | {"supervision": 1}
        case "encoder", "item_labels":
            return {"views": [BACKBONE | {"cells": 1}]}
        case "encoder", "pretrained_text":
            return {"model": write_text_model(tmp_path), "frozen": True}
        case "encoder", "pretrained_photo":
            return {"model": write_photo_model(tmp_path), "frozen": True}
        case "decoder", "reply_ranker":
            return {"encoder": {"type": "rnn", "hidden": 4}}
        case "decoder", "lm":
            return {
                "model": str(write_model(tmp_path)),
                "inputs": ["context"],
                "max_tokens": 64,
                "max_reply_tokens": 16,
            }
        case "decoder", "vlm":
            return {"model": str(request.getfixturevalue("tiny_vlm")), "max_reply_tokens": 16}
        case "extractor", "speech":
            return {"sample": request.getfixturevalue("real_data") / "media" / "video" / "nasa_13013.mp4"}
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
        case "reader", "huggingface":
            return {"name": str(write_sample("folder", tmp_path)), "shares": {"valid": 0, "test": 0}}
        case "dialog_format", _:
            return {"sample": write_sample(name, tmp_path)}
        case "reader", _:
            return {"dialogs": 5} | ({"products": 200} if name == "shop" else {})
        case "metric", "evaluate":
            request.getfixturevalue("offline")
            script = SCRIPT.format(
                marker=str(tmp_path / "ran"), references="datasets.Sequence(TEXT)", result='{"n": len(predictions)}'
            )
            (tmp_path / "letters.py").write_text(script)
            return {"script": tmp_path / "letters.py"}
        case "catalog_format", _:
            (tmp_path / "shop.csv").write_text(CATALOG_SAMPLES[name])
            return {"sample": tmp_path / "shop.csv"}
        case "extractor", "appearance":
            options = appearance_settings("test_resnet", None, 2, 32, False).as_data()
            create = appearance._create
            request.getfixturevalue("monkeypatch").setattr(
                appearance, "_create", lambda s, pretrained: create(s, False)
            )
            return options | {"sample": write_clip(tmp_path / "clip.mp4")}
        case "extractor", _:
            return {"sample": write_clip(tmp_path / "clip.mp4", hertz=440)}
        case "retriever", "text_embedding":
            return {"model": str(write_text_model(tmp_path))}
        case "retriever", "photo_embedding":
            return {"model": str(write_photo_model(tmp_path))}
        case "retriever", "hybrid":
            meaning = {"type": "text_embedding", "model": str(write_text_model(tmp_path))}
            return {"of": {"words": {"type": "keywords"}, "meaning": meaning}, "floors": {"meaning": 0.4}}
        case ("retriever", "ranker") | ("writer", "decoder"):
            return {"sample": request.getfixturevalue("umd_run").folder}
    return {}


@pytest.mark.parametrize(
    ("kind", "name"),
    [pytest.param(*key, marks=[pytest.mark.slow] * (key[1] in ("meteor", "evaluate", "speech"))) for key in COMPONENTS],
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


class Forgetful(mmdialog.Retriever):
    class Options(mmdialog.Retriever.Options):
        type: Literal["tested"] = "tested"

    lengths = torch.zeros(3)

    def index(self):
        self.lengths = torch.tensor([float(len(each.title)) for each in self.catalog.products()])
        return {}

    def scores(self, index, queries):
        return self.lengths.expand(len(queries), -1)


class Counting(mmdialog.Parser):
    class Options(mmdialog.Parser.Options):
        type: Literal["tested"] = "tested"

    calls = 0

    def parse(self, example):
        self.calls += 1
        return mmdialog.Request(text=str(self.calls))


class OneForAll(mmdialog.Writer):
    class Options(mmdialog.Writer.Options):
        type: Literal["tested"] = "tested"

    def write(self, queries, found):
        return ["Here."]


class Greedy(mmdialog.CatalogFormat):
    class Options(mmdialog.CatalogFormat.Options):
        type: Literal["tested"] = "tested"

    def recognises(self, catalog):
        return True

    def products(self, catalog, findings):
        return []


class Flat(mmdialog.Extractor):
    class Options(mmdialog.Extractor.Options):
        type: Literal["tested"] = "tested"

    def extract(self, clip):
        return torch.zeros(3).numpy()


@pytest.mark.parametrize(
    ("component", "contract"),
    [
        (Forgetful, "save and load"),
        (Counting, "batch independence"),
        (OneForAll, "widths"),
        (Greedy, "recognition"),
        (Flat, "widths"),
    ],
)
def test_a_faulty_step_format_or_extractor_is_caught(component, contract):
    with pytest.raises(AssertionError, match=f"^{contract}:"):
        check_component(component, sample=__file__ if component in (Greedy, Flat) else None)


class Fetching(mmdialog.Encoder):
    """As a plugin's author would write it. Nothing reads BERT's pooler."""

    class Options(mmdialog.Encoder.Options):
        type: Literal["fetching"] = "fetching"
        folder: str
        detached: bool = False

    reads, width = "text", 32

    def __init__(self, options, setup, query_width):
        super().__init__(options, setup, query_width)
        self.detached, self.scale = options.detached, nn.Linear(32, 32)
        untrained = transformers.BertModel(transformers.BertConfig(vocab_size=12, **SIZES))
        self.bert = transformers.BertModel.from_pretrained(options.folder) if setup.pretrained else untrained

    def collate(self, values):
        return torch.tensor([[len(text) % 12] for text in values])

    def encode(self, table):
        states = self.bert(table).last_hidden_state[:, 0]
        return Encoded(self.scale(states.detach() if self.detached else states))


def test_a_plugin_that_fetches_weights_is_checked_with_them_or_without(tmp_path):
    check_component(Fetching, folder=str(write_text_model(tmp_path)))
    check_component(Fetching, folder="never read", pretrained=False)
    with pytest.raises(AssertionError, match=r"gradients: bert\..* gets no gradient"):
        check_component(Fetching, folder="never read", pretrained=False, detached=True)
