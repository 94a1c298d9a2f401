import os
import subprocess
import sys
from collections import Counter
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from mmdialog import Findings, UserError
from mmdialog.data import search_terms
from mmdialog_plugins.shop import drawing, garments
from mmdialog_plugins.shop.reader import ShopReader

SPLITS = ("train", "valid", "test")
PLACES = (("first", "1st", "number one", "left"), ("second", "2nd", "number two", "middle"))


class Shop:
    """All that the reader generates."""

    def __init__(self, **options):
        reader = ShopReader(ShopReader.Options(**options), Findings())
        self.dialogs = {split: list(reader.read(split)) for split in SPLITS}
        self.items = {item.id: item for item in reader.products()}
        self.by_photo = {item.photo: item for item in self.items.values()}
        self.report = "\n".join(reader.findings.lines())

    def exchanges(self, tag):
        """The products on show, the user's turn, the reply, and its candidates with the target first."""
        found = []
        for turns in (dialog.turns for split in SPLITS for dialog in self.dialogs[split]):
            for at, reply in enumerate(turns):
                if reply.tag == tag:
                    last_shown = next((turn.items for turn in turns[:at][::-1] if turn.items), ())
                    shown = [self.items[each] for each in last_shown]
                    found.append((shown, turns[at - 1], reply, [self.items[each] for each in reply.candidates()]))
        assert found
        return found

    def tags(self):
        return {turn.tag for dialog in self.dialogs["test"] for turn in dialog.turns if turn.tag}

    def used(self, split):
        turns = [turn for dialog in self.dialogs[split] for turn in dialog.turns]
        own = {self.by_photo[file].id for turn in turns for file in turn.images}
        return own | {each for turn in turns for each in turn.items + turn.negatives}


@pytest.fixture(scope="module")
def shop():
    return Shop(dialogs=2000)


def features(item, keys=("kind", "colour", "pattern", "material")):
    return tuple(item.taxonomy[-1] if key == "kind" else item.attributes[key] for key in keys)


def place_in(text):
    return next((place for place, names in enumerate(PLACES) if any(name in text.lower() for name in names)), 2)


def key_in(text):
    return next(key for key in ("colour", "pattern", "material") if key in text)


def table(folder, header, rows, **columns):
    lines = [f"id,{header}", *(f"{number},{','.join(row)}" for number, row in enumerate(rows))]
    (folder / "products.csv").write_text("\n".join(lines), encoding="utf-8")
    return {"path": folder / "products.csv", **columns}


def test_sizes_tags_and_the_note(shop):
    assert [len(shop.dialogs[split]) for split in SPLITS] == [2000, 200, 400]
    assert shop.tags() == {"request", "browse", "position", "photo", "question", "goes_with"}
    assert 3.5 < np.mean([len(dialog.turns) / 2 for dialog in shop.dialogs["train"]]) < 4.5
    assert "generated" in shop.report
    assert "data.type=jsonl" in shop.report
    assert [len(dialogs) for dialogs in Shop(dialogs=1, products=20).dialogs.values()] == [1, 5, 5]


def test_no_product_or_users_photo_is_in_two_splits(shop):
    for one, other in combinations(SPLITS, 2):
        assert not shop.used(one) & shop.used(other)


def test_a_request_fits_only_its_target_among_near_alike_candidates(shop):
    keys = ("kind", "colour", "pattern", "material")
    for _, user, _, candidates in shop.exchanges("request"):
        words = user.text.lower().replace(",", " ").strip(".?").split()
        asked = [key for key, value in zip(keys, features(candidates[0]), strict=True) if value in words]
        assert "kind" in asked
        assert len(candidates) == 5
        for one, other in combinations([features(each, asked) for each in candidates], 2):
            assert 1 <= sum(a != b for a, b in zip(one, other, strict=True)) <= 2


