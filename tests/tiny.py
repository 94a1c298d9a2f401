"""A tiny generated shop, tiny recipes, and a corpus held in memory."""

import json

import numpy as np
import torch
from PIL import Image

import mmdialog
from mmdialog import Dialog, Findings, Item, Setup, Turn
from mmdialog.core.setup import WordOptions
from mmdialog.data.store import open_store

COLOURS = ["red", "green", "blue"]
KINDS = {"shirt": "tops", "coat": "tops", "boot": "shoes"}
ITEM = "model.utterance.encoders.item"
NEEDED = {"simmc/best": ["data.catalog.path=catalog.csv"]}
"""What a shipped recipe does not load without."""

SMALL_UMD = [
    "model.words={embedding: 8, min_count: 1}",
    "model.utterance.encoders.text={hidden: 6, attention: 4}",
    f"{ITEM}={{backbone: test_resnet, pretrained: false, frozen: false, size: 40, stage: 1, cells: null, kernel: 3}}",
    f"{ITEM}={{grid: 2, category_channels: 3, attribute_channels: 2, min_count: 1}}",
    "model.utterance.fusion.width=10",
    "model.context.width=12",
    "model.decoders.text.hidden=12",
    "train={epochs: 2, batch_size: 8, precision: fp32, warmup_steps: 0, device: cpu}",
    "decode.max_length=8",
]
SMALL_AVSD = [
    "data.dialogs=12",
    "train={epochs: 1, batch_size: 16, precision: fp32, warmup_steps: 0, device: cpu}",
    "decode.max_length=6",
]


def write_shop(folder):
    """Writes the files, and returns the overrides that make the `umd` recipe small and read them."""
    random = np.random.default_rng(0)
    (folder / "images").mkdir(parents=True)
    products = [(f"{kind}-{colour}", kind, colour) for kind in KINDS for colour in COLOURS]
    rows = [f"{id_},A {colour} {kind},{KINDS[kind]},{kind},{colour},wool" for id_, kind, colour in products]
    (folder / "catalog.csv").write_text("\n".join(["id,name,group,kind,colour,material", *rows]), encoding="utf-8")
    for id_, _, colour in products[1:]:
        noise = Image.fromarray(random.integers(256, size=(30, 20, 3), dtype=np.uint8))
        Image.blend(noise, Image.new("RGB", noise.size, colour), 0.6).save(folder / "images" / f"{id_}.png")
    for split, count in {"train": 10, "valid": 3, "test": 4}.items():
        lines = []
        for number in range(count):
            (id_, kind, colour), *others = (products[row] for row in random.permutation(len(products)))
            ids = [each[0] for each in others]
            extra = " zebra zebra" if split != "train" else " please" * (number % 3)
            turns = [
                {"speaker": "user", "text": f"I want a {colour} {kind}{extra}"},
                {
                    "speaker": "system",
                    "text": f"A {colour} {kind}.",
                    "items": [id_],
                    "negatives": ids[: 2 + number % 3],
                    "tag": "request",
                },
                {"speaker": "user", "images": ["images/coat-red.png"]},
                {"speaker": "system", "text": "Look at these.", "items": ids[4:7], "tag": "browse"},
                {"speaker": "user", "text": "What colour is the first?"},
                {"speaker": "system", "text": f"It is {others[4][2]}{extra}.", "tag": "question"},
            ]
            lines.append(json.dumps({"id": f"{split}-{number}", "turns": turns}))
        (folder / f"{split}.jsonl").write_text("\n".join(lines), encoding="utf-8")
    catalog = {"path": str(folder / "catalog.csv"), "images": str(folder / "images"), "title": "name"}
    catalog |= {"taxonomy": ["group", "kind"], "attributes": ["colour", "material"]}
    data = {"type": "jsonl", "catalog": catalog, **{s: str(folder / f"{s}.jsonl") for s in ("train", "valid", "test")}}
    return [*SMALL_UMD, f"data={json.dumps(data)}"]


