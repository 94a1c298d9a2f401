"""Swapping a catalog, training further and testing again: each either happens whole or leaves the run as it was."""

import itertools
import json
import os
import shutil
from functools import partial

import pytest
from fastapi.testclient import TestClient

import mmdialog
from mmdialog import UserError
from mmdialog.assistant.example_prompts import example_prompts
from mmdialog.runs.checkpoint import TrainingState
from mmdialog.runs.folder import RunFolder
from mmdialog.training.loop import Trainer
from mmdialog.web.chat import chat_app
from mmdialog.web.following import LatestAssistant
from mmdialog.web.worker import Worker
from mmdialog_plugins.catalogs.indexing import index_catalog
from tests.tiny import user, write_shop

WITH_RERANKER = ["model.reranker={type: mmi, n_best: 2, grid_step: 0.5}", "decode.beam=2", "train.epochs=1"]
RECORD = {"predictions.jsonl", "report.html"}
"""The test's results, which a swap leaves alone."""


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    return mmdialog.run("umd", [*write_shop(folder / "data"), *WITH_RERANKER], folder / "run").folder


@pytest.fixture
def run(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "run")


@pytest.fixture
def swap(trained, tmp_path, registry):
    def without(run, *words):
        lines = (trained.parent / "data/catalog.csv").read_text().splitlines()
        (tmp_path / "new.csv").write_text("\n".join(line for line in lines if not any(w in line for w in words)))
        index_catalog(run, tmp_path / "new.csv", None, registry)

    return without


def train_on(run, epochs=2):
    return mmdialog.run(run / "recipe.yaml", {"train.epochs": epochs}, run)


