from statistics import fmean

import pytest
from click.testing import CliRunner

import mmdialog
from mmdialog.cli import main
from mmdialog.runs.folder import RunFolder
from mmdialog.runs.predictions import Prediction, write_predictions
from mmdialog.scoring.results import Results


def columns(file):
    return [line.split() for line in file.read_text().splitlines()]


def as_trec_eval_sorts(file):
    """By score, and then by id, both falling. The ranks are ignored."""
    rankings = {}
    for query, _, document, _, _, _ in sorted(columns(file), key=lambda row: (float(row[4]), row[2]), reverse=True):
        rankings.setdefault(query, []).append(document)
    return rankings


def written(folder, *lines, protocol="default"):
    (run := RunFolder(folder / "my run")).path.mkdir()
    run.metrics_file.write_text(Results(protocol=protocol).model_dump_json())
    write_predictions(run, (Prediction(**{"text": "", "items": []} | line) for line in lines))
    mmdialog.write_trec(run.path, folder / "trec")
    return folder / "trec"


def test_the_files_of_a_run_give_its_own_score(umd_run, tmp_path):
    printed = CliRunner().invoke(main, ["trec", str(umd_run.folder), str(tmp_path)]).stdout
    assert printed.split() == [str(tmp_path / f"{a}.{b}") for a in ("search", "items") for b in ("run", "qrels")]
    rankings = as_trec_eval_sorts(tmp_path / "items.run")
    ranks = [
        rankings[query].index(id_) + 1 for query, _, id_, grade in columns(tmp_path / "items.qrels") if grade == "1"
    ]
    assert fmean(1 / rank for rank in ranks) == pytest.approx(umd_run.metrics.test["mrr"])


def test_the_truth_comes_last_among_its_ties_whatever_its_id(tmp_path, caplog):
    items = [{"id": id_, "score": score} for id_, score in {"z": 1 + 1e-9, "a": 1, "b": 0.5, "c": 2}.items()]
    out = written(tmp_path, {"id": "d:1", "items": items, "right_items": ["z"], "reply_scores": [-3, -3.00001, -4, -1]})
    assert as_trec_eval_sorts(out / "items.run") == {"d:1": ["c", "a", "z", "b"]}
    assert as_trec_eval_sorts(out / "replies.run") == {"d:1": ["reply-3", "reply-1", "reply-0", "reply-2"]}
    assert [row[3] for row in columns(out / "replies.qrels")] == ["1", "0", "0", "0"]
    assert "ties with another in 1 of the rankings" in caplog.text


def test_ids_stay_distinct_grades_become_whole_and_an_empty_search_counts(tmp_path):
    found = {"id": "a b:1", "found": ["x y", "x%20y"], "relevance": {"x y": 2.33, "#é\n": 1}}
    out = written(tmp_path, found, {"id": "c:1", "relevance": {"x y": 0.5}})
    assert (out / "search.run").read_text().splitlines() == [
        "a%20b:1 Q0 x%20y 1 2 my_run",
        "a%20b:1 Q0 x%2520y 2 1 my_run",
        "c:1 Q0 %nothing 1 1 my_run",
    ]
    assert [row[2:] for row in columns(out / "search.qrels")] == [
        ["x%20y", "233"],
        ["%23%C3%A9%0A", "100"],
        ["x%20y", "50"],
    ]


def test_rankings_that_the_protocol_leaves_out_are_left_out(tmp_path):
    short = {"id": "d:1", "items": [{"id": "a", "score": 1}, {"id": "b", "score": 0}], "right_items": ["a"]}
    with pytest.raises(mmdialog.UserError, match="scored no searches and no rankings"):
        written(tmp_path, short, protocol="mmd")
    assert not (tmp_path / "trec").exists()
