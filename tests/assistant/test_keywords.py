"""The keywords retriever finds a product however its name is typed."""

import pytest

import mmdialog

TABLE = """id,name,about
QX-1,Crème Brûlée Candle,
QX-2,Alder T-Shirt,
QX-3,Ember Raincoat,
QX-4,Tin Lantern 500ml,
QX-5,Baker\N{RIGHT SINGLE QUOTATION MARK}s Apron,
QX-6,抹茶茶碗,
QX-7,Oak Shelf 24 in.,
QX-8,Oak Shelf 24 cm,
QX-9,Bath Tub Plug,
1000,Garden Hose,Reaches the oak shelf.
AB12-Red,Heater 1000 Watt,
QX-10,Weather Stripping,
QX-11,Shows Poster,
"""


@pytest.fixture(scope="module")
def assistant(shop_of):
    return mmdialog.load(shop_of(TABLE, {"title": "name", "details": "about"}))


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("creme brulee", "QX-1"),
        ("tshirts", "QX-2"),
        ("t shirt", "QX-2"),
        ("rain coat", "QX-3"),
        ("bathtub", "QX-9"),
        ("gardenhose", "1000"),
        ("lantren", "QX-4"),
        ("500 millilitres", "QX-4"),
        ("bakers apron", "QX-5"),
        ("茶碗", "QX-6"),
        ('24" shelves', "QX-7"),
        ("shelf 24 centimetres", "QX-8"),
        ("weather striping", "QX-10"),
        ("Do you have QX-4?", "QX-4"),
        ("qx4", "QX-4"),
        ("ab12", "AB12-Red"),
        ("1000", "1000"),
        ("1000w", "AB12-Red"),
    ],
)
def test_a_product_is_found_however_it_is_typed(assistant, talk, typed, first):
    assert talk(assistant, typed).items[0].id == first


def test_an_id_does_not_lift_the_rest_of_the_message(assistant, talk):
    assert talk(assistant, "QX-4 under $5").request.filters.max_price == 4.99
    assert "QX-4" not in [each.id for each in talk(assistant, "lantern", "not QX-4").items]


def test_a_title_counts_for_more_than_a_description(assistant, talk):
    assert [each.id for each in talk(assistant, "oak shelf").items] == ["QX-7", "QX-8", "1000"]


def test_an_english_word_is_not_corrected_into_a_product(assistant):
    assert assistant.search.retriever.resources.words.respelled(["shoes", "lantren"]) == ["shoes", "lantern"]


def test_the_cases_spellings(real_data, shop_of):
    cases = real_data.parent / "cases"
    table = (cases / "catalogs/spellings.csv").read_text(encoding="utf-8")
    assistant = mmdialog.load(shop_of(table, {"id": "sku", "title": "title", "taxonomy": ["category"]}))
    replies = assistant.reply_to(list(mmdialog.data.read_dialogs(cases / "dialogs/spellings.jsonl")))
    ends = ["Candle", "Relish", "T-Shirt", "Raincoat", "500ml", "500ml"]
    assert [each.items[0].title.split()[-1] for each in replies] == ends


def test_a_missing_word_is_named_unless_it_only_links_others(assistant, talk):
    assert 'mentions "velvet", so' in talk(assistant, "a velvet apron").text
    for message in ("plug up the bath tub", "hose off the garden", "a garden lantern against the shelf"):
        assert "closest" not in talk(assistant, message).text