def contents(folder):
    files = (each for each in folder.rglob("*") if each.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def naming(run, text):
    return {name for name, content in contents(run).items() if text.encode() in content}


def opened(run):
    """With its saved index, which is taken up only if it belongs to the weights and the catalog."""
    assistant = mmdialog.load(run)
    assistant.search.retriever.index = None
    assistant.search.index()
    return assistant


def stop(*arguments):
    raise KeyboardInterrupt


def at_every_rename(run, monkeypatch, action):
    """Copies of the run as a kill before each rename or removal would have left it."""
    copies, numbers = [], itertools.count()

    def copying(original, *arguments, **options):
        copies.append(shutil.copytree(run, run.with_name(f"killed-{next(numbers)}")))
        return original(*arguments, **options)

    with monkeypatch.context() as patch:
        for name in ("rename", "replace", "rmdir"):
            patch.setattr(os, name, partial(copying, getattr(os, name)))
        action()
    return copies


def test_a_swap_leaves_no_withdrawn_product_and_further_training_brings_none_back(run, swap):
    assert {"catalog/products.bin", "reverse/catalog/products.bin"} <= naming(run, "boot-")
    swap(run, "boot")
    swap(run, "boot", "shirt")
    for _ in range(2):
        assert naming(run, "boot-") | naming(run, "shirt-") <= RECORD
        assert (len(list(run.rglob("*.png"))), len(list(run.rglob("product_vectors*")))) == (3, 1)
        assert list(opened(run).catalog) == ["coat-red", "coat-green", "coat-blue"]
        results = train_on(run).metrics
    assert "not those that were swapped" in results.notes[-1]
    assert mmdialog.evaluate(run).metrics.test == results.test


def test_a_swap_drops_the_example_messages_about_withdrawn_products(run, swap):
    before = [each.turns[0].text for each in example_prompts(run, mmdialog.load(run))]
    swap(run, kind := before[0].split()[4])
    after = [each.turns[0].text for each in example_prompts(run, mmdialog.load(run))]
    assert after
    assert kind not in " ".join(after)


def test_a_swap_clears_a_stopped_continuation_too(run, swap, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("mmdialog.experiments.running.score_test_split", stop)
        with pytest.raises(KeyboardInterrupt):
            train_on(run)
    swap(run, "boot")
    assert naming(run, "boot-") <= RECORD
    train_on(run)
    assert len(opened(run).catalog) == 6


def test_a_killed_swap_offers_the_old_products_or_the_new(run, swap, monkeypatch):
    copies = at_every_rename(run, monkeypatch, lambda: swap(run, "boot"))
    assert {len(opened(each).catalog) for each in copies} == {9, 6}
    for copy in copies[::3]:
        swap(copy, "boot")
        assert naming(copy, "boot-") <= RECORD


def test_an_open_assistant_survives_a_swap_and_a_server_follows_it(run, swap):
    latest, shown = LatestAssistant(run, partial(mmdialog.load, run)), user("this", items=["boot-red"])
    earlier = latest()
    with Worker(latest) as worker:
        client = TestClient(chat_app(worker, latest.prompts, "testserver", folders=[run]))
        swap(run, "boot")
        assert client.post("/reply", json={"turns": [shown.model_dump()]}).status_code == 200
        assert [client.get(f"/photo?id={each}").status_code for each in ("boot-red", "coat-blue")] == [404, 200]
        assert client.get("/about").json()["products"] == 6
        assert "boot" not in client.get("/about").text
    assert earlier.reply([shown]).text


def test_further_training_killed_anywhere_leaves_weights_index_and_results_that_belong_together(run, monkeypatch):
    def state(path):
        folder = RunFolder(path)
        files = folder.recipe_file, folder.weights_file, folder.entry("reverse") / "weights.safetensors"
        return *(file.read_bytes() for file in files), folder.predictions_file.read_text(), len(folder.history())

    monkeypatch.setattr(TrainingState, "best", lambda self: self.history[-1])  # So that the weights change.
    old, copies = state(run), at_every_rename(run, monkeypatch, lambda: train_on(run))
    new = state(run)
    assert (old[-1], new[-1], len(RunFolder(run / "reverse").history())) == (1, 2, 2)
    assert old[1] != new[1]
    assert {state(each) for each in copies} == {old, new}
    committed = [each for each in copies if state(each) == new]
    for copy in [copies[0], copies[len(copies) // 3], *committed[::4]]:
        assert len(opened(copy).catalog) == 9
        assert train_on(copy).metrics.test == RunFolder(run).results().test
        assert state(copy) == new
    assert not (run / "continuation").exists()


def test_a_stopped_continuation_changes_only_the_log_and_is_never_dropped_unasked(run, monkeypatch):
    before = contents(run)
    monkeypatch.setattr(Trainer, "_checkpoint", stop)
    with pytest.raises(KeyboardInterrupt):
        train_on(run, 5)
    assert {name for name, content in contents(run).items() if before.get(name, content) != content} == {"log.txt"}
    assert before.keys() <= contents(run).keys()
    assert train_on(run, 1).metrics.test == json.loads(before["metrics.json"])["test"]
    with pytest.raises(UserError, match=r"(?s)continuation holds .*epochs was 5, now 3.*or delete it"):
        train_on(run, 3)


@pytest.mark.parametrize("out", ["empty", "new/deep/folder", None])
def test_a_failed_evaluation_leaves_what_was_there_and_can_be_repeated(run, tmp_path, monkeypatch, out):
    (tmp_path / "empty").mkdir()
    out, before = out and tmp_path / out, set(tmp_path.rglob("*"))
    with monkeypatch.context() as patch:
        patch.setattr("mmdialog.experiments.evaluating.write_report", stop)
        with pytest.raises(KeyboardInterrupt):
            mmdialog.evaluate(run, out=out)
    assert set(tmp_path.rglob("*")) == before
    folder = mmdialog.evaluate(run, out=out).folder
    assert set(os.listdir(folder)) == {"recipe.yaml", "metrics.json", *RECORD}
    if out:
        with pytest.raises(UserError, match="is not empty"):
            mmdialog.evaluate(run, out=out)
