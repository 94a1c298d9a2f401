"""Reads WooCommerce's product export, in which a variation is a row that names its parent."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from html import unescape
from typing import Literal
from urllib.parse import quote

from mmdialog import Findings, Item
from mmdialog.data import CatalogOptions, is_url
from mmdialog_plugins.catalogs.cells import category_path, distinct_labels, joined_attributes, lowest_price, plain_text
from mmdialog_plugins.catalogs.exports import Export
from mmdialog_plugins.catalogs.tables import Ids, Table

_COLUMNS = re.compile(
    r"id|type|sku|name|published|visibility in catalog|(short )?description|(sale|regular) price|categories|tags|brands"
    r"|date sale price (starts|ends)|images|parent|grouped products|external url|attribute \d+ (name|value\(s\))"
)
_FORMULA_GUARD = re.compile(r"^'(?=[-=+@])")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")

Row = defaultdict[str, str]


class WooCommerceExport(Export):
    """WooCommerce's product export, with English headers. Variations fold into their product."""

    class Options(Export.Options):
        type: Literal["woocommerce"] = "woocommerce"

    signatures = [
        {"visibility in catalog"},
        {"attribute 1 value(s)"},
        {"name", "published", "is featured?"},
        {"name", "published", "regular price", "sale price"},
        {"name", "published", "regular price", "type"},
        {"name", "published", "type", "parent"},
    ]

    def read(self, table: Table, catalog: CatalogOptions, findings: Findings) -> Iterator[Item]:
        return _products(table, catalog, findings)


def _products(table: Table, options: CatalogOptions, findings: Findings) -> Iterator[Item]:
    ids = Ids(table, "ID")
    parents: dict[str, Row] = {}
    variations: list[Row] = []
    for number, cells in table.records(["name", *filter(_COLUMNS.fullmatch, table.labels)], findings):
        row = defaultdict(str, {column: _FORMULA_GUARD.sub("", cell) for column, cell in cells.items()})
        row.update({column: row[column].removesuffix(".0") for column in ("id", "published")})  # As pandas saves them.
        if "variation" in row["type"].lower() or (row["parent"] and not row["type"]):
            variations.append(row)
        else:
            ids.add(_id(row), number)
            parents[_id(row)] = row
    # One row names another by its SKU, or as "id:741".
    named = {name: row for row in parents.values() for name in (row["sku"], row["id"] and f"id:{row['id']}") if name}
    variations_of = defaultdict(list)
    for row in variations:
        if row["parent"] not in named:
            findings.count("variants left out, as the export lacks their product", _id(row))
        elif _is_offered(row):
            variations_of[_id(named[row["parent"]])].append(row)
    for product_id, row in parents.items():
        if not _is_offered(row):
            findings.count("products left out as unpublished, draft or hidden", product_id)
            continue
        own = variations_of[product_id]
        members = [named[name] for name in _values(row["grouped products"]) if name in named]
        priced = [each for one in filter(_is_offered, [row, *members]) for each in variations_of[_id(one)] or [one]]
        paths = [path for each in _values(row["categories"]) if (path := category_path(each)) != ["uncategorized"]]
        taxonomy = max(paths, key=len, default=[])
        other_categories = [step for path in paths for step in path if step not in taxonomy]
        descriptions = dict.fromkeys([row["short description"], row["description"]])
        yield Item(
            id=product_id,
            title=unescape(row["name"]),
            taxonomy=tuple(taxonomy),
            attributes=_attributes(row, own),
            photo=next((each["images"] for each in [row, *own] if is_url(each["images"])), ""),
            price=lowest_price(map(_price, priced)),
            link=row["external url"] or _link(row, options.shop_url),
            tags=distinct_labels([*_values(row["tags"]), *other_categories]),
            details=plain_text(" ".join(descriptions).replace("\\n", " ")),
        )


def _id(row: Row) -> str:
    return row["id"] or row["sku"]


def _is_offered(row: Row) -> bool:
    """Published is 1, or else 0 for private, -1 for a draft and 2 for pending."""
    return row["published"].lower() in ("", "1", "true") and row["visibility in catalog"].lower() != "hidden"


def _values(cell: str) -> list[str]:
    """A list, in which a backslash marks the commas that belong to a value."""
    return [unescape(each.replace("\\,", ",").strip()) for each in re.split(r"(?<!\\),", cell) if each.strip()]


def _pairs(row: Row) -> list[tuple[str, str]]:
    names = [column for column in row if column.endswith(" name")]
    return [(row[name].lower(), each.lower()) for name in names for each in _values(row[f"{name[:-4]}value(s)"])]


def _attributes(product: Row, variations: list[Row]) -> dict[str, str]:
    """The product's values, less those that no variation on sale has. A variation without a value takes any."""
    chosen = [_pairs(row) for row in variations]
    on_sale = [pair for pairs in chosen for pair in pairs]
    fixed = {name for name, _ in on_sale if all(name in dict(pairs) for pairs in chosen)}
    listed = [pair for pair in _pairs(product) if pair[0] not in fixed or pair in on_sale]
    return joined_attributes([*listed, *on_sale, *(("brand", each) for each in _values(product["brands"]))])


def _price(row: Row) -> str:
    today = date.today().isoformat()
    starts, ends = (day[0] if (day := _DAY.match(row[f"date sale price {e}"])) else today for e in ("starts", "ends"))
    return row["sale price"] if row["sale price"] and starts <= today <= ends else row["regular price"]


def _link(row: Row, shop_url: str | None) -> str:
    """The export has no slug, but WordPress redirects from a product's number."""
    return f"{shop_url}/?post_type=product&p={quote(row['id'])}" if shop_url and row["id"] else ""
