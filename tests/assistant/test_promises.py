"""Filters hold of one thing that can be bought today, and the words say only what the table does."""

from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mmdialog
from mmdialog import Filters
from tests.assistant.conftest import KEYWORDS_ONLY

TOMORROW = date.today() + timedelta(days=1)
TABLE = f"""id,name,kind,colour,size,price,sale,until,stock,about
1,Tamsin Coat,coats,red,S,$30,,,1,Keeps out the wind. Hand wash only.
1,Tamsin Coat,coats,red,M,$45,,,1,Keeps out the wind. Hand wash only.
1,Tamsin Coat,coats,blue,L,$20,,,0,Keeps out the wind. Hand wash only.
2,Marlow Coat,coats,jet black,M,$40,,,1,
3,Alder Coat with Black Trim,coats,green,M,$60,$35,{TOMORROW},1,
4,Harbour Mug,mugs,blue,,$9,,,1,
5,Harbour Mug,mugs,white,,$9,,,1,
6,Camp Mug,mugs,red,,$12,,,1,
7,Green Tea,,brown,,$4,,,1,
8,Coat Hanger,hangers,white,,$2,,,1,
"""
COLUMNS = {"title": "name", "taxonomy": ["kind"], "attributes": ["colour", "size"], "price": "price"}
FAQ = {"How long does delivery take?": "Three days.", "Are your coats vegan?": "All of them are."}


@pytest.fixture(scope="module")
def assistant(shop_of):
    columns = COLUMNS | {"sale_price": "sale", "sale_ends": "until", "details": "about"}
    return mmdialog.load(shop_of(TABLE, columns, KEYWORDS_ONLY | {"faq": FAQ}))


@pytest.fixture(scope="module")
def titles_only(shop_of):
    return mmdialog.load(shop_of(TABLE, {"title": "name"}))


@pytest.fixture(scope="module")
def disks(shop_of):
    table = "id,name,storage\na,Alder Disk,128GB\nb,Birch Disk,512 GB\nc,Cedar Disk,1TB"
    return mmdialog.load(shop_of(table, {"title": "name", "attributes": ["storage"]}))


def shown(reply):
    return {each.id: each.price for each in reply.items}


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        (["coats under $40"], {"1": "$30", "3": "$35"}),
        (["coats, $40 or less"], {"1": "$30", "2": "$40", "3": "$35"}),
        (["a coat in size M"], {"1": "$45", "2": "$40", "3": "$35"}),
        (["a red coat in M under $40"], {}),
        (["a coat in size L"], {}),
        (["coats", "not black"], {"1": "$30"}),
        (["coats on sale"], {"3": "$35"}),
        (["a coat hanger"], {"8": "$2"}),
        (["green tea under $5"], {"7": "$4"}),
        (["a coat without trim"], {"1": "$30", "2": "$40"}),
        (["coats that don't need a hand wash"], {"2": "$40", "3": "$35"}),
        (["a coat, black makes me look ill"], {"1": "$30"}),
        (["coats", "tamsin"], {"1": "$30"}),
        (["coats", "I'll take the first. What goes with it under $5?"], {"7": "$4", "8": "$2"}),
        (["coats", "a mug whose price is under $10"], {"4": "$9", "5": "$9"}),
        (["mugs", "and a hanger for it?"], {"8": "$2"}),
        (["mugs", "the first one in white"], {"5": "$9"}),
    ],
)
def test_filters_are_kept(assistant, talk, messages, expected):
    assert shown(talk(assistant, *messages)) == expected


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("at least 512GB", "bc"),
        ("less than 1 TB", "ab"),
        ("no more than 128gb", "a"),
        ("512gb or more", "bc"),
        ("1TB", "c"),
    ],
)
def test_a_limit_on_a_measure_is_kept(disks, talk, message, expected):
    assert shown(talk(disks, "a disk", message)).keys() == set(expected)


def test_a_limit_that_no_attribute_can_check_is_set_aside(disks, talk):
    assert talk(disks, "a disk under 2 kg").text.startswith("The catalog lists no measurements")


