"""Nothing in a user's file reaches a terminal as a command."""

import json
import re

import pytest
from click.testing import CliRunner

from mmdialog import Findings, UserError
from mmdialog.cli import main

NASTY = "a\x1b]0;title\x07\x9b2J\u202e\x08b"
SHOWN = r"a\u001b]0;title\u0007\u009b2J\u202e\u0008b"


def printed(*words, status=0, **options):
    result = CliRunner().invoke(main, list(map(str, words)), color=True, catch_exceptions=False, **options)
    assert result.exit_code == status, result.output
    assert not re.search("[\x1b\x07\x9b\u202e\x08]", result.output)
    return result


def test_errors_and_findings_show_controls_as_escapes():
    (findings := Findings()).count("ids", f"{NASTY}\nError: forged")
    assert findings.lines() == [f"Ids: 1 (such as {SHOWN} Error: forged)"]
    assert str(UserError(f"{NASTY}\nniño")) == f"{SHOWN}\nniño"


@pytest.fixture
def recipe(tmp_path):
    products = [{"id": NASTY, "name": f"hat {NASTY}"}, {"id": "cap", "name": "cap"}]
    (tmp_path / "c.jsonl").write_text("\n".join(map(json.dumps, products)))
    asked = {"speaker": "user", "text": "hat", "items": [f"no {NASTY}"]}
    reply = {"speaker": "system", "text": "a hat", "items": [NASTY], "tag": NASTY}
    (tmp_path / "test.jsonl").write_text(json.dumps({"id": NASTY, "turns": [asked, reply]}))
    data = {"type": "jsonl", "test": "test.jsonl", "catalog": {"path": "c.jsonl", "title": "name"}}
    (tmp_path / "recipe.yaml").write_text(json.dumps({"data": data, "assistant": {"retriever": {"type": "keywords"}}}))
    return tmp_path / "recipe.yaml"


def test_no_command_prints_a_control_and_json_keeps_its_values(recipe, tmp_path):
    run = tmp_path / "run"
    assert SHOWN in printed("check", recipe).stdout
    assert json.loads(printed("check", recipe, "--json").stdout)
    assert SHOWN in printed("run", recipe, "--out", run).stderr
    assert SHOWN in (run / "log.txt").read_text()
    for style in ("table", "csv", "markdown", "latex"):
        assert "u001b" in printed("compare", run, "--by-tag", "--format", style).stdout
    predicted = printed("predict", run, tmp_path / "test.jsonl")
    assert (json.loads(predicted.stdout)["id"], SHOWN in predicted.stderr) == (NASTY, True)
    assert "hat a" in printed("chat", run, input="hat\n").stdout
    assert SHOWN in printed("predict", tmp_path / NASTY, tmp_path / "test.jsonl", status=2).stderr
