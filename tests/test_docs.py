"""The manual's links lead somewhere, its examples run, and its reference is current."""

import re
import runpy
import shlex
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

import mmdialog
from mmdialog.cli import main
from mmdialog.core.recipe_loading import parse_overrides

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def commands_in(page):
    text = page.read_text(encoding="utf-8").replace("\\\n", " ")
    for line in re.findall(r"^ *(?:\S+/)?mmdialog ([a-z]+ .*)$", text, re.MULTILINE):
        yield shlex.split(line.partition(" > ")[0], comments=True)


@each_page
def test_links_lead_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


@each_page
def test_commands_and_their_options_exist_and_recipes_load(page, registry, tmp_path):
    for words in commands_in(page):
        command = main
        while isinstance(command, click.Group):
            command = command.commands[words.pop(0)]
        options = {name for parameter in command.params for name in parameter.opts}
        assert {word for word in words if word.startswith("--")} <= options
        overrides = [word for word in words if "=" in word]
        parse_overrides(overrides)
        if command.name == "run" and words[0] in registry.recipes and not re.search("=gated|--plugin", str(words)):
            mmdialog.load_recipe(words[0], overrides, registry)
    for block in blocks(page, "yaml"):
        if (parent := re.search(r"^extends: (\S+)", block, re.MULTILINE)) and parent[1] in registry.recipes:
            (tmp_path / "recipe.yaml").write_text(block, encoding="utf-8")
            mmdialog.load_recipe(tmp_path / "recipe.yaml", [], registry)


def test_the_python_examples_run(tiny_shop, tmp_path, monkeypatch, capsys):
    run = mmdialog.run

    def tiny_run(recipe, overrides=(), **more):
        shrunk = [*tiny_shop, *(f"{key}={value}" for key, value in overrides.items())] if recipe == "umd" else overrides
        return run(recipe, shrunk, **more)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(mmdialog, "run", tiny_run)
    exec(
        "\n".join(blocks(ROOT / "docs/python.md", "python") + blocks(ROOT / "README.md", "python")),
        {"__name__": __name__},
    )
    assert capsys.readouterr().out.splitlines()[2] == "here it is."
    with pytest.raises(mmdialog.UserError, match="needs the context 'mean', from the class MeanContext"):
        mmdialog.load("runs/mean")


def test_the_plugin_guide_works_as_written(tiny_shop, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plugin, check = blocks(ROOT / "docs/plugins.md", "python")
    Path("my_fusion.py").write_text(plugin, encoding="utf-8")
    exec(plugin + check, {"__name__": __name__})
    describe, train = list(commands_in(ROOT / "docs/plugins.md"))[:2]
    assert "A linear layer" in CliRunner().invoke(main, describe).output
    try_it = shlex.split(CliRunner().invoke(main, [*train, *tiny_shop]).output.rpartition("Try it: mmdialog")[2])
    assert CliRunner().invoke(main, try_it).exit_code == 0
    assert "from the plugin file my_fusion.py" in CliRunner().invoke(main, try_it[:-2]).output


def test_the_reference_is_current():
    written = runpy.run_path(str(ROOT / "docs/write_reference.py"))["reference"]()
    assert written == (ROOT / "docs/reference.md").read_text(encoding="utf-8"), "run: python docs/write_reference.py"
