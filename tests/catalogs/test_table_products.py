from datetime import date

import pytest
from pydantic import ValidationError

from mmdialog import Findings, Item, Sale, UserError, Variant
from mmdialog.data import CatalogOptions, PhotoFinder, read_catalog


@pytest.fixture
def read(tmp_path):
    def products(*lines, findings=None, saved_as="utf-8", **options):
        (tmp_path / "c.csv").write_text("\n".join(lines), encoding=saved_as)
        return list(read_catalog(CatalogOptions(path=tmp_path / "c.csv", title="name", **options), findings))

    return products


def with_column(header, *cells):
    return [f"id,name,{header}", *(f"{number},Hat {number},{cell}" for number, cell in enumerate(cells))]


@pytest.mark.parametrize(
    ("header", "cells", "offered"),
    [
        ("status", ["Active", "draft", "ARCHIVED", "", "Out of stock"], "03"),
        ("Listing status", ["live", "Discontinued"], "0"),
        ("Phase", ["active", "draft"], "0"),
        ("Veröffentlicht", ["ja", "nein"], "0"),
        ("Published", ["x", ""], "0"),
        ("Published", ["1999", "2020-05-01", ""], "012"),
        ("isActive", ["1.0", "0.0", ""], "02"),
        ("Available", ["true", "false"], "0"),
        ("Hidden", ["TRUE", "FALSE", ""], "12"),
        ("deleted_at", ["2024-01-02 10:00", "NULL"], "1"),
        ("Stock", ["3", "0", "-2", "10+", "", "0.00"], "034"),
        (
            "Availability",
            ["schema.org/InStock", "Only 3 left in stock", "Currently unavailable.", "not in stock"],
            "01",
        ),
        ("Stock,Stock status", ["0,pre-order", "5,sold out", "0,"], "0"),
        ("Sold", ["0", "1", "25"], "012"),
        ("Visible on current website", ["TRUE", "FALSE"], "0"),
        ("Im Shop anzeigen", ["ja", "nein"], "0"),
        ("Hide from store", ["0", "1"], "0"),
        ("Not for sale", ["", "x"], "0"),
        ("Estado", ["1", "0"], "0"),
        ("Estoque atual", ["3", "0", "(2)", "2-", "\u22122"], "0"),
        ("State", ["Ohio", "Utah"], "01"),
        ("Badge", ["new", "hot"], "01"),
        ("Bluetooth enabled", ["yes", "no"], "01"),
        ("Available online only", ["1", "0"], "01"),
        ("Tax status", ["taxable", "none"], "01"),
        ("Min stock", ["0", "1"], "01"),
    ],
)
def test_only_what_is_on_offer_is_read_though_the_recipe_names_no_status(read, header, cells, offered):
    assert "".join(each.id for each in read(*with_column(header, *cells))) == offered


def test_what_is_left_out_is_counted_and_may_be_offered(read):
    lines, findings = with_column("status,stock", "active,2", "draft,2", "active,0"), Findings()
    assert [each.in_stock for each in read(*lines, findings=findings)] == [True]
    assert findings.lines() == [
        "Products left out as unpublished, draft or hidden: 1 (such as 1)",
        "Products left out as sold out: 1 (such as 2)",
    ]
    assert [each.in_stock for each in read(*lines, offer_sold_out=True)] == [True, False]
    assert [each.in_stock for each in read(*lines, status=[], stock=[])] == [None] * 3


def test_a_status_that_is_not_understood_is_asked_about(read):
    lines = with_column("Status", "1", "2")
    with pytest.raises(UserError, match="line 3: it is unclear whether a product whose 'Status' is '2'"):
        read(*lines)
    assert [each.id for each in read(*lines, offered={"status": [2]})] == ["1"]


