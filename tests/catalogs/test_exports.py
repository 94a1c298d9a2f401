import codecs
import csv
import dataclasses
import io
from datetime import date
from pathlib import Path
from xml.sax.saxutils import escape

import pytest

from mmdialog import Findings, Item, Sale, UserError, Variant
from mmdialog.core.plugin_loading import load_registry
from mmdialog.data import CatalogOptions, PhotoFinder, format_of, read_catalog
from mmdialog_plugins.catalogs.woocommerce import layout

OLDER = "Handle,Title,Body (HTML),Vendor,Product Category,Type,Tags,Published,Status,Option1 Name,Option1 Value,Variant Price,Image Src"  # noqa: E501
NEWER = "URL handle,Title,Description,Vendor,Product category,Type,Tags,Published on online store,Status,Option1 name,Option1 value,Price,Product image URL"  # noqa: E501
SHOPIFY = """,Fabric (product.metafields.shopify.fabric),Margin (product.metafields.custom.margin)
tee,Tee,<p>Soft</p><p>&amp; light</p>,Acme,Apparel > Shirts,Shirt,"Summer, Sale",TRUE,active,Color,Red,100.00,,cotton; silk,4
mug,Mug,,,Uncategorized,Mugs,,true,Active,Title,Default Title,5,https://shop.example/mug.jpg,,
tee,,,,,,,,,,Navy Blue,99.50,,,
off,Off,,,,,,FALSE,active,,,1,https://shop.example/off.jpg,,
draft,Draft,,,,,,TRUE,draft,,,1,,,
quiet,Quiet,,,,,,TRUE,unlisted,,,1,,,
lost,,,,,,,,,,Red,1,,,
"""  # noqa: E501
WOOCOMMERCE = r"""ID,Type,SKU,Name,Published,Visibility in catalog,Description,Date sale price ends,Sale price,Regular price,Categories,Parent,Grouped products,Attribute 1 name,Attribute 1 value(s)
11,variation,,Tee - Red,1,visible,,,"9,50","12,00",,tee,,Color,Red
12,variation,,Tee - Pink,0,visible,,,,1,,tee,,Color,Pink
1,variable,tee,Tee &amp; bag,1,visible,Soft\nlight,,,,"Sale, Clothing > Tops\, shirts",,,Color,"Blue, Pink, Red"
13,variation,,Tee - Blue,1,visible,,,,"10,00",,id:1,,Color,Blue
2,"simple, virtual",oil,Oil,1,search,,2001-01-01 23:59:59,1,8,Uncategorized,,,Size,"0\,5 l"
3,simple,,Hidden,1,hidden,,,,1,,,,,
4,simple,,Private,0,visible,,,,1,,,,,
5,variable,,Draft,'-1,visible,,,,,,,,,
6,simple,,Pending,2,visible,,,,1,,,,,
14,variation,,Draft - Red,1,visible,,,,1,,id:5,,Color,Red
15,variation,,Lost - Red,1,visible,,,,1,,id:99,,Color,Red
7,grouped,,Set,1,visible,,,,,,,"tee, oil, id:3",,
"""  # noqa: E501


def read(tmp_path, content, findings=None, **options):
    (tmp_path / "c.csv").write_text(content, encoding="utf-8")
    return list(read_catalog(CatalogOptions(path=tmp_path / "c.csv", **options), findings))


def left_out(findings):
    return {what.split()[0]: tally.count for what, tally in findings.tallies.items()}


@pytest.mark.parametrize("header", [OLDER, NEWER])
def test_shopify_rows_fold_into_the_products_on_offer(tmp_path, header):
    findings = Findings()
    tee, mug = read(tmp_path, header + SHOPIFY, findings, format="shopify", shop_url="https://shop.example/")
    assert tee == Item(
        "tee",
        "Tee",
        ("apparel", "shirts"),
        {"color": "red, navy blue", "brand": "acme", "fabric": "cotton, silk"},
        price="99.50",
        link="https://shop.example/products/tee",
        tags=("summer", "sale"),
        details="Soft & light",
        variants=(Variant("", {"color": "red"}, "100.00"), Variant("", {"color": "navy blue"}, "99.50")),
    )
    assert (mug.taxonomy, mug.attributes, mug.photo) == (("mugs",), {}, "")
    assert left_out(findings) == {"products": 3, "variants": 1}
    assert "not yet fetched: 1." in findings.notes[0]


def test_woocommerce_variations_fold_into_the_products_on_offer(tmp_path):
    findings = Findings()
    tee, oil, group = read(tmp_path, WOOCOMMERCE, findings, format="woocommerce")
    assert tee == Item(
        "1",
        "Tee & bag",
        ("clothing", "tops, shirts"),
        {"color": "blue, red"},
        price="9,50",
        tags=("sale",),
        details="Soft light",
        variants=(
            Variant("11", {"color": "red"}, "9,50", Sale("9,50", "12,00")),
            Variant("13", {"color": "blue"}, "10,00"),
        ),
    )
    assert (oil.id, oil.taxonomy, oil.attributes, oil.price) == ("2", (), {"size": "0,5 l"}, "8")
    assert (group.id, group.price) == ("7", "8")
    assert left_out(findings) == {"products": 4, "variants": 1}


