"""Reads Shopify's product export, in which a product is all the rows that share a handle."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal
from urllib.parse import quote

from mmdialog import Item, Variant
from mmdialog.data import is_url
from mmdialog_plugins.catalogs.cells import category_path, distinct_labels, plain_text
from mmdialog_plugins.catalogs.exports import Export
from mmdialog_plugins.catalogs.exports.header import Header
from mmdialog_plugins.catalogs.exports.labels import attributes_of, options_of
from mmdialog_plugins.catalogs.exports.rows import YES_NO, Row, Rows
from mmdialog_plugins.catalogs.tables import Table

_TELLING = ("published on online store", "option1 name", "body (html)", "variant price", "image src")
_ATTRIBUTES = {"vendor": "brand", "google shopping / gender": "gender", "google shopping / age group": "age group"}
# Only Shopify's standard metafields: a shop's own may hold private notes.
_METAFIELD = re.compile(r"(.+) \(product\.metafields\.shopify\..+\)")
_ACTIVE = {"active": True, "draft": False, "archived": False, "unlisted": False}
_SELLS_ON = {"continue": True, "deny": False} | YES_NO


class ShopifyExport(Export):
    """Shopify's product export, with the older or the newer headers."""

    class Options(Export.Options):
        type: Literal["shopify"] = "shopify"

    signatures = [{"url handle"}, *({"handle", column} for column in _TELLING)]
    required = ("handle", "title")
    uses_shop_url = True
    columns = (
        *("handle", "title", "body (html)", "product category", "type", "tags", "published", "status", *_ATTRIBUTES),
        *("option1 name", "option1 value", "variant sku", "variant price", "variant compare at price"),
        *("variant inventory tracker", "variant inventory qty", "variant inventory policy"),
        *("image src", "image position", "variant image"),
    )

    def claims(self, header: Header) -> bool:
        # A knife has a handle too, but not in the first column.
        return super().claims(header) or (header.names[:2] == ["handle", "title"] and "published" in header.names)

    def complete(self, header: Header, table: Table) -> None:
        header.keep(_METAFIELD.fullmatch)

    def read(self, rows: Rows) -> Iterator[Item]:
        for handle, own in rows.grouped_by("handle").items():
            # What belongs to the product stands in one row, which sorting may have moved.
            product = Row(own[0].number, {name: cell for row in reversed(own) for name, cell in row.items()})
            if False in (rows.says(product, "published"), rows.says(product, "status", _ACTIVE)):
                rows.count_hidden(handle)
            elif not product["title"]:
                rows.count_orphan(handle)
            else:
                yield _product(rows, product, own)


def _product(rows: Rows, product: Row, own: list[Row]) -> Item:
    shop_url = rows.catalog.shop_url
    # The other rows only add a photo.
    variants = [_variant(rows, product, row) for row in own if row["variant price"] or row["option1 value"]]
    variants = variants or [_variant(rows, product, product)]
    attributes = [*((name, product[column]) for column, name in _ATTRIBUTES.items()), *_metafields(product)]
    item = Item(
        id=product["handle"],
        title=product["title"],
        taxonomy=_taxonomy(product),
        attributes=attributes_of([*(pair for each in variants for pair in each.options.items()), *attributes]),
        photo=_first_photo(own),
        link=f"{shop_url}/products/{quote(product['handle'])}" if shop_url else "",
        tags=distinct_labels(product["tags"].split(",")),
        details=plain_text(product["body (html)"]),
    )
    return rows.product(item, Variant(), variants)


def _metafields(product: Row) -> Iterator[tuple[str, str]]:
    """Their values are handles, such as "machine-washable", or "navy-2" for a shop's second swatch of that name."""
    for column, cell in product.items():
        if field := _METAFIELD.fullmatch(column):
            for handle in map(str.strip, cell.split(";")):
                name = re.sub(r"-\d+$", "", handle) if "color-pattern" in column else handle
                yield field[1], re.sub(r"(?<!\d)-|-(?!\d)", " ", name)


def _variant(rows: Rows, product: Row, row: Row) -> Variant:
    chosen = product.numbered("option1 name", "option1 value", others_from=row)
    return replace(
        rows.struck_offer(row, row["variant price"], row["variant compare at price"]),
        id=row["variant sku"].lstrip("'"),
        options=options_of(pair for pair in chosen if pair[1].lower() != "default title"),
        in_stock=_in_stock(rows, row),
    )


def _in_stock(rows: Rows, row: Row) -> bool | None:
    """Stock that is not tracked is exported as 0, and always sells. A shop with several locations exports none."""
    untracked = "variant inventory tracker" in rows.header.names and not row["variant inventory tracker"]
    if untracked or rows.says(row, "variant inventory policy", _SELLS_ON):
        return True
    return rows.is_positive(row["variant inventory qty"])


def _taxonomy(product: Row) -> tuple[str, ...]:
    """Shopify's standard category, then the shop's own type unless it only repeats a step."""
    path = [step for step in category_path(product["product category"]) if step != "uncategorized"]
    said = {step.removesuffix("s") for step in path}
    return (*path, *(step for step in category_path(product["type"]) if step.removesuffix("s") not in said))


def _first_photo(rows: list[Row]) -> str:
    rows = sorted(rows, key=lambda row: row["image position"] != "1")
    return next((row[column] for column in ("image src", "variant image") for row in rows if is_url(row[column])), "")