@pytest.mark.parametrize(("header", "cells"), [("Workflow", ["published", "needs photos"]), ("Situação", ["A", "I"])])
def test_a_column_that_only_looks_like_a_status_is_asked_about(read, header, cells):
    with pytest.raises(UserError, match=f"unclear whether a product whose '{header}' is"):
        read(*with_column(header, *cells))


def test_status_and_stock_columns_can_be_named(read):
    lines = with_column("Go,Left", "yes,1", "no,1", "yes,0")
    assert [each.id for each in read(*lines, status=["Go"], stock=["Left"])] == ["0"]


@pytest.mark.parametrize(
    ("cells", "amounts"),
    [
        (['"1.299,00 €"', "1.299 €", '"9,50 €"'], [1299, 1299, 9.5]),
        (["12.345", "12.5"], [12.345, 12.5]),
        (['"12,345"', '"12,5"'], [12.345, 12.5]),
        (['"$1,299"', "$12.50"], [1299, 12.5]),
        (["2.29e+01", "19.9000"], [22.9, 19.9]),
    ],
)
def test_a_whole_column_decides_what_a_price_amounts_to(read, cells, amounts):
    assert [each.amount for each in read(*with_column("price", *cells), price="price")] == amounts


def test_placeholders_are_no_prices_and_get_no_currency(read):
    products = read(
        *with_column("price", "N/A", "NULL", "nan", "-", "#REF!", "On request", "5"), price="price", currency="$"
    )
    assert [each.price for each in products] == [""] * 5 + ["On request", "$5"]


def test_a_sale_keeps_its_days_in_the_order_that_the_column_shows(read):
    lines = with_column("price,sale,until", "10,6,05/01/2999", "10,6,25/01/2999")
    keys = {"price": "price", "sale_price": "sale", "sale_ends": "until"}
    assert read(*lines, **keys)[0].sale == Sale("6", "10", None, date(2999, 1, 5))
    with pytest.raises(UserError, match="line 2: '05/01/2999' in 'until' is no clear date"):
        read(*lines[:2], **keys)


def test_made_ids_outlast_moves_and_new_prices(read):
    def ids(*rows):
        return {each.link: each.id for each in read("name,link,price", *rows, link="link", price="price")}

    first = ids("Mug,/a,1", "Mug,/b,2", "Bowl,/c,3")
    assert first == ids("Bowl,/c,9", "Mug,/b,2", "Mug,/a,1")
    assert len(set(first.values())) == 3


def test_namesakes_without_ids_stay_apart_if_their_prices_differ(read):
    products = read(
        "name,kind,price", "Oslo,Mugs,5", "Oslo,Sofas,500", "Oslo,Gifts,5", price="price", taxonomy=["kind"]
    )
    assert [(each.taxonomy, each.tags) for each in products] == [(("mugs",), ("gifts",)), (("sofas",), ())]


def test_a_product_in_two_categories_is_one(read):
    products = read("id,name,kind", "1,Mug,Mugs", "2,Bowl,Bowls", "1,Mug,Gifts", taxonomy=["kind"])
    assert products == [Item("1", "Mug", ("mugs",), tags=("gifts",)), Item("2", "Bowl", ("bowls",))]


def test_rows_of_one_id_and_title_are_variants(read):
    rows = ["1,Tee,Red,S,8,0,active", "1,Tee,Red,M,10,3,active", "1,Tee,Red,L,12,1,active", "1,Tee,Red,XL,1,1,draft"]
    (tee,) = read("id,name,colour,size,price,stock,status", *rows, attributes=["colour", "size"], price="price")
    assert (tee.price, tee.attributes, tee.in_stock) == ("10", {"colour": "red", "size": "m, l"}, True)
    assert tee.variants[0] == Variant("", {"size": "s"}, "8", in_stock=False)
    assert len(tee.variants) == 3