def test_an_export_given_as_a_plain_table_still_hides_its_products(tmp_path):
    findings = Findings()
    products = read(tmp_path, WOOCOMMERCE, findings, title="Name", shop_url="https://shop.example")
    assert [each.id for each in products] == ["1", "2", "7"]
    assert products[0].link == "https://shop.example/?post_type=product&p=1"
    assert "is recognised and read as woocommerce" in findings.notes[0]
    assert "not used: title" in findings.notes[0]


def test_an_export_with_nothing_on_offer_says_why(tmp_path):
    with pytest.raises(UserError, match=r"no products to offer.*\n.*unpublished"):
        read(tmp_path, "Handle,Title,Published\nhat,Hat,false")


def test_an_export_takes_no_column_keys():
    with pytest.raises(ValueError, match="columns of a shopify export are known"):
        CatalogOptions(path="c.csv", format="shopify", title="Title")


def test_the_platforms_own_samples(real_data):
    shopify, woocommerce = (
        {each.id: each for each in read_catalog(CatalogOptions(path=real_data / f"exports/{name}.csv", format=name))}
        for name in ("shopify", "woocommerce")
    )
    assert (len(shopify), len(woocommerce)) == (20, 14)
    assert (shopify["leather-anchor"].price, shopify["leather-anchor"].attributes["color"]) == ("55", "gold, silver")
    assert (woocommerce["742"].price, woocommerce["742"].taxonomy) == ("42", ("clothing", "hoodies"))
    assert "749" not in woocommerce


def as_csv(*rows):
    """A table of dicts, each with only the cells that matter."""
    writer = csv.DictWriter(
        text := io.StringIO(), list({name: None for row in rows for name in row}), lineterminator="\n"
    )
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def ids(products):
    return [each.id for each in products]


def headers_file(tmp_path, text):
    (tmp_path / "headers.yaml").write_text(text, encoding="utf-8")
    return tmp_path / "headers.yaml"


# What all exports share


@pytest.mark.parametrize(
    "content",
    [
        "id,name,handle,published,price\n1,Knife,wood,true,10",
        "id,title,handle,published,price\n1,Knife,wood,true,10",
        "id,typ,nazwa,opublikowany,cena\n1,nóż,Knife,1,10",
        "id,type,name,visibility\n1,simple,Knife,visible",
        "id,title,price,link,image_link\n1,Knife,10,,",
        "id,sku,name,type,status\n1,K,Knife,simple,active",
    ],
)
def test_no_export_claims_a_plain_table(tmp_path, content):
    (tmp_path / "c.csv").write_text(content, encoding="utf-8")
    assert format_of(CatalogOptions(path=tmp_path / "c.csv"), load_registry()).name == "table"


@pytest.mark.parametrize("content", [b"", b"\x81\x00\xff" * 99, b'Handle,"x\n', b"<rss>", b"a,b,c\n1\n" + b'"x"y\n'])
@pytest.mark.parametrize("encoding", [None, "ascii"])
def test_recognition_never_raises(tmp_path, content, encoding):
    (tmp_path / "c.csv").write_bytes(content)
    options = CatalogOptions(path=tmp_path / "c.csv", encoding=encoding, headers=tmp_path / "missing.yaml")
    assert format_of(options, load_registry()).name == "table"


@pytest.mark.parametrize(
    ("written", "shown", "amount"),
    [
        ("52.000000", "$52", 52),
        ("12.500", "$12.50", 12.5),
        ("47.5", "$47.50", 47.5),
        ("12.345", "$12.345", 12.345),
        ("8.264463", "$8.26", 8.26),
        ("1,299", "$1299", 1299),
        ("1,299.00", "$1,299.00", 1299),
        ("9,50", "$9,50", 9.5),
        ("£5.000", "£5", 5),
        ("1.5E+06", "$1500000", 1500000),
        ("NaN", "", None),
        ("on request", "on request", None),
    ],
)
def test_a_machines_price_is_fit_to_show(tmp_path, written, shown, amount):
    [hat] = read(tmp_path, f'Handle,Title,Variant Price\nhat,Hat,"{written}"', currency="$")
    assert (hat.price, hat.amount) == (shown, amount)


def test_a_spreadsheets_error_is_no_price(tmp_path):
    with pytest.raises(UserError, match="line 2: '#DIV/0!' under 'price' is no price"):
        read(tmp_path, "handleId,fieldType,name,price\n1,Product,Hat,#DIV/0!")


def test_a_third_decimal_counts_in_a_sale(tmp_path):
    [hat] = read(tmp_path, "Handle,Title,Variant Price,Variant Compare At Price\nhat,Hat,12.345,13.500", currency="KWD")
    assert (hat.amount, hat.currency, hat.sale) == (12.345, "KWD", Sale("12.345 KWD", "13.50 KWD"))


@pytest.mark.parametrize(
    "content",
    [
        "Handle,Title,Variant Price,Status\nhat,Hat,1,utkast",
        "ID,Name,Visibility in catalog\n1,Hat,utkast",
        "sku,name,attribute_set_code,visibility\n1,Hat,Default,utkast",
        "handleId,fieldType,name,visible\n1,Product,Hat,utkast",
        "id,title,availability,image_link\n1,Hat,utkast,",
    ],
)
def test_a_status_that_is_not_understood_is_refused(tmp_path, content):
    with pytest.raises(UserError, match=r"c\.csv, line 2: 'utkast' under .* not understood"):
        read(tmp_path, content)


