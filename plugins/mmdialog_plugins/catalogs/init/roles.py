"""Decides which column is the id, the title, a category and so on."""

import os
import re
from collections.abc import Callable
from itertools import permutations
from typing import Any

from mmdialog.data import PHOTO_SUFFIXES, is_url
from mmdialog_plugins.catalogs.cells import category_path
from mmdialog_plugins.catalogs.init import columns as names
from mmdialog_plugins.catalogs.init.columns import Column

_NESTED = 0.85


class Roles:
    """Each role takes the best of the columns that are left, the surest roles first."""

    def __init__(self, columns: list[Column], photo_stems: set[str]) -> None:
        self.left = list(columns)
        self.photo = self._take(_holds_photos, lambda c: c.counts.total())
        self.link = self._take(
            lambda c: not _holds_photos(c) and (c.share(is_url) > 0.5 or c.is_named(names.LINK)),
            lambda c: (c.is_named(names.LINK), c.variety),
        )
        self.left = [c for c in self.left if not _holds_photos(c) and c.share(is_url) <= 0.5]
        self.id = self._take(
            lambda c: c.is_named(names.ID),
            lambda c: (
                c.variety > 0.5,
                not photo_stems.isdisjoint(c.cells),
                c.is_unique,
                "id" in c.words,
                "sku" in c.words,
            ),
        )
        self.price = self._take(_holds_prices, lambda c: (c.is_named(names.PRICE), c.counts.total()))
        self.left = [c for c in self.left if c.mentions(names.ID) or not c.mentions(names.PRICE | names.INTERNAL)]
        self.tags = self._take(lambda c: c.is_named(names.TAGS), lambda c: c.counts.total())
        self.title = self._take(
            lambda c: c.is_named(names.TITLE) or (c.mentions(names.TITLE) and _could_be_titles(c)),
            lambda c: (c.is_named(names.TITLE), c.variety),
        )
        self.id = self.id or self._take(
            lambda c: c.is_unique and c.share(lambda value: re.search(r"\d", value) and " " not in value) > 0.9,
            lambda c: c.mentions(names.ID),
        )
        self.title = self.title or self._take(
            lambda c: _could_be_titles(c) and not c.mentions(names.ID), lambda c: round(c.variety, 1)
        )
        self.id = self.id or next((c for c in [self.title, *self.left] if c and c.is_unique), self.title)
        self.details = self._take(
            lambda c: c.mentions(names.DETAILS) or (c.length > 60 and not c.mentions(names.CATEGORY)),
            lambda c: (c.mentions(names.DETAILS), c.length),
        )
        self.taxonomy = _taxonomy([c for c in self.left if not c.is_numeric], self.title)
        attributes = [c for c in self.left if c not in self.taxonomy and _is_attribute(c)]
        # Colour is what shoppers most often ask for, and what a photo shows.
        self.attributes = sorted(attributes, key=lambda c: not c.mentions(names.COLOUR))

    def _take(self, fits: Callable[[Column], bool], merit: Callable[[Column], Any]) -> Column | None:
        best = max(filter(fits, self.left), key=merit, default=None)
        self.left = [column for column in self.left if column is not best]
        return best


def _holds_photos(column: Column) -> bool:
    if column.mentions(names.PHOTO) and column.share(is_url) > 0.5:
        return True
    return column.share(lambda value: os.path.splitext(value.partition("?")[0])[1] in PHOTO_SUFFIXES) > 0.5


def _holds_prices(column: Column) -> bool:
    if column.mentions(names.NOT_RETAIL):
        return False
    if column.mentions(names.PRICE):
        return column.share(re.compile(r"\d").search) > 0.5
    return column.is_numeric and column.share(re.compile("[$€£¥₹]").search) > 0.5


def _could_be_titles(column: Column) -> bool:
    if column.is_numeric or column.is_categorical or column.mentions(names.CATEGORY | names.ATTRIBUTE):
        return False
    return column.variety > 0.5 and column.length <= 100


def _is_attribute(column: Column) -> bool:
    if len(column.counts) < 2 or column.mentions(names.ID):
        return False
    return column.is_categorical or (column.mentions(names.ATTRIBUTE) and column.length <= 60)


def _taxonomy(columns: list[Column], title: Column | None) -> list[Column]:
    """Category columns, broadest first: by their paths, else their headers, else how their values behave."""
    if paths := [c for c in columns if c.share(lambda value: len(category_path(value)) > 1) > 0.2]:
        return paths[:1]
    plain = [c for c in columns if c.is_categorical and len(c.counts) > 1 and not c.mentions(names.ATTRIBUTE)]
    candidates = (
        [c for c in columns if c.is_named(names.CATEGORY)]
        or [c for c in plain if c.mentions(names.CATEGORY)]
        or _nested_pair(plain)
        or _most_in_titles(plain, title)
    )
    chain: list[Column] = []
    for column in sorted(candidates, key=lambda c: len(c.counts))[::-1]:
        # One that cuts across the narrower one, as a department may, serves better as an attribute.
        if not chain or chain[0].nesting_in(column) >= _NESTED:
            chain.insert(0, column)
    return chain


def _nested_pair(columns: list[Column]) -> list[Column]:
    for broad, narrow in permutations(columns, 2):
        # Anything nests in a column that hardly varies, and a column with hardly any repeats nests in anything.
        telling = max(broad.counts.values()) < 0.8 * len(broad.cells) and narrow.variety <= 0.5
        if telling and len(broad.counts) < len(narrow.counts) and narrow.nesting_in(broad) > 0.97:
            return [broad, narrow]
    return []


def _most_in_titles(columns: list[Column], title: Column | None) -> list[Column]:
    """A title tends to say what kind of thing a product is."""
    titles = [cell.lower() for cell in title.cells] if title else []

    def mentions(column: Column) -> int:
        return sum(
            bool(cell) and cell.lower().removesuffix("s") in each
            for cell, each in zip(column.cells, titles, strict=False)
        )

    return [best] if (best := max(columns, key=mentions, default=None)) and mentions(best) > len(titles) / 3 else []
