"""The tutorials work as they are written. The researcher's gets a few generated dialogs and a tiny text model."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from mmdialog.cli import main
from tests.test_docs import ROOT, blocks, commands_in
from tests.tiny_encoders import write_text_model

PAGE = ROOT / "docs/tutorial-research.md"


@pytest.mark.slow
def test_the_tutorial_goes_from_one_file_to_a_table_with_intervals(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    model = write_text_model(tmp_path / "tiny")
    monkeypatch.setattr("mmdialog.nn.pretrained.model_folder", lambda name, revision: model)
    monkeypatch.setattr("mmdialog_plugins.pretrained_encoders.tower.hub_revision", lambda name: None)
    [example], [study], [notebook] = (blocks(PAGE, language) for language in ("json", "yaml", "python"))
    lines = [example.replace("teal", f"shade {number}") for number in range(300)]
    assert json.loads(lines[0])["messages"]
    Path("dialogs.jsonl").write_text("".join(lines), encoding="utf-8")
    Path("study.yaml").write_text(study, encoding="utf-8")
    checked, studied, table = (CliRunner().invoke(main, words, catch_exceptions=False) for words in commands_in(PAGE))
    assert "were split into" in checked.output
    assert studied.exit_code == table.exit_code == 0
    assert all(part in table.stdout for part in (r"\toprule", "MiniLM ranker", r"reply\_recall@1"))
    assert table.stdout.partition(r"\bottomrule")[0].count("[") >= 6
    exec(notebook, {})
    assert "references" in capsys.readouterr().out


@pytest.mark.slow
def test_the_catalog_tutorial_prints_what_it_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = ROOT / "docs/tutorial-catalog.md"
    [table], [faq], (guesses, built, chat, swapped) = (blocks(page, each) for each in ("csv", "yaml", "text"))
    init, run, talk, swap = commands_in(page)
    Path("products.csv").write_text(table, encoding="utf-8")
    recipe = CliRunner().invoke(main, init).stdout
    assert all(line in recipe for line in guesses.splitlines())
    Path("shop.yaml").write_text(recipe + faq, encoding="utf-8")
    assert CliRunner().invoke(main, run).stdout.endswith(built)
    typed = [line.removeprefix("> ") for line in chat.splitlines() if line.startswith(">")]
    replies = CliRunner().invoke(main, talk, input="\n".join(typed)).stdout.splitlines()
    assert replies == [line for line in chat.splitlines() if not line.startswith(">")]
    assert CliRunner().invoke(main, swap).stdout == swapped
