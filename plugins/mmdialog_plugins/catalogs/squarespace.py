"""Reads Squarespace's product export, in which a product's further variants follow it in rows without a title."""

from collections.abc import Iterator
from dataclasses import replace
from html import unescape
from typing import Literal

from mmdialog import Item, Variant
from mmdialog_plugins.catalogs.cells import distinct_labels, plain_text
from mmdialog_plugins.catalogs.exports import Export
from mmdialog_plugins.catalogs.exports.labels import attributes_of, main_path, options_of
from mmdialog_plugins.catalogs.exports.rows import Row, Rows
from mmdialog_plugins.catalogs.tables import Ids

_ID = "product id [non editable]"
_OPTION = ("option name 1", "option value 1")


class SquarespaceExport(Export):
    """Squarespace's product export."""

    class Options(Export.Options):
        type: Literal["squarespace"] = "squarespace"

    signatures = [{_ID, "title"}, {"title", "product page", "hosted image urls"}]
    required = ("title",)
    uses_shop_url = True
    columns = (
        *(_ID, "product page", "product url", "title", "description", "sku", *_OPTION, "price", "sale price"),
        *("on sale", "stock", "categories", "tags", "visible", "hosted image urls"),
    )

    def read(self, rows: Rows) -> Iterator[Item]:
        ids = Ids(rows.table, _ID)
        for own in rows.grouped_under(lambda row: row["title"]):
            first = own[0]
            ids.add(product_id := first[_ID] or first["product url"] or first["sku"] or first["title"], first.number)
            if rows.says(first, "visible") is False:
                rows.count_hidden(product_id)
            else:
                yield _product(rows, product_id, own)


def _product(rows: Rows, product_id: str, own: list[Row]) -> Item:
    first, slug, shop_url = own[0], own[0]["product url"], rows.catalog.shop_url
    paths = first["categories"].replace("-", " ").split(",")
    taxonomy, others = main_path(list(distinct_labels(path.split("/"))) for path in paths)
    variants = [_variant(rows, row) for row in own]
    item = Item(
        id=product_id,
        title=unescape(first["title"]),
        taxonomy=taxonomy,
        attributes=attributes_of(pair for each in variants for pair in each.options.items()),
        photo=first["hosted image urls"],
        link=f"{shop_url}/{first['product page']}/p/{slug}" if shop_url and slug else "",
        tags=distinct_labels([*first["tags"].split(","), *others]),
        details=plain_text(first["description"]),
    )
    return rows.product(item, Variant(), variants)


def _variant(rows: Rows, row: Row) -> Variant:
    """The sale price stays in its cell after a sale has ended."""
    return replace(
        rows.offer(row, row["price"], row["sale price"] if rows.says(row, "on sale") else ""),
        id=row["sku"],
        options=options_of(row.numbered(*_OPTION)),
        in_stock=row["stock"].lower() == "unlimited" or rows.is_positive(row["stock"]),
    )
