"""The manual's links lead somewhere, and its Python examples run."""

import re
from pathlib import Path

import pytest

import mmdialog

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_page_and_a_heading(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        text = (page.parent / file if file else page).read_text(encoding="utf-8")
        headings = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in re.findall(r"#+ (.*)", text)]
        assert not anchor or anchor in headings


def test_the_python_examples_run(tiny_shop, tmp_path, monkeypatch, capsys):
    run = mmdialog.run

    def tiny_run(recipe, overrides, **more):
        return run(recipe, [*tiny_shop, *(f"{key}={value}" for key, value in overrides.items())], **more)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(mmdialog, "run", tiny_run)
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(encoding="utf-8"), re.DOTALL)
    exec("\n".join(examples), {"__name__": __name__})
    assert len(capsys.readouterr().out.splitlines()) == 2
    assert "type: joined" in (tmp_path / "runs/umd-2/recipe.yaml").read_text()