def test_only_the_position_tells_three_candidates_apart(shop):
    for shown, user, _, candidates in shop.exchanges("position"):
        key = key_in(user.text)
        values = [each.attributes[key] for each in candidates]
        assert len(set(values)) == 5
        assert len({each.attributes[key] for each in shown} & set(values)) == 3
        assert shown[place_in(user.text)].attributes[key] == values[0]
        assert {each.taxonomy for each in candidates} == {candidates[0].taxonomy}
        assert not set(shown) & set(candidates)


def test_a_photo_is_of_another_product_that_looks_like_the_target_alone(shop):
    look = ("kind", "colour", "pattern")
    for _, user, _, candidates in shop.exchanges("photo"):
        own = shop.by_photo[user.images[0]]
        assert not user.items
        assert own not in candidates
        assert [features(each, look) == features(own, look) for each in candidates] == [True] + [False] * 4


def test_goes_with_follows_the_rule_and_the_other_shown_products_lead_elsewhere(shop):
    for shown, user, _, candidates in shop.exchanges("goes_with"):
        offered = [features(each, ("kind", "colour")) for each in candidates]
        led_to = [offered.index((garments.PARTNERS[each.taxonomy[-1]], each.attributes["colour"])) for each in shown]
        assert (len(set(offered)), len(set(led_to))) == (5, 3)
        assert led_to[place_in(user.text)] == 0


def test_questions_are_answered_in_words_and_browsing_is_not_ranked(shop):
    for shown, user, reply, _ in shop.exchanges("question"):
        key = key_in(user.text)
        assert (reply.text, reply.items) == (f"Its {key} is {shown[place_in(user.text)].attributes[key]}.", ())
        assert len({each.attributes[key] for each in shown}) == 3
    assert {(len(reply.items), reply.negatives) for _, _, reply, _ in shop.exchanges("browse")} == {(3, ())}


@pytest.mark.parametrize("tag", ["request", "position", "photo", "goes_with"])
def test_the_candidates_alone_give_nothing_away(shop, tag):
    sets = [candidates for *_, candidates in shop.exchanges(tag)]
    seen, unseen = sets[::2], sets[1::2]
    wins = Counter(key for target, *_ in seen for key in (target.id, *features(target)))
    heuristics = {
        "central": lambda item, rest: sum(len(set(features(item)) & set(features(other))) for other in rest),
        "popular id": lambda item, _: wins[item.id],
        "popular values": lambda item, _: sum(wins[value] for value in features(item)),
        "id": lambda item, _: item.id,
    }
    for (name, score), best in product(heuristics.items(), (max, min)):
        scored = [[score(each, candidates) for each in candidates] for candidates in unseen]
        recall = np.mean([(scores[0] == best(scores)) / scores.count(best(scores)) for scores in scored])
        assert recall == pytest.approx(0.2, abs=0.055), name


