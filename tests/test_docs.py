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
from mmdialog.core.overrides import parse_overrides
from mmdialog.runs.folder import RunFolder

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


def assert_well_above_the_floor(metrics):
    """A quarter of the way from the floor to a perfect score, or further."""
    assert not metrics.warnings
    for score in {"bleu4", "recall@1"} & metrics.test.keys():
        assert metrics.test[score] > metrics.floors[score] + (1 - metrics.floors[score]) / 4, score


@pytest.mark.slow
def test_the_python_examples_learn(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    examples, scope = blocks(ROOT / "docs/python.md", "python"), {"__name__": __name__}
    exec("\n".join(examples + blocks(ROOT / "README.md", "python")), scope)
    assert capsys.readouterr().out.splitlines()[2:4] == ["here is a red hat."] * 2
    runs = list(Path("runs").iterdir())
    assert len(runs) == 5
    for run in runs:
        assert_well_above_the_floor(RunFolder(run).results())
    replies = scope["assistant"].reply_to(list(scope["dialogs"]("Find")))
    assert sum(reply.items[0].id == each.id for reply, each in zip(replies, scope["products"], strict=True)) >= 6
    with pytest.raises(mmdialog.UserError, match="needs the context 'mean', from the class MeanContext"):
        mmdialog.load("runs/mean")


def test_a_ranker_that_is_composed_with_the_defaults_learns(tmp_path):
    _, in_memory, composed, *_ = blocks(ROOT / "docs/python.md", "python")
    exec(in_memory + composed.partition("recipe =")[0], scope := {})
    recipe = mmdialog.Recipe(data=scope["data"], model=scope["umd"], train=mmdialog.TrainOptions(epochs=50))
    assert mmdialog.run(recipe, out=tmp_path).metrics.test["recall@1"] > 0.75


@pytest.mark.slow
@pytest.mark.parametrize(
    "override", ["model.utterance.fusion.type=joined", "model.utterance.fusion.type=gated", "model.history={window: 4}"]
)
def test_the_guides_variants_of_umd_learn(override, tmp_path):
    """They do so in two epochs, though the guides train for longer."""
    (tmp_path / "my_fusion.py").write_text(blocks(ROOT / "docs/plugins.md", "python")[0], encoding="utf-8")
    files = tmp_path / "my_fusion.py", ROOT / "docs/examples/mmdialog-gated/mmdialog_gated/__init__.py"
    outcome = mmdialog.run(
        "umd", [override, "train.epochs=2"], tmp_path / "run", registry=mmdialog.load_registry(files)
    )
    assert_well_above_the_floor(outcome.metrics)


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


@pytest.mark.slow
def test_umd_plus_learns_from_the_catalog_that_init_prints(tmp_path):
    """Its two first epochs do, on a generated table."""
    kinds, colours = (
        ["coat", "hat", "boot", "scarf", "sock", "belt"],
        ["red", "blue", "green", "black", "white", "grey"],
    )
    rows = [f"p{n},Model{n} {kinds[n % 6]},{kinds[n % 6]},{colours[n // 6 % 6]}" for n in range(108)]
    (tmp_path / "products.csv").write_text("\n".join(["id,title,category,colour", *rows]), encoding="utf-8")
    printed = CliRunner().invoke(main, ["catalog", "init", str(tmp_path / "products.csv")]).stdout
    (tmp_path / "shop.yaml").write_text(printed.replace("extends: assistant", "extends: umd-plus"), encoding="utf-8")
    changes = ["model.history.keep_shown=true", "data.type=shop", "data.dialogs=3000", "train.epochs=2"]
    assert_well_above_the_floor(mmdialog.run(tmp_path / "shop.yaml", changes, tmp_path / "run").metrics)
