"""Ids for a table that has none."""

import hashlib
import re
from collections import Counter

from mmdialog.data import CatalogOptions
from mmdialog_plugins.catalogs.plain_table.columns import Columns
from mmdialog_plugins.catalogs.plain_table.meanings import Meanings


def made_ids(columns: Columns, catalog: CatalogOptions, meanings: Meanings) -> list[str]:
    """They stay the same when a row moves, or when its price, stock, rating or category changes."""
    lasting = sorted(name for name in catalog.attributes if meanings.of(name) != "rating")
    cells = map(columns.__getitem__, [catalog.title, catalog.link, catalog.photo, *lasting])
    ids, prices = list(map(_id_of, *cells)), columns[catalog.price]
    # Rows that differ only in what was not read, or in their category, are one product unless their prices differ.
    price_counts = Counter(each for each, _ in set(zip(ids, prices, strict=True)))
    return [
        f"{each}-{_digest(price)[:4]}" if each and price_counts[each] > 1 else each
        for each, price in zip(ids, prices, strict=True)
    ]


def _id_of(title: str, *others: str) -> str:
    words = re.findall(r"[^\W_]+", title[:40].lower())
    return "-".join([*words, _digest("\n".join([title, *others]))]) if title or any(others) else ""


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]
