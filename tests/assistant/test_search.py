import shutil
from pathlib import Path

import pytest
import torch
from click.testing import CliRunner
from PIL import Image

import mmdialog
from mmdialog import Example, Item, UserError
from mmdialog.cli import main
from mmdialog.data import search_terms
from mmdialog.data.photos import save_small_copy
from mmdialog_plugins.catalogs.indexing import index_catalog
from mmdialog_plugins.retrievers.learned_keywords import fit_term_weights, index_stems, match_stems
from tests.tiny import system, user, write_shop

TURNS = [user("a coat"), system("look", items=["coat-blue"]), user("a red boot")]
NEW_TABLE = "id,name,group,kind,colour,material\nkilt,Highland kilt,tops,coat,red,wool\nfez,A fez,tops,coat,red,wool\n"


@pytest.fixture
def run(tmp_path):
    overrides = [*write_shop(tmp_path / "data"), "decode.keywords=1"]
    return mmdialog.run("umd", overrides, tmp_path / "run").folder, overrides


def searching(folder):
    assistant = mmdialog.load(folder)
    assistant.model.items.gate = lambda memory: torch.ones(1)
    return assistant


def test_spellings_of_a_word_are_one_term():
    assert search_terms("T-Shirts!") == search_terms("tshirt")
    assert search_terms("Men's navy-blue 👍") == ["men", "navyblu", "navi", "blue"]


def test_keyword_scores_are_bm25():
    bm25s = pytest.importorskip("bm25s")
    tags = [("red", "hat"), ("red", "red", "coat", "wool"), ("blue", "coat"), ("sock",)]
    theirs = bm25s.BM25(k1=1.2, b=0.75)
    theirs.index([list(each) for each in tags], show_progress=False)
    ours = match_stems(index_stems(Item(id="x", tags=each) for each in tags), "Red coats, please", {}, 4)
    assert ours * torch.tensor(5.0).log().item() == pytest.approx(theirs.get_scores(["red", "coat"]), rel=1e-5)


def test_words_that_shoppers_say_without_meaning_them_count_for_little():
    catalog = {"1": Item(id="1", title="Red hat"), "2": Item(id="2", title="Show stopper")}
    weights = fit_term_weights([Example((user("show red"),), system(items=["1"]), catalog=catalog)] * 19)
    assert weights == {"show": 0.05}
    red, stopper = match_stems(index_stems(catalog.values()), "show red", weights, 2)
    assert red == pytest.approx(20 * stopper)


def test_a_moved_run_answers_alike_without_its_data(run, tmp_path):
    before = searching(run[0]).reply(TURNS)
    shutil.rmtree(tmp_path / "data")
    moved = searching(shutil.move(run[0], tmp_path / "elsewhere"))
    moved.model.embed_products = None  # The saved vectors must do.
    assert before.items
    assert moved.reply(TURNS) == before
    assert moved.catalog["coat-blue"].photo.startswith(str(tmp_path / "elsewhere"))


def test_a_large_photo_is_kept_as_a_small_copy(tmp_path):
    Image.effect_noise((1200, 600), 50).save(tmp_path / "large.png")
    assert Image.open(save_small_copy(str(tmp_path / "large.png"), tmp_path / "copy")).size == (384, 192)


def test_another_catalog_is_swapped_in_and_survives_further_training(run, tmp_path):
    folder, overrides = run
    (tmp_path / "data/new.csv").write_text(NEW_TABLE)
    Image.new("RGB", (9, 9)).save(tmp_path / "data/images/kilt.png")
    result = CliRunner().invoke(main, ["catalog", "index", str(folder), str(tmp_path / "data/new.csv")])
    assert "now offers 2 products, 1 with a photo" in result.output
    for _ in range(2):
        assistant = mmdialog.load(folder, ["decode.keywords=9"])
        assistant.model.items.gate = lambda memory: -torch.ones(1)
        assistant.model.embed_products = None
        # No gate could have learned this name.
        assert [each.id for each in assistant.reply([user("highland kilts")]).items] == ["kilt", "fez"]
        assert assistant.reply([user("thanks")]).items == []
        mmdialog.run("umd", [*overrides, "train.epochs=3"], folder)


def test_a_bad_table_leaves_the_catalog_as_it_was(run, tmp_path, avsd_run, registry):
    (tmp_path / "new.csv").write_text(NEW_TABLE.replace("fez,", "kilt,", 1))
    with pytest.raises(UserError, match="already on line 2"):
        index_catalog(run[0], tmp_path / "new.csv", None, registry)
    assert len(mmdialog.load(run[0]).catalog) == 9
    with pytest.raises(UserError, match="not trained to show products"):
        index_catalog(avsd_run.folder, tmp_path / "new.csv", None, registry)


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="it reads Linux's list of mapped files")
def test_no_folder_is_renamed_while_its_files_are_mapped(tmp_path, registry, monkeypatch):
    """Windows refuses that."""
    rename, renamed = Path.rename, []

    def as_on_windows(folder, target):
        assert f"{folder}/" not in Path("/proc/self/maps").read_text()
        renamed.append(folder.parent.name)
        return rename(folder, target)

    monkeypatch.setattr(Path, "rename", as_on_windows)
    folder = mmdialog.run("umd", write_shop(tmp_path / "data"), tmp_path / "run").folder
    (tmp_path / "data/new.csv").write_text(NEW_TABLE.replace("fez,", "coat-red,", 1))
    index_catalog(folder, tmp_path / "data/new.csv", None, registry)
    assert "swapped_catalogs" in renamed