def test_the_user_names_headers_and_statuses(tmp_path):
    headers = headers_file(tmp_path, "URL handle: [Adress]\nTitle: Namn\nPrice: [Pris]\ndraft: [utkast]")
    content = "Adress,Namn,Price,Pris,Status\nhat,Hatt,1,5,active\ncap,Keps,1,6,Utkast"
    assert [(each.title, each.price) for each in read(tmp_path, content, headers=headers)] == [("Hatt", "5")]


# Shopify


def test_shopify_sells_what_is_in_stock_untracked_or_on_backorder(tmp_path):
    content = """Handle,Title,Option1 Name,Option1 Value,Variant SKU,Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy,Variant Price,Variant Compare At Price,Cost per item,Image Src
tee,Tee,Size,S,'01,shopify,0,deny,5,,777,
tee,,,M,02,shopify,3,deny,8,10,777,
tee,,,"L, tall",03,shopify,-1,continue,9,0.00,777,
tee,,,,,,,,,,,https://shop.example/back.jpg
card,Card,Title,Default Title,,,0,deny,2,,777,
gone,Gone,Title,Default Title,,shopify,0,deny,2,,777,
"""  # noqa: E501
    tee, card = read(tmp_path, content)
    assert (tee.price, tee.attributes, card.in_stock, card.variants) == ("8", {"size": "m, l / tall"}, True, ())
    assert tee.variants == (
        Variant("01", {"size": "s"}, "5", None, False),
        Variant("02", {"size": "m"}, "8", Sale("8", "10"), True),
        Variant("03", {"size": "l / tall"}, "9", None, True),
    )
    assert "777" not in str(dataclasses.asdict(tee))
    assert ids(read(tmp_path, content, offer_sold_out=True)) == ["tee", "card", "gone"]


# WooCommerce


def woo(**cells):
    row = {"ID": "1", "Type": "simple", "Name": "Hat", "Published": "1", "Regular price": "10"}
    return row | {name.replace("_", " "): cell for name, cell in cells.items()}


def test_woocommerce_sales_start_and_end_on_their_days(tmp_path):
    row = woo(Sale_price="6", Date_sale_price_starts="2090-01-01 00:00:00", Date_sale_price_ends="2090-01-05 23:59:59")
    [hat] = read(tmp_path, as_csv(row))
    assert [hat.price, *(hat.on(date(2090, 1, day)).price for day in (1, 5, 6))] == ["10", "6", "6", "10"]


def test_a_date_that_could_be_two_days_is_settled_by_the_others_or_refused(tmp_path):
    row = woo(Sale_price="6", Date_sale_price_ends="02/03/2090")
    with pytest.raises(UserError, match="line 2: the sale's date '02/03/2090' could be two days"):
        read(tmp_path, as_csv(row))
    assert read(tmp_path, as_csv(row | {"Date sale price starts": "25/01/2020"}))[0].sale.ends == date(2090, 3, 2)
    assert read(tmp_path, as_csv(row | {"Date sale price ends": "02/03/2020"}))[0].price == "10"


def test_woocommerce_has_the_shops_own_decimal_mark(tmp_path):
    with pytest.raises(UserError, match=r"could be 12500 or 12\.500"):
        read(tmp_path, as_csv(woo(Regular_price="12,500")))
    assert read(tmp_path, as_csv(woo(Regular_price="12,500"), woo(ID="2", Regular_price="3,5")))[0].amount == 12.5


def test_woocommerce_stock_and_backorders(tmp_path):
    content = """ID,Name,Visibility in catalogue,In stock?,Stock,Backorders allowed?
1,Unmanaged,visible,1,,0
2,Out,visible,0,,0
3,Backorder,visible,backorder,'-2,notify
4,None left,visible,1,0,0
5,Staff only,hidden,1,,0
"""
    assert ids(read(tmp_path, content)) == ["1", "3"]


def test_woocommerce_keeps_notes_meta_and_invisible_attributes_private(tmp_path):
    parent = woo(Type="variable", Purchase_note="secret") | {"Meta: _cost": "secret", "Cost of goods": "secret"}
    for number, (name, values) in enumerate([("Supplier", "secret"), ("Size", "S, M")], 1):
        parent |= {
            f"Attribute {number} {part}": cell
            for part, cell in [("name", name), ("value(s)", values), ("visible", "0")]
        }
    variation = woo(ID="2", Type="variation", Parent="id:1", Attribute_1_name="Size")
    [hat] = read(tmp_path, as_csv(parent, variation))
    assert hat.attributes == {"size": "s, m"}
    assert "secret" not in str(dataclasses.asdict(hat))


def test_a_woocommerce_row_may_lack_only_attributes(tmp_path):
    header = "ID,Name,Visibility in catalog,Attribute 1 name,Attribute 1 value(s)\n"
    assert [each.attributes for each in read(tmp_path, header + "1,Hat,visible\n2,Cap,visible,Size,M")] == [
        {},
        {"size": "m"},
    ]
    with pytest.raises(UserError, match="line 2"):
        read(tmp_path, header + "1,Hat\n")


