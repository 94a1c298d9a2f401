import pytest

from mmdialog import Findings, Item, UserError
from mmdialog.data import CatalogOptions, read_catalog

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
    (tmp_path / "c.csv").write_text(content)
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
    )
    assert (mug.taxonomy, mug.attributes, mug.photo) == (("mugs",), {}, "")
    assert left_out(findings) == {"products": 3, "variants": 1}
    assert "not yet fetched: 1." in findings.notes[0]


def test_woocommerce_variations_fold_into_the_products_on_offer(tmp_path):
    findings = Findings()
    assert read(tmp_path, WOOCOMMERCE, findings, format="woocommerce") == [
        Item(
            "1",
            "Tee & bag",
            ("clothing", "tops, shirts"),
            {"color": "blue, red"},
            "",
            "9,50",
            "",
            ("sale",),
            "Soft light",
        ),
        Item("2", "Oil", attributes={"size": "0,5 l"}, price="8"),
        Item("7", "Set", price="8"),
    ]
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
