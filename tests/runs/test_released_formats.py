"""Folders written by a release must open in every later one. They hold generated data; never write them anew."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import mmdialog
from mmdialog.cli import main
from mmdialog.data import read_dialogs
from mmdialog.judging.folder import JudgingFolder
from mmdialog.runs.folder import RunFolder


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


@pytest.fixture
def of_0_2_0(tmp_path):
    """A finished and an interrupted run of version 0.2.0, with what the finished one replied."""
    return shutil.copytree(Path(__file__).parent / "format-1", tmp_path / "released") / "0.2.0"


def test_a_run_of_0_2_0_gives_the_same_replies_from_its_saved_index(of_0_2_0):
    assistant = mmdialog.load(of_0_2_0 / "finished")
    assistant.search.retriever.index = None
    saved = map(json.loads, (of_0_2_0 / "replies.jsonl").read_text().splitlines())
    for dialog, then in zip(read_dialogs(of_0_2_0 / "asked.jsonl"), saved, strict=True):
        [reply] = assistant.reply_to([dialog])
        assert reply.text == then["text"]
        assert {each.id: each.score for each in reply.items} == pytest.approx(
            {each["id"]: each["score"] for each in then["items"]}, abs=1e-4
        )


def test_runs_of_0_2_0_are_found_again_by_a_recipe_that_has_gained_an_assistant(of_0_2_0):
    finished, stopped = (
        mmdialog.run(of_0_2_0 / name / "recipe.yaml", ["assistant.writer.type=facts"], of_0_2_0 / name)
        for name in ("finished", "stopped")
    )
    assert "search_recall@5" not in finished.metrics.test
    assert "recall@1" in finished.metrics.headlines
    assert "Resuming from step 5" in (stopped.folder / "log.txt").read_text()
    # The optimiser's moments came back, or the losses would part at once.
    assert RunFolder(stopped.folder).history()[1].valid == pytest.approx(
        RunFolder(finished.folder).history()[1].valid, rel=0.02
    )
    assert "recall@1" in CliRunner().invoke(main, ["compare", str(finished.folder), str(stopped.folder)]).stdout


def test_an_extractor_of_0_2_0_is_read(tmp_path, registry):
    (tmp_path / "extractor.json").write_text('{"format": 1, "settings": {"rate": 3.0, "kind": "motion"}}')
    assert mmdialog.ExtractorFile.of_features(tmp_path).read(registry).as_data() == {"type": "motion", "rate": 3}
