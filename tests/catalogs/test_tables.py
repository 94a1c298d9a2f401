import csv
import io
import json
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from mmdialog import Findings, Item, UserError, load_registry
from mmdialog.data import CatalogOptions, read_catalog
from mmdialog_plugins.catalogs import workbooks
from mmdialog_plugins.catalogs.init import guess

seeded = settings(max_examples=40, derandomize=True, deadline=None, database=None)


def read(file, findings=None, **options):
    return list(read_catalog(CatalogOptions(path=file, title="name", **options), findings))


def workbook(file, rows, **formats):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for cell, style in formats.items():
        book.active[cell].number_format = style
    book.save(file)
    return file


def rewrite_sheet(file, change):
    with zipfile.ZipFile(file) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, change(content) if name.endswith("sheet1.xml") else content)


def test_a_workbooks_numbers_read_as_they_are_shown(tmp_path):
    rows = [["id", "name", "price"], [7, "Hat", 19.9], [15970.0, "Cap", 20], [12, "Bag", 5.5], [3, 1984]]
    formats = {"A2": "00000", "A3": "0.00", "A4": '"B-"000', "C2": "0.00", "C3": '"$"#,##0.00', "C4": "0.00 [$€-407]"}
    products = read(workbook(tmp_path / "c.xlsx", rows, **formats), price="price")
    assert [(each.id, each.title, each.price) for each in products] == [
        ("00007", "Hat", "19.90"),
        ("15970", "Cap", "$20.00"),
        ("B-012", "Bag", "5.50 €"),
        ("3", "1984", ""),
    ]


@pytest.mark.parametrize(
    ("value", "style", "price", "amount"),
    [
        (23.7881, '"$"#,##0.00', "$23.79", 23.79),
        (1299.005, "[$£-809]#,##0.00;[Red]-#,##0.00", "£1,299.01", 1299.01),
        (49.5, '_-* #,##0\\ "kr"_-', "50 kr", 50),
        (12.345, "0.000", "12.345", 12.345),
        (2.5, "0.##", "2.5", 2.5),
        (10 / 3, "General", "3.33", 3.33),
    ],
)
def test_a_price_is_rounded_and_signed_as_its_format_says(tmp_path, value, style, price, amount):
    (hat,) = read(workbook(tmp_path / "c.xlsx", [["id", "name", "price"], [1, "Hat", value]], C2=style), price="price")
    assert (hat.price, hat.amount) == (price, amount)


def test_what_a_workbook_hides_is_left_out_and_counted(tmp_path):
    book, findings = Workbook(), Findings()
    for row in [["id", "name", "price"], [1, "Hat", 4], [2, "Old coat", 5]]:
        book.active.append(row)
    book.active.row_dimensions[3].hidden = book.active.column_dimensions["C"].hidden = True
    book.create_sheet("More").append(["id", "name"])
    book.save(tmp_path / "c.xlsx")
    guessed = guess({"path": tmp_path / "c.xlsx"}, load_registry()).catalog
    assert list(read_catalog(guessed, findings)) == [Item("1", "Hat")]
    assert sorted(findings.lines()) == [
        "Hidden columns left out: 1 (such as price)",
        "Hidden rows left out: 1 (such as row 3)",
        "Other sheets left out: 1 (such as More)",
    ]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "wrap",
    [
        lambda products: {"total": 2, "name": "Shop", "products": products},
        lambda products: {"errors": [], "filters": [{"a": 1}], "data": {"items": products}},
        lambda products: {each["id"]: {"name": each["name"]} for each in products},
    ],
)
def test_products_wrapped_in_an_object_are_read(tmp_path, wrap, indent):
    (tmp_path / "c.json").write_text(
        json.dumps(wrap([{"id": 1, "name": "Hat"}, {"id": 2, "name": "Cap"}]), indent=indent)
    )
    assert read(tmp_path / "c.json") == [Item("1", "Hat"), Item("2", "Cap")]


def test_a_products_own_list_is_not_taken_for_the_products(tmp_path):
    (tmp_path / "c.json").write_text(json.dumps({"id": 1, "name": "Hat", "reviews": [{"id": 7, "name": "Ann"}]}))
    assert read(tmp_path / "c.json") == [Item("1", "Hat")]


def test_the_visible_sheet_with_the_columns_is_read(tmp_path):
    book = Workbook()
    book.active.append(["How", "to", "use", "this"])
    for title, rows in {
        "old": [["id", "name"], [9, "Old"]],
        "new": [["Range"], [], ["ID", "Name"], [1, "Hat"]],
    }.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book["old"].sheet_state = "hidden"
    book.save(tmp_path / "c.xlsx")
    assert read(tmp_path / "c.xlsx") == [Item("1", "Hat")]


