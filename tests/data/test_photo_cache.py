import os
import pickle
import shutil

import numpy as np
import pytest
from click.testing import CliRunner
from filelock import FileLock
from PIL import Image

import mmdialog
from mmdialog.cli import main
from mmdialog.core.files import PARTIAL
from mmdialog.data import CachedRows, photo_pixels
from mmdialog.data.store import open_store
from tests.tiny import write_shop

computed = []


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MMDIALOG_CACHE", str(tmp_path / "cache"))
    computed.clear()
    return tmp_path / "cache"


def rows_for(keys, settings="a"):
    """Each row is a megabyte that repeats its key."""

    def compute(places):
        computed.extend(keys[place] for place in places)
        return (np.full((1, 10**6), keys[place], np.uint8) for place in places)

    return CachedRows(settings, rows_for, np.array(keys, np.uint64), compute)


def pixels(files):
    computed.extend(files)
    return photo_pixels(files, 8)


def entries(cache):
    return sorted((cache / "encoded").glob("*/"))


def test_only_new_keys_are_computed_and_each_once():
    assert rows_for([5, 3, 5])[[0, 1, 2]][:, 0].tolist() == [5, 3, 5]
    assert rows_for([9, 3, 1, 5])[[3, 0, 1, 2, 0]][:, 0].tolist() == [5, 9, 3, 1, 9]
    assert rows_for([3], "other settings")[[0]].shape == (1, 10**6)
    assert computed == [5, 3, 9, 1, 3]


def test_a_copied_folder_is_not_encoded_again_but_a_changed_photo_is(tmp_path, registry):
    def encoded(overrides):
        store = open_store(mmdialog.load_recipe("umd", overrides, registry).data, registry)
        files = list(map(os.fsdecode, store.photos))
        computed.clear()
        assert (pickle.loads(pickle.dumps(store.cache_photos([8], pixels)))(files) == photo_pixels(files, 8)).all()
        return list(computed)

    overrides = write_shop(tmp_path / "first")
    first = encoded(overrides)
    shutil.copytree(tmp_path / "first", tmp_path / "second")
    copied = [each.replace(str(tmp_path / "first"), str(tmp_path / "second")) for each in overrides]
    assert first
    assert not encoded(copied)
    Image.new("RGB", (9, 9), "teal").save(changed := first[0].replace("/first/", "/second/"))
    assert encoded(copied) == [changed]


def test_the_limit_removes_what_was_used_longest_ago_and_nothing_in_use(cache, monkeypatch):
    monkeypatch.setenv("MMDIALOG_CACHE_GB", "0.0035")
    held = rows_for([1])
    for key in (2, 3):
        rows_for([key])
    for folder in entries(cache):
        os.utime(folder, (0, int(np.load(folder / "keys.npy")[0])))
    rows_for([2])
    rows_for([4])
    assert sorted(np.load(each / "keys.npy")[0] for each in entries(cache)) == [1, 2, 4]
    assert held[[0]][0, 0] == 1


def test_a_data_set_past_the_limit_still_works(monkeypatch):
    monkeypatch.setenv("MMDIALOG_CACHE_GB", "0")
    assert rows_for([1, 2])[[1]][0, 0] == 2


def test_a_limit_that_is_no_number_is_refused(monkeypatch):
    monkeypatch.setenv("MMDIALOG_CACHE_GB", "10 GB")
    with pytest.raises(mmdialog.UserError, match="MMDIALOG_CACHE_GB must be a number"):
        rows_for([1])


def test_the_command_shows_and_clears_only_what_can_be_made_again(cache):
    held, name = rows_for([1, 2]), "0" * 20
    folders = [
        cache / each for each in (f"stores/jsonl-{name}", f"generated/memory-{name}", "stores/my own", "encoded/mine")
    ]
    for folder in folders:
        folder.mkdir(parents=True)
    assert "2.0 MB" in CliRunner().invoke(main, ["cache"]).stdout
    assert "2.0 MB" not in CliRunner().invoke(main, ["cache", "--clear"]).stdout
    assert held[[1]][0, 0] == 2
    assert all(each.exists() for each in folders)
    (building := cache / f"encoded/{name}{PARTIAL}").mkdir()
    with FileLock(cache / f"encoded/{name}.lock"):
        assert "Kept" in CliRunner().invoke(main, ["cache", "--clear-all"]).stderr
    assert [each.exists() for each in [*folders, building]] == [False, True, True, True, True]