def test_a_sale_ends_without_a_new_index(assistant, talk, monkeypatch):
    class Later(date):
        @classmethod
        def today(cls):
            return TOMORROW + timedelta(days=1)

    for module in ("data.catalog", "assistant.facets"):
        monkeypatch.setattr(f"mmdialog.{module}.date", Later)
    assert shown(talk(assistant, "coats under $40")) == {"1": "$30"}
    assert shown(talk(assistant, "green coats")) == {"3": "$60"}


def test_the_nearest_thing_is_named_and_is_shown_only_when_asked_for(assistant, talk):
    reply = talk(assistant, "a coat under $10")
    assert (reply.items, reply.suggestions) == ([], ["Yes, show me"])
    assert "nothing like that under $10. The nearest is Tamsin Coat, at $30." in reply.text
    accepted = talk(assistant, "a coat under $10", *reply.suggestions)
    assert (shown(accepted), accepted.text) == ({"1": "$30"}, "This is the nearest: Tamsin Coat, at $30.")


def test_a_field_that_the_catalog_lacks_is_set_aside_and_said(titles_only, talk):
    reply = talk(titles_only, "cheapest mug in size M under $10")
    assert shown(reply).keys() == {"4", "5", "6"}
    assert reply.text.startswith("The catalog lists no prices or sizes")
    assert "3" not in shown(talk(titles_only, "a coat, not black"))


def test_the_colours_of_one_product_wait_for_other_products(assistant, talk):
    assert list(shown(talk(assistant, "mugs"))) == ["4", "6", "5"]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("does it come in L?", "No, L is sold out. Tamsin Coat has the sizes S and M."),
        ("how much is it?", "The price of Tamsin Coat is from $30 to $45, depending on the variant."),
        ("how much is it in M?", "The price of Tamsin Coat in size M is $45."),
        ("can I wash it?", 'About Tamsin Coat, the catalog says: "Hand wash only."'),
        ("is it fireproof?", "I do not know. The catalog does not say that about Tamsin Coat."),
        ("how long is shipping?", "Three days."),
        ("are the coats vegan?", "All of them are."),
        ("can I get a refund?", "I am sorry, I do not know that. I can help you find products."),
        ("how much is the fourth one?", "Which product do you mean?"),
    ],
)
def test_a_question_is_answered_from_the_table_or_the_faq(assistant, talk, question, answer):
    reply = talk(assistant, "tamsin coat", question)
    assert (reply.text, reply.items) == (answer, [])


def test_a_broad_request_gets_a_question_whose_answers_narrow_it(shop_of, talk):
    rows = [f"{n},Model{n} Coat,coats,{['red', 'blue', 'green'][n % 3]},M,$20" for n in range(12)]
    assistant = mmdialog.load(shop_of("\n".join(["id,name,kind,colour,size,price", *rows]), COLUMNS))
    reply = talk(assistant, "a coat")
    assert reply.text.endswith("Which colour would you like?")
    assert [len(talk(assistant, "a coat", each).items) for each in reply.suggestions] == [4, 4, 4]


@pytest.mark.parametrize(
    ("text", "lowest", "highest"),
    [
        ("under $1,299.50", None, 1299.49),
        ("bis max 1.299,50 €", None, 1299.5),
        ("no more than forty bucks", None, 40),
        ("between 10 and 20", 10, 20),
        ("£10\N{EN DASH}£20", 10, 20),
        ("over 5 but under 2k", 5.01, 1999.99),
        ("nothing under $5", 5, None),
        ("not red under $5", None, 4.99),
        ("about $50", 40, 60),
        ("under 50 cents", None, 0.49),
        ("under $" + "9" * 400, None, None),
        ("under 20 inches", None, None),
        ("up to 40 pound weights", None, None),
        ("size 8 to 10", None, None),
        ("20v max 4 tool kit", None, None),
    ],
)
def test_price_limits_are_read(assistant, talk, text, lowest, highest):
    filters = talk(assistant, f"coats {text}").request.filters
    assert Filters(filters.min_price, filters.max_price) == Filters(lowest, highest)


WORDS = "not no or but any the first last one it like more cheaper under $ 5 1,2 . , ? size M red coat mug yes # ' é 茶"


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=7).map(" ".join), min_size=1, max_size=3))
def test_any_messages_get_a_reply_that_keeps_the_last_limit(assistant, talk, messages):
    assert talk(assistant, *messages).text
    assert all(int(each.price[1:]) < 13 for each in talk(assistant, *messages, "mugs under $13").items)