@pytest.mark.parametrize(
    "header",
    [
        "ID,Type,Nom,Publié,Visibilité dans le catalogue,En stock\xa0?,Tarif régulier,Nom de l\u2019attribut 2,Valeur(s) de l\u2019attribut 2 ",  # noqa: E501
        "ID,Typ,Name,Veröffentlicht,Sichtbarkeit im Katalog,Vorrätig?,Regulärer Preis,Attribut 2 Name,Attribut 2 Wert(e)",  # noqa: E501
    ],
)
def test_woocommerce_in_other_languages(tmp_path, header):
    rows = """
1,simple,A,1,visible,1,5,Size,M
2,simple,B,0,visible,1,5,,
3,simple,C,1,hidden,1,5,,
4,simple,D,1,visible,0,5,,"""
    assert read(tmp_path, header + rows) == [Item("1", "A", attributes={"size": "m"}, price="5", in_stock=True)]


def in_unknown_language(columns, *rows):
    def word(name):
        unit = " (cm)" if name in ("weight", "length", "width", "height") else ""
        return f"x{codecs.encode(name, 'rot13')}{unit}"

    return as_csv(*({word(name): row.get(name, "") for name in columns} for row in rows))


UNKNOWN = {"id": "1", "type": "simple", "name": "Hat", "published": "1", "visibility in catalog": "visible"}
UNKNOWN |= {"regular price": "10", "sale price": "6", "purchase note": "secret", "categories": "Hats"}
UNKNOWN |= dict(zip(layout.ATTRIBUTE, ["Size", "M", "1", "1"], strict=True))


@pytest.mark.parametrize("dropped", [(), ("gtin, upc, ean, or isbn", "low stock amount")])
def test_a_whole_woocommerce_export_is_read_in_any_language(tmp_path, dropped):
    columns = [name for name in (*layout.ORDER, *layout.ATTRIBUTE) if name not in dropped]
    content = in_unknown_language(columns, UNKNOWN, UNKNOWN | {"id": "2", "published": "0", "stock": "parent"})
    assert read(tmp_path, content) == [Item("1", "Hat", ("hats",), {"size": "m"}, price="6", sale=Sale("6", "10"))]


def test_part_of_a_woocommerce_export_needs_headers_that_are_known(tmp_path):
    with pytest.raises(UserError, match=r"WooCommerce export(.|\n)*--headers"):
        read(tmp_path, in_unknown_language(list(UNKNOWN), UNKNOWN))
    content = "ID,Type,Nom,En ligne,Visibilité dans le catalogue\n1,simple,A,0,visible\n2,simple,B,1,visible"
    with pytest.raises(UserError, match="unknown column 'En ligne'"):
        read(tmp_path, content)
    assert ids(read(tmp_path, content, headers=headers_file(tmp_path, "Published: [En ligne]"))) == ["2"]


# Magento


def magento(sku, **cells):
    row = {"sku": sku, "store_view_code": "", "product_type": "simple", "name": sku, "product_online": "1"}
    return row | {"visibility": "Catalog, Search", "price": "10.000000", "is_in_stock": "1"} | cells


def magento_variant(sku, **cells):
    return magento(sku, visibility="Not Visible Individually", **cells)


def test_magento_variants_fold_into_their_configurable_product(tmp_path):
    findings = Findings()
    parent = magento(
        "T",
        product_type="configurable",
        name="Tee&trade; <3",
        price="0",
        url_key="tee",
        categories="Root/Offers,Root/Men/Tops\\/Tees, long,Root",
        additional_attributes='has_options=1,cost=777,note="777,color=x",material="Wool"|"Silk",manufacturer=Acme, Inc',
        configurable_variations="sku=a,cup_size=S|sku=b,cup_size=M|sku=c,cup_size=L",
    )
    content = as_csv(
        magento_variant("a", special_price="7.500000", special_price_to_date="1/5/90", created_at="1/2/20, 3:34 AM"),
        magento_variant("b", is_in_stock="0"),
        magento_variant("c", product_online="2"),
        parent,
        {"sku": "T", "store_view_code": "de", "name": "Hemd"},
        magento_variant("loose"),
        magento("off", product_online="2"),
        magento("off here"),
        {"sku": "off here", "store_view_code": "default", "product_online": "2"},
        magento("versteckt", visibility="Einzeln nicht sichtbar"),
    )
    assert read(tmp_path, content, findings, shop_url="https://shop.example") == [
        Item(
            "T",
            "Tee™ <3",
            ("men", "tops/tees, long"),
            {"material": "wool, silk", "brand": "acme / inc", "cup size": "s"},
            price="7.50",
            link="https://shop.example/tee.html",
            tags=("offers",),
            in_stock=True,
            variants=(
                Variant("a", {"cup size": "s"}, "7.50", Sale("7.50", "10", None, date(2090, 1, 5)), True),
                Variant("b", {"cup size": "m"}, "10", None, False),
            ),
        )
    ]
    assert left_out(findings) == {"attribute": 1, "products": 4}


def test_a_magento_product_that_is_disabled_in_every_view_is_left_out(tmp_path):
    rows = [magento("a"), magento("b"), {"sku": "a", "store_view_code": "en", "product_online": "2"}]
    assert ids(read(tmp_path, as_csv(*rows))) == ["b"]
    assert ids(read(tmp_path, as_csv(*rows, {"sku": "b", "store_view_code": "de", "name": "B"}))) == ["a", "b"]


