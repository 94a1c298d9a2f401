import pytest

from mmdialog import Findings, Item, UserError
from mmdialog.data import CatalogOptions, read_catalog

CLEAN = 'id,kind,colour,name\n007,Shirts,Navy Blue,"Café shirt, slim"\nNA,Boots,,Boot\n'
PRODUCTS = [Item("007", "Café shirt, slim", ("shirts",), {"colour": "navy blue"}), Item("NA", "Boot", ("boots",))]


def read(tmp_path, content, findings=None, **options):
    (tmp_path / "c.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    columns = {"title": "name", "taxonomy": ["kind"], "attributes": ["colour"]}
    return list(read_catalog(CatalogOptions(path=tmp_path / "c.csv", **columns | options), findings))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\n,,,\n\n"),
        "Spring range,,,\n\n" + CLEAN,
        CLEAN.replace('"', ""),
        'The 12" range\n' + CLEAN.replace("kind", '"Kind\n"'),
        "id;kind;colour;name\n007;Shirts;Navy Blue;Café shirt, slim\nNA;Boots;;Boot",
        " ID \tKind\tCOLOUR\tName\n007 \t shirts\tnavy  blue \tCafé shirt, slim\nNA\tBOOTS\t\tBoot",
    ],
)
def test_a_table_as_people_save_it_reads_like_the_clean_one(tmp_path, content):
    assert read(tmp_path, content) == PRODUCTS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "007,Hats,Red,Hat", "line 4: the id '007' is already on line 2"),
        (CLEAN + ",Hats,Red,Hat", "line 4: the 'id' cell is empty"),
        (CLEAN + "8,Hats", "line 4: 2 cells stand under 4 headers"),
        (CLEAN.replace("colour", "color"), "line 1: there is no column 'colour'. Did you mean 'color'"),
        ("id,name,kind,colour\n1,Hat, wide,Hats,Red", "line 2: 5 cells stand under 4 headers"),
        (CLEAN + '8,Hats,Red,"Hat\n9,Hats,Red,Hat', "Check its quotes"),
        ("id,kind,colour,name\n", "no products"),
        ("", "empty"),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_line(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, content)


def test_photos_are_found_by_id_and_a_folder_with_none_is_an_error(tmp_path):
    with pytest.raises(UserError, match="no photo here is named after a product"):
        read(tmp_path, CLEAN, images=tmp_path)
    (tmp_path / "007.JPG").touch()
    assert [each.photo for each in read(tmp_path, CLEAN, images=tmp_path)] == [str(tmp_path / "007.JPG"), ""]


def test_all_real_rows_load_with_whole_names(real_data):
    options = CatalogOptions(path=real_data / "fashion/styles.csv", title="productDisplayName")
    titles = {product.id: product.title for product in read_catalog(options)}
    assert len(titles) == 44_446
    assert sum("," in title for title in titles.values()) == 22


@pytest.mark.parametrize("footer", ["Total,,,", "TOTAL:,,,31.5", ",Grand total,,2 items", "Summe (2),,,€ 12"])
def test_a_row_of_totals_is_left_out_and_counted(tmp_path, footer):
    findings = Findings()
    assert read(tmp_path, CLEAN + footer, findings) == PRODUCTS
    assert findings.lines() == ["Rows of totals left out: 1 (such as line 4)"]


def test_a_product_may_be_named_total(tmp_path):
    assert [each.id for each in read(tmp_path, CLEAN + "total,Films,,Recall\n9,,,Total")][2:] == ["total", "9"]


def test_chinese_in_utf8_is_not_taken_for_windows_1252(tmp_path):
    name = "共槛窖功" * 4
    assert read(tmp_path, f"id,kind,colour,name\n1,Hats,Red,{name}")[0].title == name


def test_a_header_may_hold_a_comma_between_semicolons(tmp_path):
    assert read(tmp_path, "id;kind;colour;name;Price, net\n1;Hats;Red;Hat;9,50", price="price, net")[0].price == "9,50"


def test_paths_tags_details_and_relative_links(tmp_path):
    content = (
        "id,kind,colour,name,tags,about,page\n"
        '1,Toys > Ages >5,Red,Kite,"Wind; Outdoor, wind",<p>Flies&nbsp;<b>hi</b>gh</p><style>p{}</style>Cheap,/kite'
    )
    (kite,) = read(tmp_path, content, tags="tags", details="about", link="page", shop_url="https://shop.example/")
    assert kite.taxonomy == ("toys", "ages >5")
    assert (kite.tags, kite.details, kite.link) == (
        ("wind", "outdoor"),
        "Flies high Cheap",
        "https://shop.example/kite",
    )


def test_photo_urls_are_no_photos_and_their_folder_need_not_exist(tmp_path):
    content, findings = "id,kind,colour,name,image\n1,Hats,Red,Hat,https://shop.example/hat.jpg", Findings()
    assert read(tmp_path, content, findings, photo="image", images=tmp_path / "new")[0].photo == ""
    assert "works from its text" in findings.notes[0]
    with pytest.raises(UserError, match="no such folder"):
        read(tmp_path, content, images=tmp_path / "new")
