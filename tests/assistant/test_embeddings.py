"""The embedding retrievers do each product's work once, and a shop can score them on its own queries."""

import json
import shutil

import pytest
import torch
from click.testing import CliRunner
from PIL import Image

import mmdialog
from mmdialog import UserError
from mmdialog.cli import main
from mmdialog.runs.folder import RunFolder
from mmdialog_plugins.retrievers import PhotoEmbeddingRetriever, TextEmbeddingRetriever
from mmdialog_plugins.retrievers.int8 import Int8Linear
from tests.tiny import user
from tests.tiny_encoders import write_photo_model, write_text_model

COLOURS = ["red", "green", "blue", "black"]


def table(*rows):
    return "\n".join(["id,name,colour", *rows])


ROWS = [f"{colour},A {colour} coat,{colour}" for colour in COLOURS]


@pytest.fixture(scope="module")
def made(shop_of, tmp_path_factory):
    photos = tmp_path_factory.mktemp("photos")
    for colour in COLOURS[:3]:
        Image.new("RGB", (40, 60), colour).save(photos / f"{colour}.png")
    models = {"meaning": write_text_model, "looks": write_photo_model}
    parts = {name: {"model": str(write(tmp_path_factory.mktemp(name)))} for name, write in models.items()}
    parts["looks"]["captions"] = 0
    catalog = {"title": "name", "attributes": ["colour"], "images": str(photos)}
    return shop_of(table(*ROWS), catalog, {"retriever": {"of": parts}}), photos


@pytest.fixture
def run(made, tmp_path):
    return shutil.copytree(made[0], tmp_path / "run")


@pytest.fixture
def embedded(monkeypatch):
    """The ids that each retriever embeds from now on."""
    ids = {TextEmbeddingRetriever: [], PhotoEmbeddingRetriever: []}
    for retriever, own in ids.items():

        def counted(self, products, embed=retriever.embed_products, own=own):
            own.extend(each.id for each in products)
            return embed(self, products)

        monkeypatch.setattr(retriever, "embed_products", counted)
    return list(ids.values())


def swap(run, *rows):
    (run.parent / "new.csv").write_text(table(*rows))
    return CliRunner().invoke(main, ["catalog", "index", str(run), str(run.parent / "new.csv")])


def test_a_photo_finds_its_product_and_words_can_change_it(run, made, embedded):
    assistant = mmdialog.load(run)
    assert assistant.accepts.photos
    for colour in COLOURS[:3]:
        assert assistant.reply([user(images=[made[1] / f"{colour}.png"])]).items[0].id == colour
    reply = assistant.reply([user("like this, in blue", images=[made[1] / "red.png"])])
    assert [each.id for each in reply.items] == ["blue"]
    assert embedded == [[], []]


def test_a_swap_embeds_only_what_changed(run, embedded):
    before = mmdialog.load(run).search.index()["meaning/vectors"]
    assert swap(run, "hat,A hat,red", ROWS[2], "red,A red boot,red").exit_code == 0
    assert embedded == [["hat", "red"], ["red"]]
    assert torch.equal(mmdialog.load(run).search.index()["meaning/vectors"][1], before[2])


def test_a_new_run_over_a_copied_folder_embeds_no_photo(made, shop_of, embedded, registry, tmp_path):
    retriever = RunFolder(made[0]).recipe(registry).assistant.retriever.as_data()
    catalog = {"title": "name", "attributes": ["colour"], "images": str(shutil.copytree(made[1], tmp_path / "copy"))}
    assistant = mmdialog.load(shop_of(table(*ROWS[::-1]), catalog, {"retriever": retriever}))
    assert not embedded[1]
    for colour in COLOURS[:3]:
        assert assistant.reply([user(images=[made[1] / f"{colour}.png"])]).items[0].id == colour


def test_a_stopped_swap_resumes(run, embedded, monkeypatch):
    monkeypatch.setattr(TextEmbeddingRetriever, "products_in_a_step", 1)
    embed, rows = TextEmbeddingRetriever.embed_products, ["a,A hat,", "b,A bag,", "c,A boot,"]

    def stopping(self, products):
        if products[0].id == "c":
            raise KeyboardInterrupt
        return embed(self, products)

    with monkeypatch.context() as patch:
        patch.setattr(TextEmbeddingRetriever, "embed_products", stopping)
        assert swap(run, *rows, ROWS[0]).exit_code
    assert len(mmdialog.load(run).catalog) == len(ROWS)
    assert swap(run, *rows, ROWS[0]).exit_code == 0
    assert embedded[0] == ["a", "b", "c"]
    assert not (run / "indexing").exists()


def test_a_catalog_with_no_photos_loads_no_photo_model(shop_of, tmp_path):
    parts = {"meaning": None, "looks": {"model": str(tmp_path)}}
    assistant = mmdialog.load(shop_of(table(*ROWS), {"title": "name"}, {"retriever": {"of": parts}}))
    assert not assistant.accepts.photos
    assert assistant.reply([user("a coat")]).items


def test_a_model_that_cannot_be_loaded_is_a_plain_error(shop_of, tmp_path):
    with pytest.raises(UserError, match="could not be loaded"):
        shop_of(
            table(*ROWS), {"title": "name"}, {"retriever": {"of": {"looks": None, "meaning": {"model": str(tmp_path)}}}}
        )


def test_int8_is_near_fp32_and_does_not_depend_on_the_batch():
    torch.manual_seed(0)
    linear, inputs = torch.nn.Linear(64, 32), torch.randn(3, 5, 64) * torch.tensor([1, 10, 0]).view(3, 1, 1)
    outputs = Int8Linear(linear)(inputs)
    assert (outputs - linear(inputs)).norm() < 0.02 * linear(inputs).norm()
    assert torch.equal(Int8Linear(linear)(inputs[:1]), outputs[:1])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.csv", "Query;ID;Grade\nred coat;red;2\nred coat;blue;1\n\nblue;blue;1"),
        ("q.jsonl", '{"query": "red coat", "relevance": {"red": 2, "blue": 1}}\n{"query": "blue", "items": ["blue"]}'),
    ],
)
def test_a_shops_own_queries_are_scored_beside_keywords_alone(run, tmp_path, embedded, name, text):
    (tmp_path / name).write_text(text)
    printed = CliRunner(env={"COLUMNS": "120"}).invoke(
        main, ["evaluate", str(run), f"data.test={tmp_path / name}", "--out", str(tmp_path / "out")]
    )
    results = json.loads((tmp_path / "out/metrics.json").read_text())
    assert "keywords alone" in printed.stdout
    assert results["test"]["search_recall@5"] == results["baseline"]["search_recall@5"] == 0.75
    assert embedded == [[], []]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("query,sku\ncoat,red", "has the columns query and id"),
        ("query,id,grade\ncoat,red,good", "line 2: give one query"),
    ],
)
def test_a_wrong_table_of_queries_is_refused(run, tmp_path, text, message):
    (tmp_path / "q.csv").write_text(text)
    with pytest.raises(UserError, match=message):
        mmdialog.evaluate(run, {"data.test": tmp_path / "q.csv"})