def test_magento_variants_are_known_by_their_skus_if_none_are_listed(tmp_path):
    variants = [
        magento_variant(f"K1-{each}", additional_attributes=f"color={each},voltage=9") for each in ("Red", "Tan")
    ]
    content = as_csv(*variants, magento("K1", product_type="configurable"), magento("K", product_type="configurable"))
    assert [each.attributes for each in read(tmp_path, content)] == [{"color": "red, tan"}, {}]
    [mug, _] = read(tmp_path, content, headers=headers_file(tmp_path, "attribute: [voltage]"))
    assert mug.attributes == {"color": "red, tan", "voltage": "9"}


def test_magento_groups_and_bundles_cost_the_least_that_they_can(tmp_path):
    parts = (
        "name=A,required=1,sku=a,price=1,default_qty=2|name=A,required=1,sku=b,price=3|name=B,required=0,sku=b,price=9"
    )
    content = as_csv(
        magento_variant("a", price="4"),
        magento_variant("b", price="9"),
        magento("group", product_type="grouped", price="", associated_skus="b=1.0000,a=1.0000"),
        magento("dynamic", product_type="bundle", bundle_price_type="dynamic", bundle_values=parts),
        magento("fixed", product_type="bundle", bundle_price_type="fixed", bundle_values=parts, special_price="50"),
    )
    assert [each.price for each in read(tmp_path, content)] == ["4", "8", "6"]


def test_magento_photos_are_below_the_media_folder_or_in_the_shop(tmp_path):
    content, findings = as_csv(magento("a", base_image="/a/b/ab.jpg")), Findings()
    assert read(tmp_path, content, findings)[0].photo == ""
    assert left_out(findings) == {"photos": 1}
    photos = PhotoFinder(options := CatalogOptions(path=tmp_path / "c.csv", shop_url="https://shop.example"))
    list(read_catalog(options, photos=photos))
    assert photos.unfetched == {"a": "https://shop.example/media/catalog/product/a/b/ab.jpg"}
    (photo := tmp_path / "copied/a/b/ab.jpg").parent.mkdir(parents=True)
    photo.touch()
    assert Path(read(tmp_path, content, images=tmp_path / "copied")[0].photo) == photo


def test_magento_without_any_visibility_is_refused(tmp_path):
    with pytest.raises(UserError, match="'visibility' column is empty"):
        read(tmp_path, as_csv(magento("a", visibility="")))


def test_magento_1(tmp_path):
    content = """sku,_store,_attribute_set,_type,_category,name,price,cost,material,status,visibility,_super_products_sku,_super_attribute_code,_super_attribute_option,_super_attribute_price_corr
s,,Default,simple,,Tee S,1.0000,777,,1,1,,,,
l,,Default,simple,,Tee L,1.0000,777,,1,1,,,,
tee,,Default,configurable,Sale,Tee,20.0000,777,Wool,1,4,s,size,S,
,,,,Men/Tops,,,,,,,l,size,L,10%
,french,,,,Maillot,,,,,,,,,
off,,Default,simple,,Off,1.0000,777,,2,4,,,,
"""  # noqa: E501
    [tee] = read(tmp_path, content)
    assert (tee.title, tee.taxonomy, tee.attributes) == ("Tee", ("men", "tops"), {"material": "wool", "size": "s, l"})
    assert [each.price for each in tee.variants] == ["20", "22"]


def test_magentos_own_sample(real_data):
    products = list(read_catalog(CatalogOptions(path=real_data / "luma/magento-export.csv")))
    assert (len(products), sum(len(each.variants) for each in products)) == (147, 1847)
    assert all(each.values_of("color") and each.values_of("size") and Path(each.photo).is_file() for each in products)
    assert (products[0].attributes["color"], products[0].amount) == ("black, gray, orange", 52)


# Wix


def test_wix_adds_surcharges_and_takes_off_the_discount(tmp_path):
    content = """handleId,fieldType,name,productImageUrl,collection,price,surcharge,visible,discountMode,discountValue,inventory,cost,productOptionName1,productOptionDescription1
a,Product,Mug,1~mv2.jpg;2~mv2.jpg,Sale;Mugs,20.0,,true,PERCENT,10.0,InStock,777,Color,"rgb(0,0,0):Black;#fff:White;#f00:Red"
a,Variant,,,,,-5.0,true,,,0,777,,"rgb(0,0,0):Black"
a,Variant,,,,,5.0,true,,,3,777,,#fff:White
a,Variant,,,,,,false,,,3,777,,#f00:Red
b,Product,Bowl,,,9.5,,true,AMOUNT,2.0,InStock,,,
c,Product,Hidden,,,1,,false,,,InStock,,,
d,Product,Gone,,,1,,true,,,OutOfStock,,,
"""  # noqa: E501
    mug, bowl = read(tmp_path, content)
    assert (mug.taxonomy, mug.tags, mug.attributes, mug.price) == (("mugs",), ("sale",), {"color": "white"}, "22.50")
    assert [(each.sale, each.in_stock) for each in mug.variants] == [
        (Sale("13.50", "15"), False),
        (Sale("22.50", "25"), True),
    ]
    assert bowl.sale == Sale("7.50", "9.50")
    list(read_catalog(options := CatalogOptions(path=tmp_path / "c.csv"), photos=(photos := PhotoFinder(options))))
    assert photos.unfetched == {"a": "https://static.wixstatic.com/media/1~mv2.jpg"}


