import csv
import json
import re
from datetime import date
from pathlib import Path

import pytest
from click.testing import CliRunner

from mmdialog import Item, UserError, load_registry
from mmdialog.cli import main
from mmdialog.core.recipe_yaml import parse_yaml
from mmdialog.data import CatalogOptions, read_catalog
from mmdialog_plugins.catalogs.init import guess

KINDS = [("Tools", "Saws"), ("Tools", "Drills"), ("Garden", "Hoses"), ("Garden", "Rakes")]


def guessed_from(file):
    return guess({"path": file}, load_registry()).catalog


def table(tmp_path, columns, above=()):
    """24 products, from a function of the row's number for each column."""
    with (tmp_path / "c.csv").open("w", newline="", encoding="utf-8") as file:
        rows = ([cell(row) for cell in columns.values()] for row in range(24))
        csv.writer(file).writerows([*above, columns, *rows])
    return tmp_path / "c.csv"


def stated(options):
    return options.model_dump(exclude_defaults=True, exclude={"path", "encoding"})


def test_columns_are_mapped_by_their_headers_and_private_ones_are_left(tmp_path):
    columns = {
        "No.": str,
        "SKU": lambda row: f"A-{row}",
        "Brand name": lambda row: ["Acme", "Bolt", "Crux"][row % 3],
        "Product Name": lambda row: f"Model {row}",
        "Sub-category": lambda row: KINDS[row % 4][1],
        "Category": lambda row: KINDS[row % 4][0],
        "Department": lambda row: ["Home", "Trade"][row // 12],
        "Grip type": lambda row: ["Soft", "Hard"][row // 4 % 2],
        "Colour": lambda row: ["Red", "Blue", "Green"][row // 8],
        "Cost price": lambda row: "$1",
        "Price incl. VAT": lambda row: f"{row}.50",
        "Supplier": lambda row: ["Smith", "Jones"][row % 2],
        "Image": lambda row: f"https://shop.example/i/{row}",
        "Page": lambda row: f"https://shop.example/p/{row}",
        "Keywords": lambda row: "new, sale",
        "Description": lambda row: f"Fine, sturdy and {row} cm long.",
    }
    assert stated(guessed_from(table(tmp_path, columns, [["Spring range", "2024"], []]))) == {
        "images": tmp_path / "c-photos",
        "id": "SKU",
        "title": "Product Name",
        "taxonomy": ("Category", "Sub-category"),
        "attributes": ("Colour", "Brand name", "Department", "Grip type"),
        "photo": "Image",
        "price": "Price incl. VAT",
        "link": "Page",
        "tags": "Keywords",
        "details": "Description",
    }


def test_columns_with_chinese_headers_are_mapped(tmp_path):
    columns = {
        "编号": lambda row: f"{row:04}",
        "品名": lambda row: f"Model {row}",
        "小类": lambda row: KINDS[row % 4][1],
        "颜色": lambda row: ["Red", "Blue", "Green"][row // 8],
        "大类": lambda row: KINDS[row % 4][0],
        "价格": lambda row: f"¥{row}",
        "图": lambda row: f"p{row}.JPG",
    }
    (tmp_path / "shots").mkdir()
    (tmp_path / "shots/p3.JPG").touch()
    assert stated(guessed_from(table(tmp_path, columns))) == {
        "images": tmp_path / "shots",
        "id": "编号",
        "title": "品名",
        "taxonomy": ("大类", "小类"),
        "attributes": ("颜色",),
        "photo": "图",
        "price": "价格",
    }


def test_the_id_is_the_column_that_photos_beside_the_table_are_named_after(tmp_path):
    for name in ("logos/logo.png", "pics/A-3.png"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).touch()
    columns = {"id": str, "code": lambda row: f"A-{row}", "Category": lambda row: " > ".join(KINDS[row % 4])}
    guessed = guessed_from(table(tmp_path, columns))
    assert stated(guessed) == {"images": tmp_path / "pics", "id": "code", "taxonomy": ("Category",)}


def init(file, *words):
    return CliRunner().invoke(main, ["catalog", "init", str(file), *map(str, words)])


def offered_by(printed):
    return list(read_catalog(CatalogOptions(**parse_yaml(printed, str, Path())["data"]["catalog"])))


def products_of(tmp_path, text, *words, name="c.csv"):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    result = init(tmp_path / name, *words)
    assert result.exit_code == 0, result.stderr or result.exception
    return offered_by(result.stdout)


def test_unknown_columns_are_comments_that_work_whatever_the_headers_hold(tmp_path):
    folder = tmp_path / "my shop: #1 é"
    folder.mkdir()
    awkward = ["yes", "a: [b], #c", 'it\'s "é"\nrun: x', "010", "*x"]
    columns = {"id": str, "name": "Hat {}".format} | dict.fromkeys(awkward, lambda row: "ab"[row % 2])
    printed = init(file := table(folder, columns)).stdout
    recipe = parse_yaml(printed, str, tmp_path)
    assert recipe == {"extends": "assistant", "data": {"catalog": recipe["data"]["catalog"]}}
    assert CatalogOptions(**recipe["data"]["catalog"]) == guessed_from(file)
    assert offered_by(printed)[0].attributes == {}
    assert list(offered_by(re.sub(r"(?m)^( +)# ", r"\1", printed))[0].attributes) == [
        " ".join(name.split()) for name in awkward
    ]


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        *[(name, "4.{}7") for name in ("Buy price", "Cost (price)", "Dealer price", "EK", "Prix d'achat", "进价")],
        *[(name, "Secret {}") for name in ("Supplier name", "Vendor", "Internal description", "Lieferant", "Bin")],
        *[(name, "Secret") for name in ("Supplier category", "Internal tags", "Lot size", "Customer type", "Zq")],
        ("Margin", "$4.{}7"),
        ("Supplier SKU", "secret-{}"),
        ("Supplier link", "https://secret.example/{}"),
        ("Invoice image", "https://secret.example/{}.jpg"),
        ("Specifications", '{{"cost": "secret"}}'),
    ],
)
def test_a_column_that_is_not_known_to_be_public_reaches_no_shopper(tmp_path, header, cell):
    printed = init(table(tmp_path, {"Product": "Hat no. {}".format, header: cell.format})).stdout
    first = offered_by(printed)[0]
    assert first == Item(first.id, "Hat no. 0")
    assert first.id.startswith("hat-no-0-")
    assert "not yet fetched" not in printed


def test_a_proposed_line_gives_its_column_a_role(tmp_path):
    printed = init(table(tmp_path, {"id": str, "name": "Hat {}".format, "Club price": "{}.50".format})).stdout
    assert offered_by(printed.replace("# price:", "price:"))[1].price == "1.50"


@pytest.mark.parametrize(
    ("header", "rows", "paid"),
    [
        ("Buy price,Sell price", ["4,19.99"], ["19.99"]),
        ("Einkaufspreis,Verkaufspreis", ["4 €,19 €"], ["19 €"]),
        ("actual_price,discount_price", ['"₹1,299",₹499', "₹80,", "₹70,N/A"], ["₹499", "₹80", "₹70"]),
        ("Price,Cost Price,Retail Price,Sale Price", ["20,4,25,0.00", "20,4,25,15"], ["20", "15"]),
        ("initial_price,final_price,currency", ["10,8,USD", "10,,EUR", "0,7,USD"], ["8 USD", "10 EUR", "7 USD"]),
        ("Price,Selling price", ["4,19", "5,"], ["19", ""]),
        ("Price excl. VAT,Price incl. VAT", ["10,12"], ["12"]),
        ("precoNormal,precoPromo", ["20,15", "20,"], ["15", "20"]),
        ("MRP,Price,Discount", ["20,18,10%"], ["18"]),
        ("Price,Discount", ["20,0", "0.00,", "$0,"], ["20", "", ""]),
        ("Price in,Price out", ["4,19"], ["19"]),
        ("Cena (zł)", ["500"], ["500"]),
        ("MSRP,Price (EUR)", ["30,25"], ["25 EUR"]),
        ("Price,Sale price,Sale ends", ["10,6,2001-01-05", "10,6,2999-01-05", "10,6,"], ["10", "6", "6"]),
    ],
)
def test_the_price_is_the_one_that_a_shopper_pays(tmp_path, header, rows, paid):
    lines = [f"id,name,{header}", *(f"{number},Hat {number},{row}" for number, row in enumerate(rows))]
    assert [each.price for each in products_of(tmp_path, "\n".join(lines))] == paid


@pytest.mark.parametrize("names", [("Price A", "Price B"), ("Price 1", "Price 2"), ("Price", "Retail price")])
def test_prices_that_cannot_be_told_apart_are_asked_about(tmp_path, names):
    text = f"id,name,{','.join(names)}\n1,Hat,4,19\n"
    assert products_of(tmp_path, text, f"price={names[1]}")[0].price == "19"
    result = init(tmp_path / "c.csv")
    assert result.exit_code == 2
    assert f"'{names[0]}', '{names[1]}'" in result.stderr


def test_a_file_of_headers_adds_names(tmp_path):
    (tmp_path / "own.yaml").write_text("Name: [Ware]\nprice: [Kostet]\nattribute: [Griff]\n")
    text = "id,Ware,Kostet,Griff\n1,Axt,9,Holz\n"
    assert products_of(tmp_path, text, "--headers", tmp_path / "own.yaml") == [
        Item("1", "Axt", (), {"griff": "holz"}, "", "9")
    ]


@pytest.mark.parametrize(
    ("title", "encoding"),
    [
        *[(title, "cp1252") for title in ("£12", "niño", "Caffè", "Acme™ 10°")],
        ("Красная шапка", "cp1251"),
        ("Żółta czapka męska", "cp1250"),
        ("男士纯棉衬衫", "gb18030"),
        ("赤い帽子", "cp932"),
        *[("共槛窖功 niño", each) for each in ("utf-8", "utf-8-sig", "utf-16")],
        ("Hat", "utf-8"),
    ],
)
def test_the_encoding_is_found_and_written_down(tmp_path, title, encoding):
    assert products_of(tmp_path, f"id,name\n1,{title}\n2,{title}\n".encode(encoding))[0].title == title
    assert guessed_from(tmp_path / "c.csv").encoding == encoding


@pytest.mark.parametrize(
    ("paid", "bought_at"),
    [("MSRP", "Price"), ("RRP", "Price ex VAT"), ("Prix client", "Prix unitaire"), ("Precio mostrador", "Precio")],
)
def test_a_price_that_may_be_the_suppliers_is_asked_about(tmp_path, paid, bought_at):
    result = init(table(tmp_path, {"name": "Hat {}".format, paid: "2{}.99".format, bought_at: lambda row: "7.50"}))
    assert result.exit_code == 2
    assert f"a shopper pays: '{bought_at}', '{paid}'" in result.stderr


def test_dated_discounts_come_off_the_price_as_in_prestashop(tmp_path):
    text = (
        "Product ID;Name *;Categories (x,y,z...);Price tax included;Wholesale price;Discount amount;Discount percent;"
        "Discount from (yyyy-mm-dd);Discount to (yyyy-mm-dd)\n"
        "1;Hat;Hats;20;4;5;;;\n2;Cap;Caps;20;4;;10;2001-01-01;2999-01-01\n"
        "3;Tie;7, 9;20;4;;10;;2001-01-01\n4;Bag;Bags;20;4;0;0;;\n"
    )
    products = products_of(tmp_path, text)
    assert [each.amount for each in products] == [15, 18, 20, 20]
    assert products[1].on(date(2999, 1, 2)).amount == 20
    assert [each.taxonomy for each in products] == [("hats",), ("caps",), (), ("bags",)]
    (tmp_path / "c.csv").write_text(text.replace("included", "excluded"))
    assert "unclear whether 'Discount amount' includes tax" in init(tmp_path / "c.csv").stderr


def test_a_discount_that_may_be_in_the_price_already_is_asked_about(tmp_path):
    text = 'id,name,Price,Rabatt %\n1,Hat,"1.200,50 €",10\n'
    assert products_of(tmp_path, text, "price=Price", "discount_percent=Rabatt %")[0].price == "€1080,45"
    assert "unclear whether 'Rabatt %' is still to be taken off 'Price'" in init(tmp_path / "c.csv").stderr


def test_odoos_record_types_and_references_are_no_categories_and_its_services_need_no_stock(tmp_path):
    text = (
        "Nome,Categoria,Tipo Prodotto,Quantità in possesso\n"
        "Sedia,__export__.product_category_3,Prodotto immagazzinabile,2.0\n"
        "Tavolo,__export__.product_category_3,Prodotto immagazzinabile,'-4.0\n"
        "'+ Montaggio,product.product_category_all,Servizio,0.0\n"
    )
    assert [(each.title, each.taxonomy) for each in products_of(tmp_path, text)] == [("Sedia", ()), ("+ Montaggio", ())]


def test_plain_categories_come_before_scraped_breadcrumbs(tmp_path):
    columns = {
        "name": "Thing {}".format,
        "category_tree": lambda row: json.dumps([{"name": "Home", "url": "/"}, {"name": KINDS[row % 4][1]}]),
        "category": lambda row: KINDS[row % 4][1],
        "root_category": lambda row: KINDS[row % 4][0],
    }
    assert guessed_from(table(tmp_path, columns)).taxonomy == ("root_category", "category")


def test_a_row_of_units_changes_neither_the_ids_nor_the_prices(tmp_path):
    text = "SKU,Name,Price,Sale price\n,,$,$\nA-1,Hat,9,7\nA-2,Cap,8,\n"
    assert [(each.id, each.price) for each in products_of(tmp_path, text)] == [("A-1", "7"), ("A-2", "8")]


def test_a_missing_header_is_refused(tmp_path):
    (tmp_path / "c.csv").write_text("1,Red hat,10\n2,Blue coat,12\n")
    assert "line 1: this is a product, so the header is missing" in init(tmp_path / "c.csv").stderr


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"id": lambda row: row % 20, "name": str}, "line 22: the id '0' is already on line 2"),
        ({"colour": lambda row: "red", "size": lambda row: "m"}, "none of these is recognised as the products' names"),
        ({"ID": str, "Typ": lambda row: "simple", "Sichtbarkeit": lambda row: "visible"}, "translated headers"),
    ],
)
def test_a_table_that_cannot_work_is_refused_at_once(tmp_path, columns, message):
    result = CliRunner().invoke(main, ["catalog", "init", str(table(tmp_path, columns))])
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_an_export_gets_its_format_and_a_folder_to_fetch_into(tmp_path):
    columns = {"Handle": str, "Title": str, "Image Src": lambda row: f"https://shop.example/{row}.jpg"}
    assert stated(guessed_from(table(tmp_path, columns))) == {
        "format": "shopify",
        "images": tmp_path / "c-photos",
    }


