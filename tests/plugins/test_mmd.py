import json
import shutil

import pytest
from PIL import Image

from mmdialog import Findings, Item, Turn, UserError
from mmdialog.data.store import open_store
from mmdialog_plugins.mmd.reader import MmdReader

TAXONOMY = """\
man>apparel>layer_3_upper_body>sweater>turtleneck,turtle neck
man>accessories>cap,hat
man>accessories>jewelry

woman>apparel>layer-2-lower-body>shorts>capri, half-pants
woman>apparel>layer_2_whole_body>dress
woman>apparel>layer_1_footwear>formal shoe>dress shoe
"""


def write(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(content if isinstance(content, str) else json.dumps(content, indent=1), encoding="utf-8")


def said(speaker, nlg=None, images=None, false=None, question=None):
    utterance = {"nlg": nlg, "images": images, "false images": false, "false nlg": "never read"}
    return {"speaker": speaker, "question-type": question, "utterance": utterance}


def umd_copy(root, dialog=None, products=(), photos=()):
    write(root / "dialogs/train/d1.json", dialog or [said("user", "Hi"), said("system", "Hello")])
    for number, record in enumerate(products):
        write(root / f"products/site/{number}.json", record)
    write(root / "url2img.txt", "".join(f"{url} {url}.jpg\n" for url in photos))
    (root / "images").mkdir()
    for url in photos:
        Image.new("RGB", (4, 4)).save(root / f"images/{url}.jpg")
    return root


class Read:
    """All that the reader makes of a folder."""

    def __init__(self, path, **options):
        reader = MmdReader(MmdReader.Options(path=path, **options), Findings())
        self.dialogs = [dialog for split in ("test", "valid", "train") for dialog in reader.read(split)]
        items = list(reader.products())
        self.items = {item.id: item for item in items}
        assert len(self.items) == len(items)
        self.findings, self.report = reader.findings, "\n".join(reader.findings.lines())

    def count(self, phrase):
        return sum(tally.count for what, tally in self.findings.tallies.items() if phrase in what)


def product(root, **record):
    return Read(umd_copy(root, products=[{"image_filename": "u", **record}])).items["u"]


def test_absent_null_empty_and_repeated_fields(tmp_path):
    dialog = [
        {"speaker": "User", "utterance": {"nlg": " Shoes, please ", "images": ""}},
        None,
        {},
        {"speaker": "system", "utterance": None},
        said("system", "", [None], ["lost"]),
        {"utterance": {"nlg": "Who says this?"}},
        said("system", None, ["a", None, "b", "a", ""], ["c", "a", None, "c", "d"]),
        said("system", "Anything else?", [], ["lost"]),
    ]
    read = Read(umd_copy(tmp_path, dialog))
    assert read.dialogs[0].id == "d1"
    assert read.dialogs[0].turns == (
        Turn(speaker="user", text="Shoes, please"),
        Turn(speaker="system", items=("a", "b"), negatives=("c", "d")),
        Turn(speaker="system", text="Anything else?"),
    )
    assert list(read.items) == ["a", "b", "c", "d"]
    assert read.count("neither user nor system") == 1


def test_a_reply_is_tagged_with_the_question_that_it_answers(tmp_path):
    dialog = [
        said("user", "What goes with it?", question="go_with"),
        said("user", "For a party"),
        said("system", "One moment"),
        said("system", "A hat"),
        said("user", "Thanks"),
        said("system", "Welcome"),
    ]
    turns = Read(umd_copy(tmp_path, dialog)).dialogs[0].turns
    assert [turn.tag for turn in turns] == ["", "", "go_with", "go_with", "", ""]


def test_a_users_image_is_an_item_only_once_the_system_has_shown_it(tmp_path):
    dialog = [
        said("user", "Like these", ["mine", "dead"]),
        said("system", "Here", ["a"], ["b"]),
        said("user", "Between these", ["a", "mine", "b"]),
    ]
    records = [{"image_filename": "mine", "color": "red"}]
    read = Read(umd_copy(tmp_path, dialog, records, photos=["mine", "a", "b"]))
    first, _, last = read.dialogs[0].turns
    mine, negative = (str(tmp_path / "images" / name) for name in ("mine.jpg", "b.jpg"))
    assert (first.items, first.images) == ((), (mine,))
    assert (last.items, last.images) == (("a",), (mine, negative))
    assert read.count("own photos left out") == 1


def test_products_join_by_any_of_their_images(tmp_path):
    records = [
        {"name": "Shown", "image_filename": "front", "image_filename_all": {"back": ["back", None], "left": ["left"]}},
        {"name": "Same photo", "image_filename": "back"},
        {"name": "Unshown", "image_filename": "main", "image_filename_all": {"look": ["look", "main"]}},
        {"name": "Same main photo", "image_filename": "main"},
        {"name": "No photo", "image_filename": None, "image_filename_all": None},
        "{broken",
    ]
    dialog = [said("system", None, ["front", "back"], ["bare", "nothing"])]
    umd_copy(tmp_path, dialog, records, photos=["front", "back", "bare"])
    (tmp_path / "images/back.jpg").unlink()
    read = Read(tmp_path)
    titles = {url: item.title for url, item in read.items.items()}
    assert titles == {"front": "Shown", "back": "Shown", "main": "Unshown", "bare": "", "nothing": ""}
    assert [url for url, item in read.items.items() if item.photo] == ["front", "bare"]
    assert read.items["nothing"] == Item(id="nothing")
    counts = [read.count(what) for what in ("join no product", "no photo file", "name no image", "product files")]
    assert counts == [2, 3, 1, 1]


@pytest.mark.parametrize(
    ("record", "attributes"),
    [
        (
            {"color": "Navy  Blue", "care": " Hand-wash", "fit": "", "style": None},
            {"colour": "navy blue", "care": "hand-wash"},
        ),
        ({"color": "background:#CA1F7B", "color_name": "Magenta"}, {"colour": "magenta"}),
        ({"color": "background:#CA1F7B", "material": ["Wool", None, "Silk"]}, {"material": "wool, silk"}),
    ],
)
def test_attributes(tmp_path, record, attributes):
    assert product(tmp_path, **record).attributes == attributes


@pytest.mark.parametrize(
    ("path", "name", "categories"),
    [
        ("Women/Capris/Blue Capri", "Blue Capri", ("women", "capris")),
        ("women/shorts/red/white 3/4 capri", "Red / White 3/4  Capri", ("women", "shorts")),
        ("Men/Caps/Plain cap", None, ("men", "caps")),
        (None, "Plain cap", ()),
    ],
)
def test_without_taxonomy_files_the_path_loses_only_the_name(tmp_path, path, name, categories):
    assert product(tmp_path, taxonomy=path, name=name).taxonomy == categories


@pytest.mark.parametrize(
    ("path", "name", "node"),
    [
        ("Women/Capris", "Blue", ("layer 2 lower body", "shorts")),
        ("Women/Bottoms", "Blue capri", ("layer 2 lower body", "shorts")),
        ("Women/Bottoms", "Half Pants", ("layer 2 lower body", "shorts")),
        ("Men/Caps", "Goes with a sweater", ("accessories", "cap")),
        ("Men/Knits", "Turtle-Neck", ("layer 3 upper body", "sweater")),
        ("Women/New", "Cap Sleeve Dress", ("layer 2 whole body", "dress")),
        ("Women/Dresses/Casual", "Anna", ("layer 2 whole body", "dress")),
        ("Men/Dress Shoes", "Oxford", ("layer 1 footwear", "formal shoe")),
        ("Clothing, Shoes & Jewelry/Capes", "Capricorn short cape", ()),
    ],
)
def test_taxonomy_files_are_matched_by_whole_words(tmp_path, path, name, node):
    write(tmp_path / "meta_data/taxonomy/taxonomy_men.txt", TAXONOMY)
    assert product(tmp_path, taxonomy=f"{path}/{name}", name=name).taxonomy == node


def test_the_official_layout_reads_the_version_asked_for(tmp_path):
    for version in ("v1", "v2"):
        write(tmp_path / f"dataset/{version}/train/{version}.json", [said("system", "Here", ["a"], ["b"])])
    write(tmp_path / "raw_catalog/site/deep/a.json", {"image_filename": "a", "name": "Hat"})
    read = Read(tmp_path, version="v2")
    assert [dialog.id for dialog in read.dialogs] == ["v2"]
    assert read.items["a"].title == "Hat"
    assert "MMD v2" in read.report
    assert read.report.count("no photo") == 1
    assert "MMD v1" in Read(tmp_path).report
    shutil.rmtree(tmp_path / "dataset/v1")
    with pytest.raises(UserError, match=r"data\.version=v2"):
        Read(tmp_path, version="v1")


def test_files_are_read_in_name_order_and_only_products_from_subfolders(tmp_path):
    for name in ("d3.json", "D2.JSON", "old.json/d4.json"):
        write(tmp_path / "dialogs/train" / name, [said("system", "Hello")])
    for name in ("b/1", "a/deep/1", "a/2", "a/1"):
        write(tmp_path / f"products/{name}.json", {"image_filename": name})
    read = Read(umd_copy(tmp_path))
    assert [dialog.id for dialog in read.dialogs] == ["D2", "d1", "d3"]
    assert list(read.items) == ["a/1", "a/2", "a/deep/1", "b/1"]


def test_the_version_of_umds_release_is_declared_or_unknown(tmp_path):
    assert "unknown" in Read(umd_copy(tmp_path)).report
    assert "v1 is as declared" in Read(tmp_path, version="v1").report


def test_a_missing_or_wrong_folder_says_what_to_set(tmp_path):
    for path in (None, tmp_path / "nowhere", umd_copy(tmp_path) / "dialogs"):
        with pytest.raises(UserError, match=r"Set data\.path"):
            Read(path)


@pytest.mark.parametrize(
    ("content", "place"),
    [
        ('[\n{"speaker": "user"}\n{}]', "line 3"),
        ({"dialogs": []}, "the top level"),
        ([{"speaker": "user", "utterance": {"nlg": "half an emoji \ud83d"}}], "0.utterance.nlg"),
    ],
)
def test_an_unreadable_dialog_is_named_and_skipped_unless_all_are(tmp_path, content, place):
    write(umd_copy(tmp_path) / "dialogs/train/bad.json", content)
    write(tmp_path / "dialogs/train/._d1.json", "\0")
    read = Read(tmp_path)
    assert (len(read.dialogs), read.count("dialog files skipped")) == (1, 1)
    assert "bad.json" in read.report
    assert place in read.report
    (tmp_path / "dialogs/train/d1.json").unlink()
    with pytest.raises(UserError, match=rf"bad\.json.*{place}"):
        Read(tmp_path)


def test_the_cache_notices_each_kind_of_change(tmp_path, registry):
    def store():
        return open_store(MmdReader.Options(path=tmp_path), registry)

    umd_copy(tmp_path, [said("system", "Here", ["a"])], [{"image_filename": "a", "name": "Cap"}], photos=["a"])
    (tmp_path / "images/a.jpg").rename(tmp_path / "a.jpg")
    assert store().folder == store().folder
    write(tmp_path / "dialogs/train/d1.json", [said("system", "Look here", ["a"])])
    assert next(store().dialogs("train")).turns[0].text == "Look here"
    write(tmp_path / "products/site/0.json", {"image_filename": "a", "name": "Red cap"})
    assert store().catalog["a"].title == "Red cap"
    write(tmp_path / "meta_data/taxonomy/taxonomy_men.txt", TAXONOMY)
    assert store().catalog["a"].taxonomy == ("accessories", "cap")
    (tmp_path / "a.jpg").rename(tmp_path / "images/a.jpg")
    assert store().catalog["a"].photo


def test_the_real_sample_reports_what_it_lacks(real_data):
    read = Read(real_data / "mmd")
    raw = next(dialog for dialog in read.dialogs if dialog.id == "dress_shoes")
    assert (len(read.dialogs), len(raw.turns)) == (7, 37)
    assert raw.turns[6].tag == "like_n_show_result"
    assert len(raw.turns[6].negatives) == 2  # The file has four, with repeats.
    assert read.count("no dialog shows") == 4
    assert read.count("join no product") == len(read.items) - 4
    assert read.count("no photo file") == sum(not item.photo for item in read.items.values()) == 100
    assert read.count("no negatives") > 0
    salwar = next(item for item in read.items.values() if "Salwar" in item.title)
    assert salwar.taxonomy == ("women", "ethnicwear", "ethnic-bottoms")
    assert salwar.attributes == {"colour": "magenta", "material": "100% polyester", "care": "machine-wash"}


def test_the_real_broken_file_is_named_with_its_line(real_data, tmp_path):
    shutil.copy(real_data / "mmd/broken/presentation.json", umd_copy(tmp_path) / "dialogs/train")
    (example,) = Read(tmp_path).findings.tallies["dialog files skipped as unreadable"].examples
    assert "presentation.json" in example
    assert "line" in example