def test_wixs_newer_catalog_prices_each_variant(tmp_path):
    content = """handle,fieldType,name,visible,categorySlugs,media,price,strikethroughPrice,inventory,preOrderEnabled,productOptionName1,productOptionChoices1
a,PRODUCT,Mug,TRUE,tea-cups,,,,,,Size,S;L
a,VARIANT,,TRUE,,,8,10,OUT_OF_STOCK,TRUE,Size,S
a,VARIANT,,TRUE,,,12,,IN_STOCK,FALSE,Size,L
a,MEDIA,,,,1.jpg,,,,,,
"""  # noqa: E501
    [mug] = read(tmp_path, content)
    assert mug.taxonomy == ("tea cups",)
    assert mug.variants == (
        Variant("", {"size": "s"}, "8", Sale("8", "10"), True),
        Variant("", {"size": "l"}, "12", None, True),
    )


# Etsy

ETSY = [
    'Mug &amp; lid,Glazed,9.5,EUR,2,"hand_made,mug",Clay,https://i.etsystatic.com/1.jpg,,Custom Property,Size,"S,L",',
    "Bowl,,5,EUR,1,,,https://i.etsystatic.com/2.jpg,,,,,",
    "Bowl,,5,EUR,1,,,https://i.etsystatic.com/3.jpg,,,,,",
    "Jug,,5,EUR,0,,,,,,,,J1",
]


@pytest.mark.parametrize(
    "header",
    [
        "TITLE,DESCRIPTION,PRICE,CURRENCY_CODE,QUANTITY,TAGS,MATERIALS,IMAGE1,IMAGE2,VARIATION 1 TYPE,VARIATION 1 NAME,VARIATION 1 VALUES,SKU",  # noqa: E501
        "TITRE,DESCRIPTION,PRIX,CODE_DEVISE,QUANTITÉ,TAGS,MATÉRIAUX,IMAGE 1,IMAGE 2,TYPE VARIATION 1,NOM VARIATION 1,VALEURS VARIATION 1,RÉFÉRENCE",  # noqa: E501
        "A,B,C,D,E,F,G,H1,H2,I 1,J 1,K 1,L",
    ],
)
def test_etsy_in_any_language(tmp_path, header):
    products = read(tmp_path, "\n".join([header, *ETSY]), currency="$", offer_sold_out=True)
    assert products[0] == Item(
        "mug-lid",
        "Mug & lid",
        attributes={"size": "s, l", "material": "clay"},
        price="9.50 EUR",
        tags=("hand made", "mug"),
        details="Glazed",
        in_stock=True,
    )
    assert (len(set(ids(products))), products[3].id, products[3].in_stock) == (4, "J1", False)
    assert read(tmp_path, "\n".join([header, *ETSY[::-1]]), offer_sold_out=True) == products[::-1]


# Merchant feeds

TEE = {"item_group_id": "T", "link": "https://shop.example/t", "product_type": "Men > Tees, long", "brand": "Acme"}
TEE |= {"custom_label_0": "777", "cost_of_goods_sold": "777 USD", "price": "10.00 USD", "availability": "in_stock"}
SALE = {"sale_price": "6.00 USD", "sale_price_effective_date": "2090-01-01T13:00-0800/2090-01-05T15:30-0800"}
FEED = [
    {"id": "1", "title": "Tee - Red", "color": "Red"} | TEE | {"availability": "out of stock"},
    {"id": "2", "title": "Tee - Tan", "color": "Tan"} | TEE | SALE,
    {"id": "3", "title": "Gone", "price": "1.00 USD", "availability": "out_of_stock"},
]


def as_xml(root, item):
    def element(name, cell):
        if (name, item) == ("link", "entry"):
            return f'<link href="{cell}"/>'
        return f"<{name}>{cell}</{name}>" if name in ("title", "link") else f"<ns:{name}>{escape(cell)}</ns:{name}>"

    shipping = "<ns:shipping><ns:price>777 USD</ns:price></ns:shipping>"
    items = "".join(f"<{item}>{shipping}{''.join(map(element, row, row.values()))}</{item}>" for row in FEED)
    return f'\n<?xml version="1.0"?><{root} xmlns:ns="http://base.google.com/ns/1.0">{items}</{root.split()[0]}>'


@pytest.mark.parametrize(
    "content",
    [
        as_xml("rss", "item"),
        as_xml('feed xmlns="http://www.w3.org/2005/Atom"', "entry"),
        as_csv(*FEED),
        "\n".join("\t".join(cells) for cells in csv.reader(as_csv(*FEED).splitlines())).replace(
            "item_group_id", "item group id"
        ),
    ],
    ids=["rss", "atom", "csv", "tsv"],
)
def test_a_feeds_items_fold_into_their_group(tmp_path, content):
    sale = Sale("6.00 USD", "10.00 USD", date(2090, 1, 1), date(2090, 1, 5))
    assert read(tmp_path, content) == [
        Item(
            "T",
            "Tee",
            ("men", "tees, long"),
            {"color": "tan", "brand": "acme"},
            price="10.00 USD",
            link="https://shop.example/t",
            in_stock=True,
            variants=(
                Variant("1", {"color": "red"}, "10.00 USD", None, False),
                Variant("2", {"color": "tan"}, "10.00 USD", sale, True),
            ),
        )
    ]


