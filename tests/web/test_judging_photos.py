"""Someone else's run names its own data, and that data may name any photo of this machine."""

import logging
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import mmdialog
from mmdialog.cli import main
from mmdialog.judging.sampling import draw_sample

OWN_PHOTO = "image:test-0:2:0"


@pytest.fixture
def outside(runs, registry):
    """The runs' data as a copy that no recipe of this user's has named. Returns the folder of its photos."""
    shop = mmdialog.load_recipe(runs[0] / "recipe.yaml", (), registry).data.test.parent
    copy = shutil.copytree(shop, runs[0].parent / "outside")
    for recipe in (run / "recipe.yaml" for run in runs):
        recipe.write_text(recipe.read_text().replace(str(shop), str(copy)))
    return copy / "images"


def test_judges_see_the_runs_copies_until_the_folder_is_named(runs, outside, registry, caplog):
    files = draw_sample(runs, 1000, 1, registry)[1]
    assert OWN_PHOTO not in files
    assert all(any(map(Path(file).is_relative_to, runs)) for file in files.values())
    assert "product:coat-red" in files
    assert "name their folder with --photos" in caplog.text
    assert draw_sample(runs, 1000, 1, registry, [outside])[1][OWN_PHOTO] == str(outside / "coat-red.png")


def test_a_link_in_the_run_leads_to_no_photo(runs, outside, registry):
    for run in runs:
        for copy in (run / "catalog" / "photos").glob("*/*"):
            copy.unlink()
            copy.symlink_to(outside / "coat-red.png")
    assert draw_sample(runs, 1000, 1, registry)[1] == {}


def test_data_is_the_users_own_once_they_run_a_recipe_that_names_it(runs, outside, registry):
    mmdialog.run(runs[1] / "recipe.yaml", out=runs[1])
    assert draw_sample(runs, 1000, 1, registry)[1][OWN_PHOTO] == str(outside / "coat-red.png")


def test_a_report_embeds_no_outside_photo_until_the_folder_is_named(runs, outside, tmp_path, monkeypatch):
    monkeypatch.setattr(logging.getLogger("mmdialog"), "handlers", [])
    shutil.rmtree(runs[0] / "catalog" / "photos")
    assert "<img" not in (mmdialog.evaluate(runs[0]).folder / "report.html").read_text("utf-8")
    CliRunner().invoke(main, ["evaluate", "north", "--photos", str(outside), "--out", "named"], catch_exceptions=False)
    assert 'alt="own photo"' in (tmp_path / "named" / "report.html").read_text("utf-8")
