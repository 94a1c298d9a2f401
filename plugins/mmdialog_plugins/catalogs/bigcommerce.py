"""Reads BigCommerce's product export, in which a product's row is followed by its variants, rules and photos."""

import re
from collections.abc import Iterator
from dataclasses import replace
from html import unescape
from typing import Literal

from mmdialog import Item, Variant
from mmdialog.data import is_url
from mmdialog_plugins.catalogs.cells import distinct_labels, plain_text
from mmdialog_plugins.catalogs.exports import Export
from mmdialog_plugins.catalogs.exports.header import Header
from mmdialog_plugins.catalogs.exports.labels import attributes_of, main_path, options_of
from mmdialog_plugins.catalogs.exports.rows import Row, Rows
from mmdialog_plugins.catalogs.tables import Ids

_STARTS_PRODUCT = {"product": True} | dict.fromkeys(["variant", "sku", "rule", "image", "video"], False)
_PHOTOS = ("internal image url (export)", "image url (import)", "variant image url")
# "Type=Swatch|Name=Color|Value=Red[#f00]" with nothing before the next, and in the older export "[CS]Color=Red:#f00,".
_OPTION = re.compile(r"Name=(.+?)\|Value=(.+?)(?:\[[^\]]*\])?\|? ?(?=Type=|$)")
_OLDER_OPTION = re.compile(r"\[[A-Z]+\]([^=]+)=(.+?)(?::#[^,]*|:[^,]*\.(?:png|jpe?g|gif))?(?=, ?\[[A-Z]+\]|$)")
_PRICE_RULE = re.compile(r"(?:\[(ADD|REMOVE|FIXED)\])?(.+?)(%?)")


class BigCommerceExport(Export):
    """BigCommerce's product export, in the modern or the older Bulk Edit layout."""

    class Options(Export.Options):
        type: Literal["bigcommerce"] = "bigcommerce"

    signatures = [{"item", "name", "inventory tracking", "is visible"}, {"item type", "product code/sku"}]
    required = ("item", "name")
    uses_shop_url = True
    columns = (
        *(*required, "id", "sku", "options", "brand name", "description", "categories", "search keywords"),
        *("price", "sale price", "is visible", "allow purchases?", "inventory tracking", "current stock"),
        *("product url", *_PHOTOS, "image is thumbnail"),
    )

    def claims(self, header: Header) -> bool:
        kinds = {each.lower() for each in header.values(0)} if header.names[:1] == ["item"] else set()
        return super().claims(header) or {"product"} < kinds <= _STARTS_PRODUCT.keys()

    def read(self, rows: Rows) -> Iterator[Item]:
        ids = Ids(rows.table, "ID")
        for product, *below in rows.grouped_under(lambda row: rows.says(row, "item", _STARTS_PRODUCT)):
            ids.add(product_id := product["id"] or product["sku"] or product["name"], product.number)
            if _is_offered(rows, product):
                yield _product(rows, product_id, product, below)
            else:
                rows.count_hidden(product_id)


def _is_offered(rows: Rows, row: Row) -> bool:
    return False not in (rows.says(row, "is visible"), rows.says(row, "allow purchases?"))


def _product(rows: Rows, product_id: str, product: Row, below: list[Row]) -> Item:
    # The modern export has only the categories' numbers.
    paths = [path for path in unescape(product["categories"]).split(";") if not path.strip().isdigit()]
    taxonomy, others = main_path(list(distinct_labels(_steps(path))) for path in paths)
    photos = sorted([product, *below], key=lambda row: not rows.says(row, "image is thumbnail"))
    shop_url, address = rows.catalog.shop_url, product["product url"]
    listed = [row for row in below if row["item"].lower() in ("variant", "sku")]
    rules = [row for row in below if row["item"].lower() == "rule"]
    changes = [[row, *(rule for rule in rules if _applies(rule, row))] for row in listed]
    variants = [_variant(rows, product, each) for each in changes if all(_is_offered(rows, row) for row in each)]
    chosen = [pair for each in variants for pair in each.options.items()]
    item = Item(
        id=product_id,
        title=unescape(product["name"]),
        taxonomy=taxonomy,
        attributes=attributes_of([*chosen, ("brand", product["brand name"])]),
        photo=next((row[column] for column in _PHOTOS for row in photos if is_url(row[column])), ""),
        link=address if is_url(address) else f"{shop_url}{address}" if shop_url and address else "",
        tags=distinct_labels([*product["search keywords"].split(","), *others]),
        details=plain_text(product["description"]),
    )
    own = rows.offer(product, product["price"], product["sale price"])
    return rows.product(item, replace(own, in_stock=not listed and _in_stock(rows, product, product)), variants)


def _steps(path: str) -> list[str]:
    return [step.replace("\\/", "/") for step in re.split(r"(?<!\\)/", path)]


def _options(row: Row) -> dict[str, str]:
    return options_of(_OPTION.findall(row["options"]) or _OLDER_OPTION.findall(row["name"]))


def _applies(rule: Row, variant: Row) -> bool:
    """A rule names a SKU, or for each of some options the values that it holds for."""
    if rule["sku"]:
        return rule["sku"] == variant["sku"]
    named, options = attributes_of(_OLDER_OPTION.findall(rule["name"])), _options(variant)
    return bool(named) and all(options.get(name) in values.split(", ") for name, values in named.items())


def _variant(rows: Rows, product: Row, changes: list[Row]) -> Variant:
    """`changes` are the variant's row and then its rules. What they leave empty is the product's."""
    regular, reduced = rows.number(product["price"]) or 0, rows.number(product["sale price"]) or 0
    for row in changes:
        if (rule := _PRICE_RULE.fullmatch(row["price"])) and (amount := rows.number(rule[2])):
            if rule[1] in ("ADD", "REMOVE"):
                change = amount if rule[1] == "ADD" else -amount
                regular, reduced = (
                    each and round(each + change * (each / 100 if rule[3] else 1), 2) for each in (regular, reduced)
                )
            else:
                regular, reduced = amount, 0 if rule[1] == "FIXED" else reduced
        reduced = rows.number(row["sale price"]) or reduced
    own = changes[0]
    offer = rows.offer(own, rows.written(regular), rows.written(reduced)) if regular else Variant()
    return replace(offer, id=own["sku"], options=_options(own), in_stock=_in_stock(rows, product, own))


def _in_stock(rows: Rows, product: Row, row: Row) -> bool | None:
    """Stock is counted for the product, for each variant, or not at all. What is not counted is exported as 0."""
    tracking = product["inventory tracking"].lower()
    return tracking == "none" or rows.is_positive((product if tracking.endswith("product") else row)["current stock"])
