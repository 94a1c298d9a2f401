"""What a page shows beside a reply: filters, variants, notes, reasons and examples."""

import pytest
import yaml

import mmdialog
from mmdialog import Dialog
from mmdialog.assistant.example_prompts import example_prompts
from mmdialog.assistant.matches import explain_reply
from tests.assistant.conftest import KEYWORDS_ONLY
from tests.tiny import system, user

TABLE = """id,name,group,kind,colour,size,material,price,stock
1,Trail Jacket,Men,Jackets,red,M,wool,$30,3
2,Trail Jacket,Men,Jackets,blue,M,wool,$30,3
3,Trail Jacket,Men,Jackets,blue,L,wool,$30,3
4,Hooded Storm Jacket,Men,Jackets,navy blue,M,nylon,$90,3
5,City Jacket,Women,Jackets,red,S,leather,$120,3
6,Wool Hat,Women,Hats,black,S,wool,$12,3
7,Sun Hat,Women,Hats,red,M,cotton,$9,3
"""
CATALOG = {
    "title": "name",
    "taxonomy": ["group", "kind"],
    "attributes": ["colour", "size", "material"],
    "price": "price",
    "stock": ["stock"],
}
DEMANDING = "men's jackets in blue, size M, under $100, in stock, not leather, without hooded"
LABELS = ["Men", "Jackets", "Colour: blue", "Size: M", "Under $100", "Not leather", "Without hooded", "In stock"]


@pytest.fixture(scope="module")
def folder(shop_of):
    return shop_of(TABLE, CATALOG)


@pytest.fixture(scope="module")
def shop(folder):
    return mmdialog.load(folder)


def labels(reply):
    return [each.label for each in reply.filters]


@pytest.mark.parametrize("label", LABELS)
def test_removing_a_filter_lifts_it_alone_and_for_good(shop, talk, label):
    before = talk(shop, DEMANDING)
    assert labels(before) == LABELS
    removal = before.filters[LABELS.index(label)].remove
    others = [each for each in LABELS if each != label]
    after = talk(shop, DEMANDING, removal)
    assert labels(after) == others
    assert "2" in [each.id for each in after.items]
    assert labels(talk(shop, DEMANDING, removal, "thanks", removal, "show me more")) == others


def test_filters_stay_in_force_through_a_question_about_another_value(shop, talk):
    assert labels(talk(shop, "red hats", "is it wool?")) == ["Hats", "Colour: red"]


def test_removing_the_only_wish_does_not_say_that_nothing_is_sold(shop, talk):
    reply = talk(shop, "something red", "Remove the filter: Colour: red")
    assert (reply.text, reply.filters) == ("No filter is left. Tell me what you are looking for.", [])
    afresh = talk(shop, "the cheapest hats", "Remove the filter: Hats", "jackets")
    assert afresh.request.order == "relevance"


@pytest.mark.parametrize("messages", [["red hats"], ["black hats", "the first one in red"]])
def test_removing_a_category_brings_in_the_other_kinds(shop, talk, messages):
    reply = talk(shop, *messages, "Remove the filter: Hats")
    assert {each.id for each in reply.items} == {"1", "5", "7"}


def test_removing_a_category_keeps_the_words_that_describe(shop, talk):
    assert talk(shop, "storm jackets", "Remove the filter: Jackets").request.text == "storm"


def test_a_category_that_is_ruled_out_is_named_once(shop_of, talk):
    table = TABLE.replace("Wool Hat,Women,Hats", "Wool Hat,Women,Caps & Hats")
    assert "leaving out hats." in talk(mmdialog.load(shop_of(table, CATALOG)), "something red, no hats").text


@pytest.mark.parametrize(
    ("message", "most"),
    [
        ("jackets in size M under 50", 49.99),
        ("jackets size 32 under 50", 49.99),
        ("jackets size large between 20 and 50", 50),
        ("jackets size 8 up to 10", None),
        ("jackets, the size is under 10", None),
    ],
)
def test_a_budget_right_after_a_size_is_a_budget(shop, talk, message, most):
    assert talk(shop, message).request.filters.max_price == most


