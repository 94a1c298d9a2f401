import json
import shutil
import socket
import sys

import pytest

RUNS = [{"name": "=north", "predictions": "1"}, {"name": "south", "predictions": "2"}]
FACTORS = ["fluency", "relevance", "logical_consistency", "informativeness"]
VERDICTS = {"w": "win", "l": "loss", "t": "tie"}


@pytest.fixture
def format_1(tmp_path):
    """Writes a folder as released, with made-up judgements. Every later version must read it.

    A pair whose id is a digit has identical replies.
    """
    reply = {"speaker": "system", "text": "Hi", "cards": [{"caption": "A coat", "photo": "product:1"}]}

    def write(*judgements, ids="xyz"):
        replies = {id_: [reply, reply if id_.isdigit() else reply | {"text": "Hello"}] for id_ in ids}
        pairs = [{"id": id_, "texts": {}, "context": [], "replies": replies[id_], "swapped": True} for id_ in ids]
        sample = {"format": 1, "id": "s", "runs": RUNS, "fingerprints": {}, "seed": 1, "pairs": pairs}
        lines = [
            {"sample": "s", "pair": pair, "judge": name, "time": "2020-01-01T00:00:00+00:00"}
            | {"verdicts": dict(zip(FACTORS, map(VERDICTS.get, letters), strict=True))}
            for name, pair, letters in judgements
        ]
        (tmp_path / "sample.json").write_text(json.dumps(sample))
        (tmp_path / "judgements.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        return tmp_path

    return write


def test_the_summary_is_table_3(judge, format_1):
    out = format_1(("one", "x", "wltl"), ("two", "x", "wttl"), ("one", "y", "wltl"), ("two", "y", "twtw"))
    summary = json.loads(judge("--json", "--out", out).stdout)
    assert (summary["pairs"], summary["pairs_judged"], summary["judges"]) == (3, 2, {"one": 2, "two": 2})
    rows = [list(summary["factors"][factor].values()) for factor in FACTORS]
    expected = [[0.75, 0, 0.25, 0.25, 0], [0.25, 0.5, 0.25, -0.5, 0.4], [0, 0, 1, 1, 0], [0.25, 0.75, 0, 0.25, 0.6]]
    assert rows == [pytest.approx(row) for row in expected]
    assert "relevance 25.0% 50.0% 25.0% -0.50 40.0%" in " ".join(judge("--summary", "--out", out).stdout.split())


def test_identical_pairs_are_ties_as_far_as_each_judge_got_and_add_no_agreement(judge, format_1):
    out = format_1(("one", "x", "wwww"), ("one", "y", "wwww"), ("two", "x", "llll"), ids="1x23y4")
    summary = json.loads(judge("--json", "--out", out).stdout)
    assert (summary["pairs_identical"], summary["automatic_ties"], summary["pairs_in_kappa"]) == (4, 4 + 1, 1)
    assert list(summary["factors"]["fluency"].values()) == pytest.approx([2 / 8, 1 / 8, 5 / 8, -0.5, 0.25])
    printed = judge("--summary", "--out", out).stdout
    assert "identical replies are not asked: 4 of the 6" in printed
    assert "5 of the 8 verdicts" in printed


def test_verdicts_that_were_given_on_identical_pairs_stand(judge, format_1):
    out = format_1(("one", "1", "wttt"), ("one", "x", "llll"), ids="1x2y")
    summary = json.loads(judge("--json", "--out", out).stdout)
    assert (summary["automatic_ties"], summary["factors"]["fluency"]["win"]) == (0, 0.5)


def test_csv_holds_no_name_that_could_be_a_formula(judge, format_1):
    printed = judge("--csv", "--out", format_1(("=1+1", "x", "wltt"))).stdout
    assert printed.splitlines()[:2] == ["factor,win,loss,tie,kappa,share_of_losses", "fluency,1.0,0.0,0.0,,0.0"]
    assert "=" not in printed


def test_no_figure_is_shown_without_the_judgements_for_it(judge, format_1):
    assert judge("--summary", "--out", format_1()).stdout == "None of the 3 pairs has been judged yet.\n"
    printed = judge("--summary", "--out", format_1(("one", "x", "wwwt"))).stdout
    assert "fluency 100.0% 0.0% 0.0% unavailable no losses" in " ".join(printed.split())


def test_the_summary_outlives_the_runs_and_is_never_that_of_other_predictions(judge, runs, rewrite, opened):
    rewrite(runs[0], lambda line: {"text": "colder"})
    assert "other predictions" in judge("north", "south", "--summary").stderr
    for run in runs:
        shutil.rmtree(run)
    for order in [("north", "south"), ("south", "north")]:
        summary = json.loads(judge(*order, "--json").stdout)
        assert (summary["run"], summary["opponent"]) == order


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["north"], "Name two runs"),
        (["north", "north"], "named twice"),
        (["north", "west", "--port", "0"], "not a run folder"),
        (["north", "south", "--summary"], "holds no judgements"),
    ],
)
def test_mistakes_are_explained(judge, runs, tmp_path, arguments, message):
    result = judge(*arguments)
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert not (tmp_path / "judgements").exists()


def test_a_busy_port_is_explained(judge, runs):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "is busy. Choose another with --port" in judge(*runs, "--port", taken.getsockname()[1]).stderr


def test_the_missing_extra_is_named(judge, runs, monkeypatch):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    assert 'pip install ".[web]"' in judge(*runs).stderr