def test_a_table_of_only_a_header_is_refused(tmp_path):
    (tmp_path / "c.csv").write_text("id,name\n")
    with pytest.raises(UserError, match="no products"):
        guessed_from(tmp_path / "c.csv")


def test_the_real_fashion_table(real_data):
    assert stated(guessed_from(real_data / "fashion/styles.csv")) == {
        "images": real_data / "fashion/images",
        "title": "productDisplayName",
        "taxonomy": ("masterCategory", "subCategory", "articleType"),
        "attributes": ("baseColour", "gender", "season", "year", "usage"),
    }


def test_the_real_luma_table(real_data):
    assert stated(guessed_from(real_data / "luma/products.csv")) == {
        "images": real_data / "luma",
        "id": "SKU",
        "title": "Name",
        "taxonomy": ("Category",),
        "attributes": ("Colour", "Sizes", "Material", "Pattern", "Climate"),
        "photo": "Image",
        "price": "Price",
        "details": "Description",
    }


def test_a_subcategory_that_few_products_have_stays_below_its_category(tmp_path):
    columns = {
        "Name": lambda row: f"Part {row}",
        "subCategory": lambda row: ["Saddles", "Stems"][row % 2] if row < 4 else "",
        "mainCategory": lambda row: ["Cockpit", "Tyres", "Lights", "Pumps", "Bells", "Locks"][row // 4],
    }
    products = list(read_catalog(guessed_from(table(tmp_path, columns))))
    assert [products[1].taxonomy, products[4].taxonomy] == [("cockpit", "stems"), ("tyres",)]


@pytest.mark.parametrize(
    ("paid", "other", "availability"),
    [("preco", "preco_de", "Sob encomenda"), ("VENTA CON IVA", "VENTA SIN IVA", "POR PEDIDO")],
)
def test_latin_american_prices_and_goods_made_to_order_are_understood(tmp_path, paid, other, availability):
    columns = {
        "Nome": lambda row: f"Anel {row}",
        other: lambda row: "109,90" if other == "preco_de" else "76,78",
        paid: lambda row: "92,90",
        "Disponibilidad": lambda row: availability,
    }
    products = list(read_catalog(guessed_from(table(tmp_path, columns))))
    assert [(each.amount, each.in_stock) for each in products] == [(92.9, True)] * 24


@pytest.mark.parametrize("header", ["Especificaciones", "Specifications", "Technische Daten", "Caractéristiques"])
def test_specifications_are_the_details_where_there_is_no_description(tmp_path, header):
    columns = {"Name": "Saw {}".format, header: "Steel blade with {} teeth, folds flat".format}
    assert guessed_from(table(tmp_path, columns)).details == header
    assert guessed_from(table(tmp_path, columns | {"Description": lambda row: "Sharp"})).details == "Description"


@pytest.mark.parametrize("words", [("Con stock", "Sin stock"), ("Com estoque", "Sem estoque")])
def test_with_and_without_stock_are_understood(tmp_path, words):
    file = table(tmp_path, {"Nombre": "Sierra {}".format, "Estado stock": lambda row: words[row % 2]})
    assert [each.title for each in read_catalog(guessed_from(file))] == [f"Sierra {row}" for row in range(0, 24, 2)]