def test_a_filter_that_the_catalog_cannot_apply_is_not_shown(shop, talk):
    assert labels(talk(shop, "hats on sale")) == ["Hats"]


def test_products_of_one_title_say_what_tells_them_apart(shop, talk):
    variants = {each.id: each.variant for each in talk(shop, "jackets").items}
    assert variants == {"1": "Red", "2": "Blue, M", "3": "Blue, L", "4": "", "5": ""}


def test_the_user_is_told_when_a_message_is_cut(shop, talk, umd_run):
    assert not talk(shop, "red hats").notes
    assert talk(shop, "hats " * 300).notes == ["Your message is long, so only 200 words of it could be read."]
    trained = mmdialog.load(umd_run.folder)
    assert "only 30 words" in talk(trained, "I want a red coat" + " please" * 40).as_data()["notes"][0]


@pytest.mark.parametrize("question", ["how much is the first one?", "compare the first two", "more like the first"])
def test_a_product_that_has_left_the_catalog_is_said_to_have(shop, question):
    reply = shop.reply([user("hats"), system("Here.", items=["gone", "6"]), user(question)])
    assert "no longer in our catalog" in reply.text


def test_the_product_that_is_left_is_not_taken_for_the_one_that_went(shop):
    reply = shop.reply([user("hats"), system("Here.", items=["gone", "6"]), user("compare 1 and 2")])
    assert "so this is about the other. That is Wool Hat" in reply.text


def test_an_answer_about_no_video_says_so(avsd_run):
    assistant = mmdialog.load(avsd_run.folder)
    [example, *_] = example_prompts(avsd_run.folder, assistant)
    with_clip, without = assistant.reply_to([example, Dialog(turns=example.turns)])
    assert (with_clip.notes, without.notes) == ([], ["No video was given, so this answer is not based on one."])


def test_a_decoder_states_no_facts_about_a_product_that_has_left(umd_run):
    trained = mmdialog.load(umd_run.folder, ["assistant.writer.type=decoder"])
    turns = [user("a coat"), system("Look.", items=["gone"]), user("What colour is the first?")]
    assert "no longer in our catalog" in trained.reply(turns).text


def test_an_explanation_gives_only_reasons_that_the_catalog_bears_out(shop):
    explanation = explain_reply(shop, Dialog(turns=[user("a storm jaket in blue")]))
    assert "Colour: blue" in explanation.understood[1]
    reasons = {each.id: each.reasons for each in explanation.matches}
    assert reasons["4"] == ['In its name: "storm", "jacket"', "Jackets", "Colour: navy blue"]
    [hat, *_] = explain_reply(shop, Dialog(turns=[user("a sun hat for the beach")])).matches
    assert "beach" not in " ".join(hat.reasons)


def test_an_explanation_says_which_of_the_alternatives_a_product_is(shop):
    explanation = explain_reply(shop, Dialog(turns=[user("red or black hats or jackets")]))
    reasons = {each.id: each.reasons[1:] for each in explanation.matches}
    assert (reasons["6"], reasons["5"]) == (["Hats", "Colour: black"], ["Jackets", "Colour: red"])


def test_the_default_examples_are_requests_that_find_products(shop, folder):
    prompts = example_prompts(folder, shop)
    assert [each.turns[0].text for each in prompts][:2] == ["Jackets", "Black hats"]
    assert all(reply.items for reply in shop.reply_to(prompts))


def test_a_new_name_greeting_and_examples_reach_the_finished_run(shop_of):
    folder = shop_of(TABLE, CATALOG)
    file, shown = folder.parent / "shop.yaml", {"name": "Ada", "greeting": "Hi!", "examples": ["Hats"]}
    file.write_text(yaml.safe_dump(yaml.safe_load(file.read_text()) | {"assistant": KEYWORDS_ONLY | shown}))
    shop = mmdialog.load(mmdialog.run(file, out=folder).folder)
    assert (shop.steps.name, shop.steps.greeting) == ("Ada", "Hi!")
    assert [each.turns[0].text for each in example_prompts(folder, shop)] == ["Hats"]