def test_a_sheet_that_understates_its_size_is_read_whole(tmp_path):
    file = workbook(tmp_path / "c.xlsx", [["id", "name"], [1, "Hat"], [1, "Cap"]])
    rewrite_sheet(file, lambda xml: xml.replace(b"A1:B3", b"A1:A1"))
    with pytest.raises(UserError, match="row 3: the id '1' is already on row 2"):
        read(file)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda xml: xml + b" " * 6_000_000, "may unpack to"),
        (lambda xml: xml.replace(b'<row r="2"', b'<row r="2000000000"'), "may unpack to"),
        (lambda xml: xml[:-60], "no readable workbook"),
    ],
)
def test_a_swollen_or_damaged_workbook_is_refused(tmp_path, monkeypatch, change, message):
    monkeypatch.setattr(workbooks, "MAX_ROWS", 1000)
    file = workbook(tmp_path / "c.xlsx", [["id", "name"], [1, "Hat"]])
    rewrite_sheet(file, change)
    with pytest.raises(UserError, match=message):
        read(file)


def test_json_values_become_text(tmp_path):
    records = [{"ID": 15970.0, "name": None}, {"id": "007", "Name": "Hat", "specs": {"size": [4, 5.5]}}]
    expected = [Item("15970"), Item("007", "Hat", attributes={"specs.size": "4, 5.5"})]
    for name, text in {"c.jsonl": "\n\n".join(map(json.dumps, records)), "c.json": json.dumps(records)}.items():
        (tmp_path / name).write_text(text)
        assert read(tmp_path / name, attributes=["specs.size"]) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"id": 1, "name": "a"}\n\n{"id": "1"}', "line 3: the id '1' is already on line 1"),
        ('[{"id": 1, "name": "a"}, {"name": "b"}]', "entry 2: the 'id' cell is empty"),
        ('{"id": 1, "name": "a", "Name": "b"}', "line 1: two keys are named 'Name'"),
        ('{"id": 1, "name": "a"}\n7', "line 2: a product is a JSON object"),
    ],
)
def test_ambiguous_json_is_refused_with_its_place(tmp_path, text, message):
    (tmp_path / "c.jsonl").write_text(text)
    with pytest.raises(UserError, match=message):
        read(tmp_path / "c.jsonl")


@seeded
@given(
    titles=st.dictionaries(
        st.text("0123456789", min_size=1, max_size=5),
        st.text("ab ,;|\t\n\"'é€鞋ह", max_size=12),
        min_size=1,
        max_size=4,
    ),
    separator=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    ending=st.sampled_from(["\n", "\r\n"]),
    above=st.sampled_from([[], [["Names and ids, 2024"], []]]),
)
def test_every_format_gives_the_same_products(tmp_path_factory, titles, separator, encoding, ending, above):
    folder, rows, text = tmp_path_factory.mktemp("table"), [*above, ["Id ", "NAME"], *titles.items()], io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=ending).writerows(rows)
    (folder / "c.csv").write_bytes(text.getvalue().encode(encoding))
    records = [json.dumps({"id": key, "name": title}, ensure_ascii=False) for key, title in titles.items()]
    (folder / "c.jsonl").write_bytes(ending.join(records).encode(encoding))
    workbook(folder / "c.xlsx", rows)
    for file in folder.iterdir():
        assert read(file) == [Item(key, " ".join(title.split())) for key, title in titles.items()]


@settings(seeded, max_examples=150)
@given(
    start=st.sampled_from(
        [b"", b"id,name\n", b"id,name\n1,<", b'{"id": ', b"PK\x03\x04", b"\xff\xfe", b"\xef\xbb\xbf"]
    ),
    rest=st.binary(max_size=30) | st.text('1a,"\n\r\0<![]{}&#', max_size=30).map(str.encode),
    name=st.sampled_from(["c.csv", "c.jsonl"]),
)
def test_any_bytes_give_products_or_a_plain_error(tmp_path_factory, start, rest, name):
    file = tmp_path_factory.getbasetemp() / name
    file.write_bytes(start + rest)
    try:
        outcome = all(product.id for product in read(file, details="name"))
    except UserError as error:
        outcome = str(error).startswith(str(file))
    assert outcome


@pytest.mark.parametrize("header", ["Attribute 1", "Specifications"])
def test_a_named_column_of_plain_values_is_read_whatever_its_header(tmp_path, header):
    file = tmp_path / "products.csv"
    file.write_text(f'id,name,{header}\n1,Hat,wool\n2,TV,16:9\n3,Bag,"[""jute"", ""silk""]"\n', encoding="utf-8")
    assert [each.attributes[header.lower()] for each in read(file, attributes=[header])] == [
        "wool",
        "16:9",
        "jute, silk",
    ]


@pytest.mark.parametrize("pairs", ['"{""Cost"": 4}"', "cost=4", "Cost: 4", "<td>Cost</td><td>4</td>"])
def test_a_column_of_pairs_shows_no_cell_that_cannot_be_parsed(tmp_path, pairs):
    file = tmp_path / "products.csv"
    file.write_text(f"id,name,Specifications\n1,Hat,{pairs}\n2,Cap,Cost 4\n", encoding="utf-8")
    assert [each.attributes for each in read(file, attributes=["Specifications"])] == [{}, {}]
