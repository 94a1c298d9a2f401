import csv

import pytest
from click.testing import CliRunner

from mmdialog import UserError, load_registry
from mmdialog.cli import main
from mmdialog.core.recipe_yaml import parse_yaml
from mmdialog.data import CatalogOptions
from mmdialog_plugins.catalogs.init import guess_catalog

KINDS = [("Tools", "Saws"), ("Tools", "Drills"), ("Garden", "Hoses"), ("Garden", "Rakes")]


def guessed_from(file):
    return guess_catalog(file, None, load_registry())


def table(tmp_path, columns, above=()):
    """24 products, from a function of the row's number for each column."""
    with (tmp_path / "c.csv").open("w", newline="", encoding="utf-8") as file:
        rows = ([cell(row) for cell in columns.values()] for row in range(24))
        csv.writer(file).writerows([*above, columns, *rows])
    return tmp_path / "c.csv"


def stated(options):
    return options.model_dump(exclude_defaults=True, exclude={"path"})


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


def test_columns_with_unknown_headers_are_mapped_by_their_contents(tmp_path):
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
    columns = {"id": str, "code": lambda row: f"A-{row}", "where": lambda row: " > ".join(KINDS[row % 4])}
    guessed = guessed_from(table(tmp_path, columns))
    assert stated(guessed) == {"images": tmp_path / "pics", "id": "code", "taxonomy": ("where",)}


def test_the_printed_recipe_says_what_was_guessed_whatever_the_headers_hold(tmp_path):
    folder = tmp_path / "my shop: #1 é"
    folder.mkdir()
    awkward = ["yes", "a: [b], #c", 'it\'s "é"\nrun: x', "010", "*x"]
    columns = {"id": str, "status\ntrain: 1": lambda row: "draft"} | dict.fromkeys(awkward, lambda row: "ab"[row % 2])
    file = table(folder, columns)
    printed = CliRunner().invoke(main, ["catalog", "init", str(file)]).stdout
    recipe = parse_yaml(printed, str, tmp_path)
    assert (list(recipe), recipe["extends"], recipe["data"]["type"]) == (
        ["extends", "model", "data"],
        "umd-plus",
        "shop",
    )
    assert CatalogOptions(**recipe["data"]["catalog"]) == guessed_from(file)
    assert len(recipe["data"]["catalog"]["attributes"]) == len(awkward)
    assert "Every row is offered" in printed


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"id": lambda row: row % 20, "name": str}, "line 22: the id '0' is already on line 2"),
        ({"colour": lambda row: "red", "size": lambda row: "m"}, "no column tells the products apart"),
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
        "attributes": ("baseColour", "gender", "season", "usage"),
    }
