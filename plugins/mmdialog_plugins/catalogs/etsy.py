"""Reads Etsy's download of a shop's active listings, which has a row for each and usually no id."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from hashlib import sha256
from html import unescape
from typing import Literal

from mmdialog import Item
from mmdialog.data import is_url, tidy
from mmdialog_plugins.catalogs.cells import distinct_labels
from mmdialog_plugins.catalogs.exports import Export
from mmdialog_plugins.catalogs.exports.header import Header
from mmdialog_plugins.catalogs.exports.labels import attributes_of
from mmdialog_plugins.catalogs.exports.rows import Row, Rows
from mmdialog_plugins.catalogs.tables import Table

_FIRST_COLUMNS = ["title", "description", "price", "currency", "quantity", "tags", "materials", "image1"]
_VARIATION = ("variation 1 values", "variation 1 name", "variation 1 type")
_ACTIVE = {"active": True} | dict.fromkeys(["draft", "inactive", "expired", "sold out", "removed", "edit"], False)
_WORDS_IN_AN_ID = 8


class EtsyExport(Export):
    """Etsy's download of listings, in any language."""

    class Options(Export.Options):
        type: Literal["etsy"] = "etsy"

    signatures = [{"title", "variation 1 values"}, {"title", "currency_code", "materials", "image1"}]
    required = ("title",)
    columns = (*_FIRST_COLUMNS, *_VARIATION, "sku", "listing_id", "state")

    def claims(self, header: Header) -> bool:
        return super().claims(header) or {"title", *_VARIATION} <= set(header.names) or _has_etsys_order(header)

    def complete(self, header: Header, table: Table) -> None:
        """In an unknown language, the photos are followed by three columns for each variation, and then the SKU."""
        if "currency" in header.names or not _has_etsys_order(header):
            return
        series = [re.sub(r"\d", "", label) for label in header.labels]
        photos = series.count(series[7])
        variations = sum(each != label for each, label in zip(series, header.labels, strict=True)) - photos
        names = [*_FIRST_COLUMNS, *[""] * (photos - 1)]
        names += [name.replace("1", str(at + 1)) for at in range(variations // 3) for name in reversed(_VARIATION)]
        header.names[: len(names) + 1] = [*names, "sku"][: len(header.labels)]

    def read(self, rows: Rows) -> Iterator[Item]:
        uses = Counter(map(_name, rows))
        ids = set()
        for row in rows:
            if not row["title"]:
                raise rows.error(row, "the title is empty. Fill it, or remove the row.")
            if uses[product_id := _name(row)] > 1:
                content = [row[column] for column in ("title", "image1", "description", "price", "variation 1 values")]
                product_id += "-" + sha256("\n".join(content).encode()).hexdigest()[:8]
            if rows.says(row, "state", _ACTIVE) is False:
                rows.count_hidden(product_id)
            elif product_id in ids:
                rows.findings.count("repeated rows left out", product_id)
            else:
                ids.add(product_id)
                yield _product(rows, row, product_id)


def _has_etsys_order(header: Header) -> bool:
    has_currency = any(re.fullmatch("[A-Z]{3}", each) for each in header.values(3))
    return has_currency and any("etsystatic.com/" in each for each in header.values(7)) and "1" in header.labels[7]


def _name(row: Row) -> str:
    """An id that stays the same when rows move. Listings may share it, and a list of variations' SKUs is none."""
    sku = "" if "," in row["sku"] else row["sku"]
    return row["listing_id"] or sku or "-".join(re.findall(r"\w+", unescape(row["title"]).lower())[:_WORDS_IN_AN_ID])


def _product(rows: Rows, row: Row, product_id: str) -> Item:
    """Etsy exports no price or stock for a variation, so its values are only attributes."""
    lists = [(name or kind, values) for values, name, kind in row.numbered(*_VARIATION)]
    lists.append(("material", row["materials"].replace("_", " ")))
    item = Item(
        id=product_id,
        title=unescape(row["title"]),
        attributes=attributes_of((name, each) for name, values in lists for each in values.split(",")),
        photo=row["image1"] if is_url(row["image1"]) else "",
        link=f"https://www.etsy.com/listing/{row['listing_id']}" if row["listing_id"].isdigit() else "",
        tags=distinct_labels(unescape(row["tags"]).replace("_", " ").split(",")),
        details=tidy(unescape(row["description"])),
    )
    return rows.product(item, replace(rows.offer(row, row["price"]), in_stock=rows.is_positive(row["quantity"])))