@pytest.mark.parametrize(
    ("cell", "taxonomy", "tags"),
    [
        ('"[{""name"": ""Home"", ""url"": ""/h""}, {""name"": ""Mugs""}]"', ("home", "mugs"), ()),
        ("\"['Home', 'Mugs']\"", ("home", "mugs"), ()),
        ('"[""Home >> Mugs""]"', ("home", "mugs"), ()),
        ("Home &amp; Garden|Mugs", ("home & garden", "mugs"), ()),
        ("Gifts|Home > Mugs", ("home", "mugs"), ("gifts",)),
        ('"Toys, Kids"', ("toys, kids",), ()),
    ],
)
def test_a_category_cell_is_a_path_or_a_list(read, cell, taxonomy, tags):
    (hat,) = read(*with_column("category", cell), taxonomy=["category"])
    assert (hat.taxonomy, hat.tags) == (taxonomy, tags)


def test_json_and_entities_in_cells_read_as_values(read):
    row = '1,[New] Acme&trade; Cut&copy,"[""S"", ""M""]","{""Colour"": ""Red"", ""Cost"": 4}"'
    assert read("id,name,sizes,specs,note", f"{row},", attributes=["sizes", "specs"]) == [
        Item("1", "[New] Acme™ Cut&copy", attributes={"sizes": "s, m", "colour": "red"})
    ]


def test_odd_cells_among_photo_urls_are_no_photos(tmp_path):
    cells = ["https://s.example/0.jpg", "N/A", "coming soon", '"[""https://s.example/3.jpg""]"']
    (tmp_path / "c.csv").write_text("\n".join(with_column("image", *cells)))
    photos = PhotoFinder(options := CatalogOptions(path=tmp_path / "c.csv", photo="image"))
    assert [each.photo for each in read_catalog(options, photos=photos)] == [""] * 4
    assert photos.unfetched == {"0": "https://s.example/0.jpg", "3": "https://s.example/3.jpg"}


def test_a_repeated_header_a_heading_and_a_footnote_are_no_products(read):
    lines = ["id,name,price", ",Hats,", "1,Hat,5", "\ufeffid,name,price", "2,Cap,6", "Prices include tax,,"]
    assert [each.id for each in read(*lines, price="price")] == ["1", "2"]


@pytest.mark.parametrize(
    "lines",
    [
        ["id,price,colour,name", "1,49.00,red,Chair", "2,1,299.00,red,Sofa"],
        ["id,name,price,notes", "1,Coat,59.00,", "2,Hat, red,19.99,"],
        ["id,name,price,cost,left", "1,Hat,19.99,4.00,3", "2,59.00,11.00,5", "3,Boot,39.00,9.00,1"],
        ["id,name,price,cost,left", "1,Hat,19,4,3", "2,Coat,11,5", "3,Boot,39,9,1"],
    ],
)
def test_shifted_cells_are_refused_with_their_line(read, lines):
    with pytest.raises(UserError, match=r"line 3: \d cells stand under"):
        read(*lines, price="price")


def test_rows_without_their_last_empty_cells_are_whole(read):
    lines = ["id,name,price,colour,notes", "1,Hat,5,red,old", "2,Cap,6,red", "3,Bag,7", "4,Tie,8,blue,,"]
    products = read(*lines, price="price", attributes=["colour"])
    assert [(each.price, *each.values_of("colour")) for each in products] == [
        ("5", "red"),
        ("6", "red"),
        ("7",),
        ("8", "blue"),
    ]


def test_a_wrong_or_unknown_encoding_is_refused(read):
    assert read("id,name", "1,Čaj", saved_as="cp852", encoding="cp852")[0].title == "Čaj"
    with pytest.raises(UserError, match=r"not text in utf-8\. .* likely cp1252"):
        read("id,name", "1,Café au lait", saved_as="cp1252", encoding="utf-8")
    with pytest.raises(UserError, match=r"not text in cp1252\. .* likely utf-8"):
        read("id,name", "1,Café au lait", encoding="windows-1252")
    with pytest.raises(ValidationError, match="'rot13' is no encoding"):
        read("id,name", encoding="rot13")