def small_baseline(name, tiny_shop):
    """Overrides that put a baseline's recipe on the tiny shop, with a backbone that needs no download."""
    photo = "{backbone: test_resnet, pretrained: false, size: 32, stage: 1}"
    sections = ["model.decoders.items.utterance"] + ["model.utterance"] * (name in ("mhred", "kmd"))
    shared = [each for each in tiny_shop if each.startswith(("model.words", "train", "decode", "data"))]
    return [*shared, *(f"{section}.encoders.item={photo}" for section in sections)]


def tiny_overrides(name, tiny_shop, tiny_lm, registry):
    """Overrides that make any shipped recipe small, and free of downloads and of data that we do not have."""
    from tests.tiny_lm import write_model, write_vision_model

    streams = {"i3d_rgb": "appearance", "i3d_flow": "motion"}
    on_scenes = name.startswith(("avsd", "dstc7", "video"))
    overrides = ["data.type=scenes", *SMALL_AVSD] if on_scenes else [tiny_shop[-1], "model.words.min_count=1"]

    def changes(tree, path):
        if "backbone" in tree:
            yield f"{path}={{backbone: test_resnet, pretrained: false, layer: null, size: 64, stage: 1}}"
        if tree.get("type") == "lm":
            model = write_model(tiny_lm / "t5", "t5") if "t5" in tree["model"] else tiny_lm
            yield f"{path}={{model: '{model}', texts: [], max_tokens: 256}}"
            yield f"{path}.frozen_layers={min(tree['frozen_layers'], 1)}"
        if tree.get("type") == "vlm":
            yield f"{path}.model={write_vision_model(tiny_lm / 'vision')}"
        if tree.get("type") == "pretrained_text":
            yield f"{path}.model={tiny_lm}"
        if tree.get("views"):
            yield f"{path}.views=[{{backbone: test_resnet, pretrained: false, frozen: true, cells: 1}}]"
        for key, value in tree.items():
            if key in streams:
                yield f"{path}.{key}.source={streams[key]}"
            elif key in ("hidden", "width", "projection", "embedding", "factor") and value > 16:
                yield f"{path}.{key}=16"
            yield from changes(value, f"{path}.{key}") if isinstance(value, dict) else ()

    return [*overrides, *changes(mmdialog.load_recipe(name, overrides, registry).model.as_data(), "model")]


def model_and_store(recipe_name, overrides):
    registry = mmdialog.load_registry()
    recipe = mmdialog.load_recipe(recipe_name, overrides, registry)
    store = open_store(recipe.data, registry)
    torch.manual_seed(0)
    model = mmdialog.DialogModel(recipe.model, registry, store)
    model.prepare(store)
    return model, store


class MemoryCorpus:
    def __init__(self, texts=(), products=(), streams=None):
        turns = [Turn(speaker="user", text=text) for text in texts]
        self.dialog, self.products = Dialog(turns=turns, streams=streams), products
        self.findings = Findings()

    def dialogs(self, split):
        return iter([self.dialog])

    def training_products(self):
        return iter(self.products)

    def cache_fit(self, settings, fit):
        return fit(self)

    def require(self, kind, name, place):
        assert name in self.dialog.streams


def setup_for(**corpus):
    torch.manual_seed(0)
    return Setup(mmdialog.load_registry(), WordOptions(embedding=5, min_count=1), MemoryCorpus(**corpus))


def scrambled(module):
    """The module in float64, with random weights, so that no special starting value can hide a fault."""
    module.double().eval()
    with torch.no_grad():
        for parameter in module.parameters():
            parameter.normal_(std=0.4)
    return module


def user(text="", **more):
    return Turn(speaker="user", text=text, **more)


def system(text="", **more):
    return Turn(speaker="system", text=text, **more)


def product(id_, *taxonomy, photo="", **attributes):
    return Item(id=id_, taxonomy=taxonomy, attributes=attributes, photo=str(photo))
