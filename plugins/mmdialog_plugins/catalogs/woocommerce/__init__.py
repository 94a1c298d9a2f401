"""Reads WooCommerce's product export, in which a variation is a row that names its parent."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from html import unescape
from typing import Literal
from urllib.parse import quote

from mmdialog import Findings, Item, Variant
from mmdialog.data import is_url
from mmdialog_plugins.catalogs.cells import category_path, distinct_labels, plain_text
from mmdialog_plugins.catalogs.exports import Export
from mmdialog_plugins.catalogs.exports.header import Header
from mmdialog_plugins.catalogs.exports.labels import attributes_of, main_path, options_of
from mmdialog_plugins.catalogs.exports.rows import YES_NO, Row, Rows
from mmdialog_plugins.catalogs.tables import Ids, Table
from mmdialog_plugins.catalogs.woocommerce import layout

_PRICE = ("regular price", "sale price", "date sale price starts", "date sale price ends")
_READ = {
    *("id", "type", "sku", "name", "published", "visibility in catalog", "short description", "description", *_PRICE),
    *("in stock?", "stock", "backorders allowed?", "categories", "tags", "images", "parent", "grouped products"),
    "external url",
}
# 0 is private, -1 a draft and 2 pending.
_PUBLISHED = (
    YES_NO | {"publish": True, "published": True} | dict.fromkeys(["-1", "2", "draft", "private", "pending"], False)
)
_IN_STOCK = YES_NO | {"backorder": True, "onbackorder": True, "instock": True, "outofstock": False}
_BACKORDERS = YES_NO | {"notify": True}
_AMBIGUOUS_PRICE = re.compile(r"[1-9]\d{0,2},\d{3}")


class WooCommerceExport(Export):
    """WooCommerce's product export, in any language."""

    class Options(Export.Options):
        type: Literal["woocommerce"] = "woocommerce"

    signatures = [
        {"visibility in catalog"},
        {"attribute 1 value(s)"},
        {"name", "published", "is featured?"},
        {"name", "published", "regular price", "sale price"},
        {"name", "published", "regular price", "type"},
    ]
    required = ("name",)
    uses_shop_url = True
    columns = (*layout.ORDER, "brands", *layout.ATTRIBUTE)

    def claims(self, header: Header) -> bool:
        # No signature, as a variation's stock may be "parent", and its row would then pass for the header.
        has_parents = {"name", "published", "type", "parent"} <= header.stated
        return super().claims(header) or has_parents or layout.is_translated_export(header)

    def complete(self, header: Header, table: Table) -> None:
        layout.name_columns(header, table)
        header.names = ["" if name in layout.ORDER and name not in _READ else name for name in header.names]

    def records(
        self, table: Table, columns: dict[str, str], findings: Findings
    ) -> Iterator[tuple[int, dict[str, str]]]:
        """The header is written last, so a row lacks the attributes that only later rows brought."""
        width = 1 + max(table.position(label) for name, label in columns.items() if name in layout.ORDER)
        padded = (
            (number, cells + [""] * (len(table.header) - len(cells)) if len(cells) >= width else cells)
            for number, cells in table.rows
        )
        return super().records(replace(table, rows=padded), columns, findings)

    def read(self, rows: Rows) -> Iterator[Item]:
        _refuse_ambiguous_prices(rows)
        shop = _Shop(rows)
        for product_id, row in shop.products.items():
            if shop.is_offered(row):
                yield shop.product(row)
            else:
                rows.count_hidden(product_id)


