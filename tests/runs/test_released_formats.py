"""Folders written by a release must open in every later one. They hold generated data; never write them anew."""

import json
import shutil
from pathlib import Path

import pytest

import mmdialog
from mmdialog.data import read_dialogs
from mmdialog.pipeline.judging.folder import JudgingFolder


@pytest.fixture(params=sorted(Path(__file__).parent.glob("format-*")), ids=lambda folder: folder.name)
def released(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "released")


def test_a_released_run_gives_its_saved_answers_and_scores(released):
    run = released / "run"
    dialog = next(read_dialogs(released / "data/test.jsonl"))
    saved = json.loads((run / "predictions.jsonl").read_text().splitlines()[0])
    reply = mmdialog.load(run, ["decode.items=9"]).reply(dialog.turns[:1])
    assert reply.text == saved["text"]
    found = {item.id: item.score for item in reply.items}
    for item in saved["items"]:
        assert found[item["id"]] == pytest.approx(item["score"], abs=1e-4)
    scores, again = json.loads((run / "metrics.json").read_text())["test"], mmdialog.evaluate(run).metrics.test
    assert {name: again[name] for name in scores} == pytest.approx(scores)


def test_a_released_run_trains_on(released):
    run = released / "run"
    mmdialog.run(run / "recipe.yaml", ["train.epochs=9"], run)
    assert "Resuming from step" in (run / "log.txt").read_text()


def test_released_judgements_open(released):
    folder = JudgingFolder(released / "judgements")
    assert set(folder.verdicts_of("a test script")[folder.sample.pairs[0].id].values()) == {"tie"}