def test_a_seed_gives_the_same_dialogs_in_every_process():
    program = (
        "from mmdialog import Findings; from mmdialog_plugins.shop.reader import ShopReader as R\n"
        "print(list(R(R.Options(dialogs=100, products=200), Findings()).read('train')))"
    )
    other = subprocess.run(
        [sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": "1"}, capture_output=True, check=True
    )
    assert other.stdout.decode().strip() == str(Shop(dialogs=100, products=200).dialogs["train"])
    assert Shop(dialogs=5, products=20, seed=1).dialogs != Shop(dialogs=5, products=20).dialogs


def test_photos_show_their_products_colour_and_pattern(shop):
    palette = np.array(list(drawing.COLOURS.values()))
    for item in list(shop.items.values())[:200]:
        with Image.open(item.photo) as photo:
            commonest = [colour for _, colour in sorted(photo.getcolors(96 * 96), reverse=True)]
        shade = next(colour for colour in commonest if min(colour) < 225)
        assert list(drawing.COLOURS)[np.linalg.norm(palette - shade, axis=1).argmin()] == item.attributes["colour"]
    assert len({drawing.draw_garment("cap", "red", pattern, 0).tobytes() for pattern in drawing.PATTERNS}) == 4


def test_changed_drawing_code_draws_new_pictures(monkeypatch):
    before = garments.garments(20, 0)[0].photo
    assert garments.garments(20, 0)[0].photo == before
    monkeypatch.setattr(garments.inspect, "getsource", lambda module: "newer code")
    after = garments.garments(20, 0)[0].photo
    assert after != before
    assert Path(after).is_file()


def test_a_small_catalog_of_anything_is_shared_by_the_splits(tmp_path):
    rows = product(["Teapot", "Mug"], ["Blue", "Navy Blue", "White", "Green", "Ochre"], ["Matte", "Glossy"])
    columns = {"taxonomy": ["kind"], "attributes": ["glazeColour", "finish"]}
    small = Shop(dialogs=200, catalog=table(tmp_path, "kind,glazeColour,finish", rows, **columns))
    assert small.tags() == {"request", "browse", "question", "change", "more", "alike", "chat"}
    assert "every split uses all 20" in small.report
    assert "no 'photo' turns" in small.report
    assert any("glaze colour" in user.text for _, user, _, _ in small.exchanges("question"))
    for _, user, _, (target, *others) in small.exchanges("request"):
        wanted = {word for word in ("teapot", "mug", "blue", "matte", "glossy") if word in user.text.lower()}
        if target.attributes["glazecolour"] == "blue" and "blue" in wanted:
            assert not any(wanted <= {*each.taxonomy, *each.description.split()} for each in others)


def test_titles_alone_are_enough_and_a_name_fits_only_its_product(tmp_path):
    titles = ["Hoodie", "Hoodie with Pocket", "Oak stool", "Oak table", "Pine table", "Brass lamp"]
    named = Shop(dialogs=100, catalog=table(tmp_path, "name", [[each] for each in titles], title="name"))
    asked = set()
    for _, user, _, (target, *others) in named.exchanges("named"):
        said = set(search_terms(user.text)) & set(search_terms(target.title))
        asked.add(target.title)
        assert said == set(search_terms(target.title)) or not any(said <= set(search_terms(o.title)) for o in others)
    assert asked == set(titles)


def test_a_change_of_mind_keeps_the_kind_and_nobody_asks_for_an_unknown_value(tmp_path):
    rows = product(["Teapot", "Mug"], ["Blue", "White", "Green", "NA", '"Red, Ochre"'], "abc")
    shop = Shop(dialogs=200, catalog=table(tmp_path, "kind,glaze,n", rows, taxonomy=["kind"], attributes=["glaze"]))
    assert "change" in shop.tags()
    for shown, user, _, (target, *_) in shop.exchanges("change"):
        assert {each.taxonomy for each in shown} == {target.taxonomy}
        assert sum(value in user.text.lower() for value in target.attributes["glaze"].split(", ")) == 1
        assert target.attributes["glaze"] != "na"


def test_a_catalog_with_too_little_variety_is_refused(tmp_path):
    catalog = table(tmp_path, "kind", [["mug"], ["teapot"]] * 10, taxonomy=["kind"])
    with pytest.raises(UserError, match=r"products\.csv.*data\.catalog\.attributes"):
        Shop(catalog=catalog)


def test_real_products_with_photos(real_data):
    catalog = {
        "path": real_data / "fashion/styles.csv",
        "images": real_data / "fashion/images",
        "title": "productDisplayName",
        "taxonomy": ["masterCategory", "subCategory", "articleType"],
        "attributes": ["baseColour", "gender"],
    }
    fashion = Shop(dialogs=400, catalog=catalog)
    assert fashion.tags() == {
        "request",
        "browse",
        "position",
        "photo",
        "question",
        "named",
        "change",
        "more",
        "alike",
        "chat",
    }
    assert not fashion.used("train") & fashion.used("test")
    for _, user, _, candidates in fashion.exchanges("photo"):
        assert all(each.photo for each in candidates)
        look = ("kind", "basecolour")
        assert features(fashion.by_photo[user.images[0]], look) == features(candidates[0], look)


def test_real_products_without_photos(real_data):
    catalog = {"path": real_data / "simmc/catalog.csv", "taxonomy": ["type"], "attributes": ["color", "brand", "price"]}
    assert Shop(dialogs=100, catalog=catalog).tags() >= {"request", "browse", "position", "question"}
