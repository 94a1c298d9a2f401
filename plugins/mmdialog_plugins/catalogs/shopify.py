"""Reads Shopify's product export, in which a product is all the rows that share a handle."""

import re
from collections.abc import Iterator
from typing import Literal
from urllib.parse import quote

from mmdialog import Findings, Item
from mmdialog.data import CatalogOptions, is_url
from mmdialog_plugins.catalogs.cells import category_path, distinct_labels, joined_attributes, lowest_price, plain_text
from mmdialog_plugins.catalogs.exports import Export
from mmdialog_plugins.catalogs.tables import Table

_TELLING = ("published", "published on online store", "option1 name", "body (html)", "variant price", "image src")

_NEWER_NAMES = {
    "handle": "url handle",
    "body (html)": "description",
    "published": "published on online store",
    "variant price": "price",
    "image src": "product image url",
    "variant image": "variant image url",
}
_OPTIONS = [(f"option{number} name", f"option{number} value") for number in (1, 2, 3)]
_PLAIN_NAMES = ["title", "type", "product category", "tags", "status", "image position"]
_ATTRIBUTES = {"vendor": "brand", "google shopping / gender": "gender", "google shopping / age group": "age group"}
# Only Shopify's standard metafields: a shop's own may hold private notes.
_METAFIELD = re.compile(r"(.+) \(product\.metafields\.shopify\..+\)")

Row = dict[str, str]


class ShopifyExport(Export):
    """Shopify's product export. Variants fold into their product, and unpublished ones are left out."""

    class Options(Export.Options):
        type: Literal["shopify"] = "shopify"

    signatures = [{"url handle"}, *({"handle", column} for column in _TELLING)]

    def read(self, table: Table, catalog: CatalogOptions, findings: Findings) -> Iterator[Item]:
        return _products(table, catalog, findings)


def _products(table: Table, options: CatalogOptions, findings: Findings) -> Iterator[Item]:
    labels = table.labels
    attribute_names = _ATTRIBUTES | {label: field[1] for label in labels if (field := _METAFIELD.fullmatch(label))}
    names = [*_NEWER_NAMES, *_PLAIN_NAMES, *attribute_names, *(name for pair in _OPTIONS for name in pair)]
    columns = {name: name if name in labels else _NEWER_NAMES.get(name, name) for name in names}
    present = {column for column in columns.values() if column in labels}
    rows_by_handle: dict[str, list[Row]] = {}
    for number, cells in table.records([columns["handle"], "title", *present], findings):
        row = {name: cells.get(column, "") for name, column in columns.items()}
        if not row["handle"]:
            raise table.error(number, "the handle is empty. Fill it, or remove the row.")
        rows_by_handle.setdefault(row["handle"], []).append(row)
    for handle, rows in rows_by_handle.items():
        # What belongs to the product stands in one row, which sorting may have moved.
        product = {name: next((row[name] for row in rows if row[name]), "") for name in names}
        if product["published"].lower() not in ("", "true", "1") or product["status"].lower() not in ("", "active"):
            findings.count("products left out as unpublished, draft or hidden", handle)
            continue
        if not product["title"]:
            findings.count("variants left out, as the export lacks their product", handle)
            continue
        choices = [(product[name], row[value]) for name, value in _OPTIONS for row in rows]
        fields = [(name, each) for column, name in attribute_names.items() for each in product[column].split(";")]
        yield Item(
            id=handle,
            title=product["title"],
            taxonomy=_taxonomy(product),
            attributes=joined_attributes(pair for pair in choices + fields if pair[1].lower() != "default title"),
            photo=_first_photo(rows),
            price=lowest_price(row["variant price"] for row in rows),
            link=f"{options.shop_url}/products/{quote(handle)}" if options.shop_url else "",
            tags=distinct_labels(product["tags"].split(",")),
            details=plain_text(product["body (html)"]),
        )


def _taxonomy(product: Row) -> tuple[str, ...]:
    """Shopify's standard category, then the shop's own type unless it only repeats a step."""
    path = [step for step in category_path(product["product category"]) if step != "uncategorized"]
    said = {step.removesuffix("s") for step in path}
    return (*path, *(step for step in category_path(product["type"]) if step.removesuffix("s") not in said))


def _first_photo(rows: list[Row]) -> str:
    rows = sorted(rows, key=lambda row: row["image position"] != "1")
    return next((row[column] for column in ("image src", "variant image") for row in rows if is_url(row[column])), "")
