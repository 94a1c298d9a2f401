import json

import pytest

from mmdialog import Sale, UserError, load_registry
from mmdialog.data import read_catalog
from mmdialog_plugins.catalogs.init import guess


def read(tmp_path, *products, **keys):
    named = [{"id": number, "name": f"Tube {number}"} | each for number, each in enumerate(products, 1)]
    (tmp_path / "c.json").write_text(json.dumps({"products": named}), encoding="utf-8")
    return list(read_catalog(guess({"path": tmp_path / "c.json", **keys}, load_registry()).catalog))


def test_a_size_that_is_sold_out_is_not_offered(tmp_path):
    variants = [
        {"title": "48mm", "available": False, "price": 4, "cost": 1.11},
        {"title": "60mm", "available": True, "price": 6, "compare_at_price": 8, "supplier": "Hush"},
        {"title": "80mm", "available": True, "price": 7},
        {"title": "90mm", "status": "draft", "price": 2},
    ]
    (tube,) = read(tmp_path, {"price": 6, "sizes": ["48mm", "60mm", "80mm"], "variants": variants})
    assert (tube.amount, tube.attributes) == (6, {"sizes": "60mm, 80mm"})
    assert [(each.options["sizes"], each.price, each.sale, each.in_stock) for each in tube.variants] == [
        ("48mm", "4", None, False),
        ("60mm", "6", Sale("6", "8"), True),
        ("80mm", "7", None, True),
    ]


def test_a_product_without_a_price_or_stock_has_those_of_its_variants(tmp_path):
    products = read(
        tmp_path,
        {"variants": [{"title": "Default Title", "price": "9.50", "inventory_quantity": 2}]},
        {"variants": [{"color": "Red", "price": "3.00", "stock": 0}, {"color": "Blue", "price": "5.00", "stock": 1}]},
        {"variants": [{"title": "Long", "price": "2.00", "inventory_quantity": 0, "inventory_management": None}]},
        {"variants": [{"title": "Gone", "price": "1.00", "available": False}]},
    )
    assert [(each.amount, each.attributes) for each in products] == [
        (9.5, {}),
        (5, {"color": "blue"}),
        (2, {"variant": "long"}),
    ]


@pytest.mark.parametrize("prices", [{"price": 1200}, {"price": 5, "retail_price": 12}])
def test_cents_and_a_suppliers_price_do_not_replace_the_products(tmp_path, prices):
    (tube,) = read(tmp_path, {"price": 12, "variants": [{"size": "S"} | prices, {"size": "M"} | prices]})
    assert [tube.price, *(each.price for each in tube.variants)] == ["12"] * 3


def test_a_variants_unknown_status_is_refused_unless_statuses_are_ignored(tmp_path):
    product = {"variants": [{"size": "S", "status": "Q7"}]}
    with pytest.raises(UserError, match="entry 1: it is unclear whether a variant whose 'status' is 'Q7'"):
        read(tmp_path, product)
    assert read(tmp_path, product, status=[])[0].attributes == {"size": "s"}
