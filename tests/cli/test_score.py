import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from mmdialog.cli import main


@pytest.fixture
def score(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", "")
    (tmp_path / "answers.txt").write_text("A man sits.\nI can't tell\n", encoding="utf-8")
    (tmp_path / "truth.txt").write_text("a man sits .\nhe is reading\n", encoding="utf-8")
    return lambda *options: CliRunner().invoke(main, ["score", "answers.txt", "truth.txt", *options])


def test_prints_the_protocol_with_the_scores(score):
    output = score().stdout
    assert output.startswith("Protocol: default. Answers: 2.\n")
    assert "exact_match  0.5000" in output


def test_json_has_the_metrics_as_top_level_keys(score):
    scores = json.loads(score("--json", "--metric", "non_answers").stdout)
    assert scores.pop("protocol") == "default"
    assert (scores["bleu1"], scores["rouge_l"], scores["non_answers"]) == (4 / 7, 0.5, 1)
    assert all(isinstance(value, float) for value in scores.values())


def test_an_unavailable_meteor_is_shown_with_its_remedy(score):
    assert "meteor       unavailable; Java is missing" in score("--protocol", "dstc7").stdout
    scores = json.loads(score("--protocol", "dstc7", "--json").stdout)
    assert "meteor" not in scores
    assert "Java" in scores["unavailable"]["meteor"]


def test_naming_a_metric_again_keeps_the_protocols_settings(score):
    assert score("--protocol", "dstc7", "--metric", "bleu").stdout == score("--protocol", "dstc7").stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--protocol", "dtsc7"], "Did you mean 'dstc7'?"),
        (["--metric", "meteo"], "Did you mean 'meteor'?"),
        (["--metric", "recall"], "reads only texts"),
        (["--metric", "evaluate"], "give either `name` or `script`"),
    ],
)
def test_mistakes_take_one_line(score, options, message):
    result = score(*options)
    assert result.exit_code == 2
    assert message in result.stderr.splitlines()[-1]


def test_help_imports_no_torch():
    code = (
        "import sys; from mmdialog.cli import main; main(['score', '-h'], standalone_mode=False); print(*sys.modules)"
    )
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "mmdialog.cli.score" in modules
    assert "torch" not in modules
