"""Reads Square's item library, in which a product is all the rows that share an item's name."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from mmdialog import Item, Variant
from mmdialog_plugins.catalogs.cells import category_path, distinct_labels, plain_text
from mmdialog_plugins.catalogs.exports import Export
from mmdialog_plugins.catalogs.exports.header import Header
from mmdialog_plugins.catalogs.exports.labels import attributes_of, main_path, options_of
from mmdialog_plugins.catalogs.exports.rows import Row, Rows
from mmdialog_plugins.catalogs.tables import Table

_VISIBILITY = "square online item visibility"
_OPTION = ("option name 1", "option value 1")
_AT_A_LOCATION = ("enabled ", "current quantity ")
_CATEGORY_TOKEN = re.compile(r" \([A-Z0-9]{24}\)")  # It tells two categories of one name apart.


class SquareExport(Export):
    """The export of Square's item library."""

    class Options(Export.Options):
        type: Literal["square"] = "square"

    signatures = [{"token", "item name", "variation name"}, {"item name", _VISIBILITY}]
    required = ("item name",)
    columns = (
        *("token", "item name", "customer-facing name", "variation name", "sku", "description", "categories"),
        *(_VISIBILITY, "archived", "sellable", "price", "online sale price", *_OPTION),
    )

    def complete(self, header: Header, table: Table) -> None:
        header.keep(lambda label: label.startswith(_AT_A_LOCATION))

    def read(self, rows: Rows) -> Iterator[Item]:
        # For a seller without a Square Online site, every item is "unavailable" there.
        has_site = any(row[_VISIBILITY].lower() == "visible" for row in rows)
        visible = {"visible": True, "hidden": False, "unavailable": not has_site}
        for name, own in rows.grouped_by("item name").items():
            product_id = own[0]["token"] or own[0]["sku"] or name
            if offered := [row for row in own if _is_offered(rows, row, visible)]:
                yield _product(rows, product_id, offered)
            else:
                rows.count_hidden(product_id)


def _is_offered(rows: Rows, row: Row, visible: dict[str, bool]) -> bool:
    enabled = {rows.says(row, column) for column in row if column.startswith("enabled ")}
    is_shown = False not in (rows.says(row, _VISIBILITY, visible), rows.says(row, "sellable"))
    return is_shown and enabled != {False} and not rows.says(row, "archived")


def _product(rows: Rows, product_id: str, own: list[Row]) -> Item:
    first = own[0]
    paths = _CATEGORY_TOKEN.sub("", first["categories"]).split(",")
    taxonomy, others = main_path(list(dict.fromkeys(category_path(path.strip()))) for path in paths)
    variants = [_variant(rows, row) for row in own]
    item = Item(
        id=product_id,
        title=first["customer-facing name"] or first["item name"],
        taxonomy=taxonomy,
        attributes=attributes_of(pair for each in variants for pair in each.options.items()),
        tags=distinct_labels(others),
        details=plain_text(first["description"]),
    )
    return rows.product(item, Variant(), variants)


def _variant(rows: Rows, row: Row) -> Variant:
    is_named = row["variation name"].lower() not in ("regular", row["item name"].lower())
    quantities = [cell for column, cell in row.items() if column.startswith("current quantity ")]
    stocked = set(map(rows.is_positive, quantities)) - {None}
    price = "" if row["price"].lower() == "variable" else row["price"]  # It is typed in at the till.
    return replace(
        rows.offer(row, price, row["online sale price"]),
        id=row["sku"] or row["token"],
        options=options_of(row.numbered(*_OPTION)) or options_of([("variation", row["variation name"])] * is_named),
        in_stock=any(stocked) if stocked else None,
    )