def test_a_feeds_variants_may_differ_only_in_their_titles(tmp_path):
    [tea] = read(tmp_path, "id,title,price,item_group_id\n1,Mint Tea,3 EUR,T\n2,Lemon Tea,4 EUR,T\n2,Lemon Tea,4 EUR,T")
    assert (tea.title, tea.attributes) == ("Tea", {"variant": "mint, lemon"})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("Gone", "A & B"), "not valid XML.*line 1"),
        (("?>", '?><!DOCTYPE rss [<!ENTITY a "b">]>'), "may not declare entities"),
        (("<ns:id>3", "<ns:id>2"), "item 3: the id '2' is already on item 2"),
    ],
)
def test_a_faulty_feed_is_refused(tmp_path, change, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, as_xml("rss", "item").replace(*change))


def test_shopifys_metafield_handles_read_as_words(tmp_path):
    header = "Color (product.metafields.shopify.color-pattern),Size (product.metafields.shopify.size)"
    (tee,) = read(tmp_path, f"Handle,Title,Variant Price,{header}\ntee,Tee,5,navy-blue-2; red,6-12-months; us-8\n")
    assert tee.attributes == {"color": "navy blue, red", "size": "6-12 months, us 8"}


SQUARE = """Token,Item Name,Variation Name,Categories,Square Online Item Visibility,Price,Online Sale Price,Archived,Option Name 1,Option Value 1,Default Unit Cost,Enabled Pier,Current Quantity Pier,Current Quantity Mall
T1,Latte,Small,"New, Drinks (ABCDEFGHIJKLMNOPQRSTUVWX) > Hot",visible,3.00,,N,Size,Small,1,Y,0,(2)
T2,Latte,Large,"New, Drinks (ABCDEFGHIJKLMNOPQRSTUVWX) > Hot",visible,5.00,4.00,N,Size,Large,1,Y,0,3
T3,Cake,Regular,,visible,variable,,N,,,1,Y,,
T4,Old,Regular,,visible,1,,Y,,,1,Y,,
T5,Staff meal,Regular,,hidden,1,,N,,,1,Y,,
T6,Till only,Regular,,unavailable,1,,N,,,1,Y,,
T7,Nowhere,Regular,,visible,1,,N,,,1,N,,
"""  # noqa: E501


def test_square_variations_fold_into_their_item(tmp_path):
    latte, cake = read(tmp_path, SQUARE, findings := Findings())
    assert (latte.id, latte.taxonomy, latte.attributes) == ("T1", ("drinks", "hot"), {"size": "large"})
    assert [(each.price, each.in_stock) for each in latte.variants] == [("3.00", False), ("4.00", True)]
    assert (latte.amount, cake, left_out(findings)) == (4, Item("T3", "Cake"), {"products": 4})


def test_a_square_seller_without_a_site_offers_what_the_till_sells(tmp_path):
    products = read(tmp_path, SQUARE.replace(",visible,", ",unavailable,"))
    assert [each.title for each in products] == ["Latte", "Cake", "Till only"]


def test_squarespace_variants_follow_their_product_and_an_ended_sale_is_none(tmp_path):
    content = """Product ID [Non Editable],Product Page,Product URL,Title,Option Name 1,Option Value 1,Price,Sale Price,On Sale,Stock,Categories,Visible
a1,shop,soap,Soap,Size,Small,8,2,No,Unlimited,"/gifts, /bath/bar-soap",Yes
,,,,Size,Large,12,9,Yes,3,,
,,,,Size,Tiny,1,0,No,0,,
a2,shop,next,Next season,Size,Small,8,0,No,4,,No
,,,,Size,Large,12,0,No,3,,
"""  # noqa: E501
    (soap,) = read(tmp_path, content, shop_url="https://s.example")
    assert (soap.price, soap.attributes, soap.taxonomy) == ("8", {"size": "small, large"}, ("bath", "bar soap"))
    assert ([each.price for each in soap.variants], soap.link) == (["8", "9", "1"], "https://s.example/shop/p/soap")
    header, _, *below = content.splitlines()
    with pytest.raises(UserError, match="line 2: this row belongs to a product, but none stands above it"):
        read(tmp_path, "\n".join([header, *below]))


def test_bigcommerce_variants_and_photos_fold_into_their_product(tmp_path):
    content = """Item,ID,Name,Options,Inventory Tracking,Current Stock,Price,Cost Price,Sale Price,Categories,Is Visible,Internal Image URL (Export),Image is Thumbnail
Product,7,Tote,,variant,0,20.00,4,0.00,23;18,TRUE,,
Variant,1,,Type=Rectangle|Name=Size|Value=SType=Swatch|Name=Color|Value=Red[#f00],,0,,4,,,,,
Variant,2,,Type=Rectangle|Name=Size|Value=LType=Swatch|Name=Color|Value=Red[#f00],,2,25.00,4,22.00,,,,
Image,8,,,,,,,,,,https://s.example/back.jpg,FALSE
Image,9,,,,,,,,,,https://s.example/front.jpg,TRUE
Product,8,Pouch,,none,0,,4,0.00,,TRUE,,
Product,9,Next season,,none,0,9.00,4,0.00,,FALSE,,
"""  # noqa: E501
    tote, pouch = read(tmp_path, content)
    assert (tote.price, tote.taxonomy, tote.attributes) == ("22", (), {"size": "l", "color": "red"})
    assert (tote.variants[0].price, pouch) == ("20", Item("8", "Pouch", in_stock=True))
    photos = PhotoFinder(options := CatalogOptions(path=tmp_path / "c.csv"))
    list(read_catalog(options, photos=photos))
    assert photos.unfetched == {"7": "https://s.example/front.jpg"}


