"""Reads a Google Merchant feed, in which a product is the items that share an `item_group_id`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from html import unescape
from itertools import groupby
from typing import Literal

from mmdialog import Findings, Item, Variant
from mmdialog.data import CatalogOptions, is_url
from mmdialog_plugins.catalogs.cells import category_path, distinct_labels, plain_text
from mmdialog_plugins.catalogs.exports import Export
from mmdialog_plugins.catalogs.exports.header import Header, Top
from mmdialog_plugins.catalogs.exports.labels import attributes_of, main_path, options_of
from mmdialog_plugins.catalogs.exports.rows import Row, Rows
from mmdialog_plugins.catalogs.merchant_feed.xml_items import is_xml_feed, xml_items
from mmdialog_plugins.catalogs.tables import Ids, Table

_OPTIONS = ("color", "size", "material", "pattern", "gender", "age_group")
_ATTRIBUTES = (*_OPTIONS, "brand", "condition", "size_type")
_ORDERABLE = "in stock,instock,preorder,pre-order,backorder,available for order,limited availability,build to order"
_AVAILABLE = dict.fromkeys(_ORDERABLE.split(","), True)
_AVAILABLE |= dict.fromkeys(["out of stock", "outofstock", "sold out", "discontinued"], False)
# Meta's catalogs use Google's layout, with a status beside it.
_SHOWN = dict.fromkeys(["active", "published", "visible"], True)
_SHOWN |= dict.fromkeys(["archived", "staging", "hidden", "draft", "inactive"], False)
_NEXT_VALUE = re.compile(r",(?! )")  # "Food, Beverages & Tobacco" is one category.
_SOURCE_TYPE = re.compile(r'^(?:trained_algorithmic_media|default)?:"?(.*?)"?$', re.S)
_PUNCTUATION = " -\u2013\u2014,/|:()"


class MerchantFeed(Export):
    """A Google Merchant feed: RSS, Atom, or a table with Google's attributes as its columns."""

    class Options(Export.Options):
        type: Literal["merchant_feed"] = "merchant_feed"

    signatures = [
        {"id", "title", "availability", "image_link"},
        {"id", "title", "price", "availability", "link", "condition"},
        {"id", "title", "price", "item_group_id"},
        {"id", "title", "price", "google_product_category"},
    ]
    required = ("id", "title")
    columns = (
        *("id", "title", "description", "link", "image_link", "item_group_id", "item_group_title", *_ATTRIBUTES),
        *("price", "sale_price", "sale_price_effective_date", "currency", "availability", "status", "visibility"),
        *("product_type", "google_product_category", "product_detail", "product_highlight", "variant_option"),
        *("structured_title", "structured_description"),
    )

    def recognises(self, catalog: CatalogOptions) -> bool:
        return is_xml_feed(catalog.path) or super().recognises(catalog)

    def claims(self, header: Header) -> bool:
        return any(map(set(header.names).issuperset, self.signatures))

    def products(self, catalog: CatalogOptions, findings: Findings) -> Iterator[Item]:
        if not is_xml_feed(catalog.path):
            return super().products(catalog, findings)
        table = Table(catalog.path, list(self.columns), 0, iter(()), unit="item")
        header = Header(Top(table.header), self.name, self.columns, catalog)
        return self.read(Rows(enumerate(xml_items(catalog.path, header), 1), table, header, catalog, findings))

    def read(self, rows: Rows) -> Iterator[Item]:
        for row in rows:
            # Google asks for text that a model wrote in attributes of its own.
            for name in ("title", "description"):
                row[name] = row[name] or _SOURCE_TYPE.sub(r"\1", row[f"structured_{name}"])
        ids, groups = Ids(rows.table, "id"), dict[str, list[Row]]()
        for item_id, (row, *repeats) in rows.grouped_by("id").items():
            for each in [row, *(repeat for repeat in repeats if repeat != row)]:
                ids.add(item_id, each.number)
            if repeats:
                rows.findings.count("repeated rows left out", item_id)
            if False in (rows.says(row, "status", _SHOWN), rows.says(row, "visibility", _SHOWN)):
                rows.count_hidden(item_id)
            else:
                groups.setdefault(row["item_group_id"] or item_id, []).append(row)
        for product_id, items in groups.items():
            yield _product(rows, product_id, items)


def _product(rows: Rows, product_id: str, items: list[Row]) -> Item:
    # Some feeds list the product itself beside its variants.
    parent = next((row for row in items if row["id"] == product_id and not row["item_group_id"]), None)
    members = [row for row in items if row is not parent]
    offers = [_offer(rows, row) for row in members]
    available = (row for row, offer in zip(members, offers, strict=True) if offer.in_stock is not False)
    first = parent or next(available, items[0])
    title = unescape(first["item_group_title"] or first["title"] if parent else _shared_title(members))
    own_paths = [category_path(unescape(each).strip()) for each in _NEXT_VALUE.split(first["product_type"])]
    google_path = category_path(re.sub(r"^\d+( - |$)", "", unescape(first["google_product_category"])))
    taxonomy, others = main_path(own_paths if first["product_type"] else [google_path])
    stated = [(name.replace("_", " "), row[name]) for name in _ATTRIBUTES for row in items]
    item = Item(
        id=product_id,
        title=title,
        taxonomy=taxonomy,
        attributes=attributes_of([*stated, *_pairs(first["product_detail"])]),
        photo=next((row["image_link"] for row in [first, *items] if is_url(row["image_link"])), ""),
        link=first["link"],
        tags=distinct_labels([*others, *(step for step in google_path if step not in taxonomy)]),
        details=plain_text(f"{first['description']} {first['product_highlight']}"),
    )
    variants = [replace(offer, options=each) for offer, each in zip(offers, _options(members, title), strict=True)]
    return rows.product(item, _offer(rows, first), variants if len(items) > 1 else [])


def _pairs(cell: str) -> list[tuple[str, ...]]:
    return [tuple(each.split(":")[-2:]) for each in _NEXT_VALUE.split(cell) if ":" in each]


def _shared_title(items: list[Row]) -> str:
    """ "Tee" for "Tee - Red" and "Tee - Blue", and for "Red Tee" and "Blue Tee"."""
    if stated := next(filter(None, (row["item_group_title"] for row in items)), ""):
        return stated
    titles = [row["title"].split() for row in items]
    if all(each == titles[0] for each in titles):
        return items[0]["title"]
    shared = [word for word, _ in groupby(word for word in titles[0] if all(word in each for each in titles))]
    return " ".join(shared).strip(_PUNCTUATION) or items[0]["title"]


def _options(items: list[Row], title: str) -> list[dict[str, str]]:
    """What tells the items apart. Google has no attribute for a flavour, say, so that may be only in their titles."""
    names = [name for name in _OPTIONS if name in ("color", "size") or len({row[name] for row in items}) > 1]
    options = [
        [*((name.replace("_", " "), row[name]) for name in names), *_pairs(row["variant_option"])] for row in items
    ]
    if len(set(map(tuple, options))) < len(items):
        for pairs, row in zip(options, items, strict=True):
            rest = [word for word in unescape(row["title"]).split() if word not in title.split()]
            pairs.append(("variant", " ".join(rest).strip(_PUNCTUATION)))
    return list(map(options_of, options))


def _offer(rows: Rows, row: Row) -> Variant:
    starts, _, ends = map(str.strip, row["sale_price_effective_date"].partition("/"))
    offer = rows.offer(row, row["price"], row["sale_price"], starts, ends)
    return replace(offer, id=row["id"], in_stock=rows.says(row, "availability", _AVAILABLE))
