"""Guesses what each column of a product table means."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import permutations
from pathlib import Path
from typing import Any

from mmdialog.core.errors import UserError
from mmdialog.core.findings import Findings
from mmdialog.data.catalog_options import CatalogOptions
from mmdialog.data.catalog_photos import PhotoFinder, is_url, photos_by_stem
from mmdialog.data.catalog_table import EXPORT_COLUMNS, export_format, read_products
from mmdialog.data.cells import category_path
from mmdialog.data.photos import PHOTO_SUFFIXES
from mmdialog.data.tables import open_table
from mmdialog.pipeline.catalog_init import columns as names
from mmdialog.pipeline.catalog_init.columns import Column, sample_columns

LIKELY_HEADERS = EXPORT_COLUMNS | names.ID | names.TITLE | names.CATEGORY | names.PRICE | names.ATTRIBUTE
_NESTED = 0.85
_NAMES_TRIED = 50


def guess_catalog(table: Path, images: Path | None = None) -> CatalogOptions:
    """The `catalog` block for a table or an export. Without `images`, photos are looked for beside the table."""
    table, images = table.expanduser().resolve(), images and images.expanduser().resolve()
    downloads = table.with_name(f"{table.stem}-photos")
    with open_table(table, (), LIKELY_HEADERS) as opened:
        export = export_format(opened)
        columns = [] if export else sample_columns(opened)
    if export:
        options = CatalogOptions(path=table, format=export)
        photos = PhotoFinder(options)
        ids = [product.id for product in read_products(options, photos, Findings())]
        folder = images or (downloads if photos.unfetched else _folder_named_by(ids, table))
        return options.model_copy(update={"images": folder})
    _refuse_unreadable(columns, table)
    found = _Roles(columns)
    if found.id is None:
        raise UserError(f"{table}: no column tells the products apart. Add an `id` column with a value for each.")
    photo, folder = _photos(found.photo, found.id, table, images, downloads)
    single = {"id": found.id, "title": found.title, "photo": photo, "price": found.price, "link": found.link}
    single |= {"tags": found.tags, "details": found.details}
    stated: dict[str, Any] = {key: column.name for key, column in single.items() if column}
    return CatalogOptions(
        path=table,
        images=folder,
        taxonomy=tuple(column.name for column in found.taxonomy),
        attributes=tuple(column.name for column in found.attributes),
        **stated,
    )


def _refuse_unreadable(columns: list[Column], table: Path) -> None:
    if not columns:
        raise UserError(f"{table}: there are no products below the header.")
    # WooCommerce translates its headers, but not these values.
    fixed_values = [{"simple", "variable", "variation"}, {"visible", "hidden"}]
    if all(any(column.share(values.__contains__) > 0.5 for column in columns) for values in fixed_values):
        raise UserError(
            f"{table}: this looks like a WooCommerce export with translated headers, so its hidden products cannot "
            "be told apart. Set your WordPress profile's language to English, and export again."
        )


class _Roles:
    """Each role takes the best of the columns that are left, the surest roles first."""

    def __init__(self, columns: list[Column]) -> None:
        self.left = list(columns)
        self.photo = self._take(_holds_photos, lambda c: c.counts.total())
        self.link = self._take(
            lambda c: not _holds_photos(c) and (c.share(is_url) > 0.5 or c.is_named(names.LINK)),
            lambda c: (c.is_named(names.LINK), c.variety),
        )
        self.left = [c for c in self.left if not _holds_photos(c) and c.share(is_url) <= 0.5]
        self.id = self._take(lambda c: c.is_named(names.ID), lambda c: (c.is_unique, c.variety > 0.5, "id" in c.words))
        self.left = [c for c in self.left if not c.mentions(names.INTERNAL)]
        self.price = self._take(_holds_prices, lambda c: (c.is_named(names.PRICE), c.counts.total()))
        self.left = [c for c in self.left if not c.mentions(names.PRICE)]
        self.tags = self._take(lambda c: c.is_named(names.TAGS), lambda c: c.counts.total())
        self.title = self._take(
            lambda c: c.mentions(names.TITLE) and not c.mentions(names.CATEGORY | names.ATTRIBUTE),
            lambda c: (c.is_named(names.TITLE), c.variety),
        )
        self.id = self.id or self._take(
            lambda c: c.is_unique and c.share(lambda value: re.search(r"\d", value) and " " not in value) > 0.9,
            lambda c: c.mentions(names.ID),
        )
        self.title = self.title or self._take(
            lambda c: (
                c.variety > 0.5
                and c.length <= 100
                and not c.is_numeric
                and not c.mentions(names.CATEGORY | names.ATTRIBUTE)
                and not c.is_categorical
            ),
            lambda c: round(c.variety, 1),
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
    if column.mentions(names.PRICE):
        return column.share(re.compile(r"\d").search) > 0.5
    return column.is_numeric and column.share(re.compile("[$€£¥₹]").search) > 0.5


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


def _photos(
    column: Column | None, ids: Column, table: Path, images: Path | None, downloads: Path
) -> tuple[Column | None, Path | None]:
    """The photo column, if its files can be had, and the folder."""
    if column and column.share(is_url) > 0.5:
        return column, images or _folder_named_by(ids.cells, table) or downloads
    if column:
        files = list(filter(None, column.cells))
        files = files[:: max(1, len(files) // _NAMES_TRIED)]
        for folder in [images] if images else _folders_beside(table):
            if any(os.path.isfile(folder / file) for file in files):
                return column, folder
    return None, images or _folder_named_by(ids.cells, table)


def _folder_named_by(ids: Iterable[str], table: Path) -> Path | None:
    """The folder beside the table that has the most photos named after these ids."""
    wanted, counts = set(ids), {}
    for folder in _folders_beside(table):
        with suppress(OSError):
            counts[folder] = len(wanted & photos_by_stem(folder).keys())
    return max(filter(counts.get, counts), key=counts.__getitem__, default=None)


def _folders_beside(table: Path) -> list[Path]:
    return [table.parent, *sorted(filter(os.path.isdir, table.parent.iterdir()))]