class _Shop:
    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.products: dict[str, Row] = {}
        ids, variations = Ids(rows.table, "ID"), []
        for row in rows:
            row["id"] = row["id"].removesuffix(".0")  # As pandas saves it.
            if "variation" in row["type"].lower() or (row["parent"] and not row["type"]):
                variations.append(row)
            else:
                ids.add(_id(row), row.number)
                self.products[_id(row)] = row
        # One row names another by its SKU, or as "id:741".
        self.named = {
            name: row
            for row in self.products.values()
            for name in (row["sku"], row["id"] and f"id:{row['id']}")
            if name
        }
        self.variations: dict[str, list[Row]] = defaultdict(list)
        for row in variations:
            if parent := self.named.get(row["parent"]):
                self.variations[_id(parent)].append(row)
            else:
                rows.count_orphan(_id(row))

    def is_offered(self, row: Row) -> bool:
        published = self.rows.says(row, "published", _PUBLISHED)
        return False not in (published, self.rows.says(row, "visibility in catalog", layout.VISIBLE))

    def product(self, row: Row) -> Item:
        variations = self._enabled_variations(row)
        taxonomy, other_categories = main_path(map(category_path, _values(row["categories"])))
        descriptions = dict.fromkeys([row["short description"], row["description"]])
        item = Item(
            id=_id(row),
            title=unescape(row["name"]),
            taxonomy=taxonomy,
            attributes=self._attributes(row, variations),
            photo=next((each["images"] for each in [row, *variations] if is_url(each["images"])), ""),
            link=row["external url"] or _link(row, self.rows.catalog.shop_url),
            tags=distinct_labels([*_values(row["tags"]), *other_categories]),
            details=plain_text(" ".join(descriptions).replace("\\n", " ")),
        )
        own = self._offer(row)
        if self.variations[_id(row)] and not variations:
            own = replace(own, in_stock=False)
        variants = [replace(self._offer(each), options=_options(each)) for each in variations]
        members = filter(self.is_offered, filter(None, map(self.named.get, _values(row["grouped products"]))))
        variants += [self._offer(each) for member in members for each in self._enabled_variations(member) or [member]]
        return self.rows.product(item, own, variants)

    def _enabled_variations(self, row: Row) -> list[Row]:
        """A variation has no visibility of its own."""
        return [
            each for each in self.variations[_id(row)] if self.rows.says(each, "published", _PUBLISHED) is not False
        ]

    def _attributes(self, row: Row, variations: list[Row]) -> dict[str, str]:
        """One that is marked as not visible is private, unless shoppers choose a variation by it."""
        chosen_by = {name.lower() for each in variations for (name,) in each.numbered("attribute 1 name")}
        pairs = [
            (name, each)
            for name, values, visible in row.numbered(*layout.ATTRIBUTE[:3])
            if YES_NO.get(visible.lower().removesuffix(".0"), not visible) or name.lower() in chosen_by
            for each in _values(values)
        ]
        return attributes_of([*pairs, *(("brand", each.split(" > ")[-1]) for each in _values(row["brands"]))])

    def _offer(self, row: Row) -> Variant:
        offer = self.rows.offer(row, *(row[column] for column in _PRICE))
        return replace(offer, id=_id(row), in_stock=self._in_stock(row))

    def _in_stock(self, row: Row) -> bool | None:
        stated, quantity = self.rows.says(row, "in stock?", _IN_STOCK), self.rows.number(row["stock"])
        backorders = self.rows.says(row, "backorders allowed?", _BACKORDERS)
        if quantity is not None and quantity <= 0 and backorders is not None:
            return backorders
        return quantity > 0 if stated is None and quantity is not None else stated


def _refuse_ambiguous_prices(rows: Rows) -> None:
    """WooCommerce writes the shop's own decimal mark, so 1,299 may be a little over 1."""
    prices = [(row, row[column]) for row in rows for column in _PRICE[:2]]
    if not any(re.search(r"\.\d|,\d\d?$", price) for _, price in prices):
        for row, price in prices:
            if _AMBIGUOUS_PRICE.fullmatch(price):
                either = f"{price.replace(',', '')} or {price.replace(',', '.')}"
                raise rows.error(row, f"the price '{price}' could be {either}. Write the prices in one of these ways.")


def _id(row: Row) -> str:
    return row["id"] or row["sku"] or row["name"]


def _values(cell: str) -> list[str]:
    """A list, in which a backslash marks the commas that belong to a value."""
    return [unescape(each.replace("\\,", ",").strip()) for each in re.split(r"(?<!\\),", cell) if each.strip()]


def _options(variation: Row) -> dict[str, str]:
    """A variation without a value takes any."""
    return options_of((name, value.replace("\\,", ",")) for name, value in variation.numbered(*layout.ATTRIBUTE[:2]))


def _link(row: Row, shop_url: str | None) -> str:
    """The export has no slug, but WordPress redirects from a product's number."""
    return f"{shop_url}/?post_type=product&p={quote(row['id'])}" if shop_url and row["id"] else ""
