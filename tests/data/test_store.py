import json
import shutil
from types import SimpleNamespace

import pytest
from PIL import Image

import mmdialog
from mmdialog import UserError
from mmdialog.data import photos
from mmdialog.data.store import open_store
from tests.tiny import ITEM, model_and_store, write_shop


def store_of(overrides):
    registry = mmdialog.load_registry()
    return open_store(mmdialog.load_recipe("umd", overrides, registry).data, registry)


def add_turns(file, *turns):
    with file.open("a", encoding="utf-8") as lines:
        lines.write("\n" + json.dumps({"turns": turns}))


def test_photos_are_decoded_once_for_each_size(tmp_path, monkeypatch):
    overrides, decoded = write_shop(tmp_path), []
    model_and_store("umd", overrides)
    open_photo = photos.open_photo
    monkeypatch.setattr(photos, "open_photo", lambda file, size: decoded.append(size) or open_photo(file, size))
    model, store = model_and_store("umd", overrides)
    model.collate(list(store.examples("train")))
    assert decoded == []
    model_and_store("umd", [*overrides, f"{ITEM}.size=44"])
    assert set(decoded) == {44}


CHANGES = {
    "dialogs": lambda folder: add_turns(folder / "valid.jsonl", {"speaker": "system", "text": "hi"}),
    "a photo": lambda folder: Image.new("RGB", (5, 5)).save(folder / "images/boot-red.png"),
    "a new photo": lambda folder: Image.new("RGB", (5, 5)).save(folder / "images/shirt-red.png"),
    "a lost photo": lambda folder: (folder / "images/boot-red.png").unlink(),
}


@pytest.mark.parametrize("change", CHANGES)
def test_changed_files_are_never_served_from_the_cache(tmp_path, change):
    overrides = write_shop(tmp_path)
    before = store_of(overrides)
    assert store_of(overrides).folder == before.folder
    CHANGES[change](tmp_path)
    assert store_of(overrides).manifest.fingerprints != before.manifest.fingerprints


def test_changed_settings_are_never_served_from_the_cache(tiny_shop):
    assert store_of(tiny_shop).catalog["boot-red"].attributes == {"colour": "red", "material": "wool"}
    assert store_of([*tiny_shop, "data.catalog.attributes=[colour]"]).catalog["boot-red"].attributes == {
        "colour": "red"
    }


def test_fingerprints_do_not_depend_on_where_the_files_lie(tiny_shop, tmp_path):
    assert store_of(write_shop(tmp_path)).manifest.fingerprints == store_of(tiny_shop).manifest.fingerprints


def test_missing_photos_and_unknown_ids_are_counted(tmp_path):
    overrides = write_shop(tmp_path)
    add_turns(
        tmp_path / "train.jsonl", {"speaker": "user", "images": ["lost.jpg"]}, {"speaker": "system", "items": ["x"]}
    )
    model, store = model_and_store("umd", overrides)
    assert store.findings.lines() == [
        f"Users' photos that are missing: 1 (such as {tmp_path / 'lost.jpg'})",
        "Item ids that the catalog lacks: 1 (such as x)",
    ]
    assert model(model.collate(list(store.examples("train"))))["ranking"].total.isfinite()


def test_damaged_photos_are_counted_and_left_out(tmp_path):
    overrides = write_shop(tmp_path)
    for name in ("boot-red", "coat-blue"):
        (tmp_path / f"images/{name}.png").write_text("<html>404</html>")
    _, store = model_and_store("umd", overrides)
    assert store.findings.lines()[0].startswith("Product photos that are damaged or too large, and left out: 2 (")
    assert (store.catalog["boot-red"].photo, store.manifest.products_with_photo) == ("", 6)


def test_testing_on_the_training_data_is_pointed_out(tmp_path):
    store = store_of([*write_shop(tmp_path), f"data.test={tmp_path / 'train.jsonl'}"])
    assert store.findings.lines() == ["The test split is the training data itself, so its scores are inflated."]


def test_data_in_which_nothing_is_found_is_an_error(tmp_path):
    overrides = write_shop(tmp_path)
    with pytest.raises(UserError, match="None of the 9 item ids in the dialogs"):
        store_of([*overrides, "data.catalog=null"])
    shutil.rmtree(tmp_path / "images")
    with pytest.raises(UserError, match="None of the 17 users' photos was found"):
        store_of([*overrides, "data.catalog.images=null"])


def test_an_epoch_has_each_example_once_with_dialogs_together_and_can_be_entered_anywhere(tiny_shop):
    examples = store_of(tiny_shop).examples("train")
    first, second = ([each.id for each in examples.shuffled(1, epoch)] for epoch in (0, 1))
    assert first != second
    assert sorted(first) == sorted(second) == sorted(each.id for each in examples)
    assert [each[-1] for each in first] == list("135" * 10)
    assert [each.id for each in examples.shuffled(1, 0, skip=8)] == first[8:]


def test_a_fitted_asset_is_cached_with_its_findings_until_its_settings_change(tiny_shop, monkeypatch):
    def vocabulary_and_findings(*more):
        model, store = model_and_store("umd", [*tiny_shop, "model.words.max_length=3", *more])
        return model.assets["vocabulary"], store.findings.lines()

    first = vocabulary_and_findings()
    assert any("cut at 3 words" in line for line in first[1])
    assert len(vocabulary_and_findings("model.words.min_count=9")[0]) < len(first[0])
    monkeypatch.setattr("mmdialog.nn.words.frequent_words", None)
    assert vocabulary_and_findings() == first


def test_data_that_the_disk_cannot_hold_is_refused_before_it_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=100))
    with pytest.raises(UserError, match=r"Preparing the data needs .* Free some space"):
        model_and_store("umd", write_shop(tmp_path))