def test_the_rules_of_an_older_bigcommerce_export_price_and_withdraw_variants(tmp_path):
    content = """Item Type,Product ID,Product Name,Product Code/SKU,Price,Allow Purchases?,Track Inventory,Current Stock Level,Category
Product,5,Tote,T,20,Y,none,0,Gifts;Bags/Canvas
  SKU,1,"[RB]Size=S,[CS]Colour=Black:#000000",T-S,,,,0,
  SKU,2,"[RB]Size=M,[CS]Colour=Black:#000000",T-M,,,,0,
  SKU,3,"[RB]Size=L,[CS]Colour=Black:#000000",T-L,,,,0,
  SKU,4,"[RB]Size=L,[CS]Colour=Red:#ff0000",T-R,,,,0,
  Rule,1,,T-S,[FIXED]15,Y,,,
  Rule,2,"[RB]Size=M,[RB]Size=L",,[ADD]10%,Y,,,
  Rule,3,[RB]Size=L,,[REMOVE]1,Y,,,
  Rule,4,[CS]Colour=Red:#ff0000,,,N,,,
Product,6,Pouch,P,9,Y,by product,0,Bags
"""  # noqa: E501
    (tote,) = read(tmp_path, content)
    assert {each.id: each.price for each in tote.variants} == {"T-S": "15", "T-M": "22", "T-L": "21"}
    assert (tote.taxonomy, tote.attributes) == (("bags", "canvas"), {"size": "s, m, l", "colour": "black"})


@pytest.mark.parametrize(
    "words", ["Call for price", "auf Anfrage", "по запросу", "TBD", "Call 0800 123 456", "Call toll free"]
)
@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("id,name,price,sale\n1,A,{0},\n2,B,10,{0}\n", {"title": "name", "price": "price", "sale_price": "sale"}),
        ("ID,Type,Name,Published,Regular price,Sale price\n1,simple,A,1,{0},\n2,simple,B,1,10,{0}\n", {}),
        ("Handle,Title,Variant Price,Variant Compare At Price\na,A,{0},9\nb,B,10,{0}\n", {}),
        ("handleId,fieldType,name,price,surcharge\na,Product,A,{0},\nb,Product,B,10,{0}\n", {}),
    ],
)
def test_words_in_place_of_a_price_are_no_amount_currency_or_sale(tmp_path, content, columns, words):
    products = read(tmp_path, content.format(words), **columns)
    assert [(each.amount, each.currency, each.sale) for each in products] == [(None, "", None), (10, "", None)]


def test_a_price_of_zero_in_an_export_is_no_price(tmp_path):
    (room,) = read(tmp_path, "handleId,fieldType,name,price\nr,Product,Room,0.0\n", currency="$")
    assert (room.price, room.amount) == ("", None)
    (rug,) = read(tmp_path, OLDER + "\nrug,Rug,,,,,,true,active,Size,Custom,0.00,\nrug,,,,,,,,,,Small,0.50,\n")
    assert (rug.amount, [each.price for each in rug.variants]) == (0.5, ["", "0.50"])


def test_a_wix_export_is_read_without_its_first_two_columns(tmp_path):
    header = "name,productImageUrl,collection,sku,ribbon,price,visible,discountMode,discountValue,cost\n"
    rows = (
        "Atlas,,Books,A1,,20.0,true,PERCENT,25.0,3\nMap,,,,,5.0,true,PERCENT,0.0,1\nOld,,,,,5.0,false,PERCENT,0.0,1\n"
    )
    atlas, chart = read(tmp_path, header + rows)
    assert (atlas.id, atlas.amount, atlas.taxonomy, atlas.attributes) == ("A1", 15, ("books",), {})
    assert (chart.id, chart.price) == ("Map", "5")
    with pytest.raises(UserError, match="line 2: the 'name' cell is empty"):
        read(tmp_path, header + rows.removeprefix("Atlas"))


def test_a_feed_gives_its_structured_texts_and_variant_options(tmp_path):
    source = "<g:digital_source_type>trained_algorithmic_media</g:digital_source_type>"
    items = "".join(
        f"<item><g:id>t{grams}</g:id><g:item_group_id>t</g:item_group_id><g:price>{grams} EUR</g:price>"
        f"<g:structured_title>{source}<g:content>Tea</g:content></g:structured_title>"
        f"<g:structured_description>{source}<g:content>Note: smoky</g:content></g:structured_description>"
        "<g:variant_option><g:name>Leaf</g:name><g:value>Whole</g:value></g:variant_option>"
        f"<g:variant_option><g:name>Tin</g:name><g:value>{grams} g</g:value></g:variant_option></item>"
        for grams in (50, 90)
    )
    (tea,) = read(tmp_path, f'<rss xmlns:g="http://base.google.com/ns/1.0"><channel>{items}</channel></rss>')
    assert (tea.title, tea.details, tea.attributes) == ("Tea", "Note: smoky", {"leaf": "whole", "tin": "50 g, 90 g"})
    assert tea.variants[1].options == {"leaf": "whole", "tin": "90 g"}
    header = "id,title,price,item_group_id,structured_description\n"
    assert read(tmp_path, header + 't,Tea,5 EUR,,"trained_algorithmic_media:""Smoky"""\n')[0].details == "Smoky"
