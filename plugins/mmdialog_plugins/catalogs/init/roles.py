"""Decides which column is the id, the title, a category and so on. Only a header that is recognised gets a role."""

import re
from collections.abc import Callable
from functools import cmp_to_key
from itertools import compress
from pathlib import Path
from typing import Any

from mmdialog.data import CatalogOptions, is_url, normalise_label
from mmdialog_plugins.catalogs.cells import structure_in
from mmdialog_plugins.catalogs.init.columns import Column
from mmdialog_plugins.catalogs.init.prices import discount_columns, price_columns
from mmdialog_plugins.catalogs.plain_table.categories import CategoryCells
from mmdialog_plugins.catalogs.plain_table.fields import address_in, has_photo_suffix
from mmdialog_plugins.catalogs.plain_table.meanings import ATTRIBUTES, NAMED_VALUES, record_kind, words_of
from mmdialog_plugins.catalogs.plain_table.variants import VARIANT_HEADERS, records_in

_NESTED = 0.85
_LONGEST_TITLE, _LONGEST_VALUE = 120, 300
_ODOO_REFERENCE = re.compile(r"[a-z\d_]+\.[a-z\d]+_\w+")  # As in "__export__.product_category_3".


class Roles:
    """Each role that the user did not state takes the best of the columns that are left, the surest roles first."""

    def __init__(self, columns: list[Column], stated: CatalogOptions, photo_stems: set[str]) -> None:
        self.columns, self.stated = columns, stated
        named = {normalise_label(name) for name in stated.columns() if name != "id"}
        self.left = [column for column in columns if normalise_label(column.name) not in named]
        self.single: dict[str, Column] = {}
        self._take_prices(stated.path)
        self.left = [column for column in self.left if column.counts]
        self._take("photo", holds_photos, lambda c: (c.share(_is_address) > 0.5, round(c.variety, 1)))
        self._take("link", lambda c: c.meaning == "link" and c.share(_is_address) > 0.5, lambda c: c.variety)
        self._take("tags", lambda c: c.meaning == "tags", lambda c: c.counts.total())
        self._take("title", lambda c: c.meaning == "title", lambda c: (not c.is_numeric, round(c.variety, 1)))
        self._take("title", _serves_as_title, lambda c: (c.meaning == "product", c.variety))
        self._take_id(photo_stems)
        self._take("details", _serves_as_details, lambda c: (c.meaning == "details", c.length * c.counts.total()))
        self.left = list(filter(_describes, self.left))
        self.taxonomy = [] if stated.taxonomy else _taxonomy([c for c in self.left if c.meaning == "category"])
        attributes = [c for c in self.left if c not in self.taxonomy and _is_attribute(c)]
        # Colour is what shoppers most often ask for, and what a photo shows.
        self.attributes = sorted(attributes, key=lambda c: c.meaning != "colour")

    def _take(self, key: str, fits: Callable[[Column], bool], merit: Callable[[Column], Any] = lambda c: 0) -> None:
        if key in self.stated.model_fields_set:
            name = normalise_label(getattr(self.stated, key) or "")
            best = next((column for column in self.columns if normalise_label(column.name) == name), None)
        else:
            best = self.single.get(key) or max(filter(fits, self.left), key=merit, default=None)
        if best:
            self.single[key] = best
            self.left = [column for column in self.left if column is not best]

    def _take_prices(self, file: Path) -> None:
        regular, sale = (None, None) if "price" in self.stated.model_fields_set else price_columns(self.left, file)
        self._take("price", lambda c: c is regular)
        self._take("sale_price", lambda c: c is sale)
        discounts = discount_columns(self.left, regular, file) if regular and not sale else []
        self._take("discount_amount", lambda c: c in discounts and c.meaning == "discount amount")
        self._take("discount_percent", lambda c: c in discounts and c.meaning == "discount percent")
        if self.single.keys() & {"sale_price", "discount_amount", "discount_percent"}:
            self._take("sale_starts", lambda c: c.meaning == "sale starts")
            self._take("sale_ends", lambda c: c.meaning == "sale ends")
        if "price" in self.single:
            self._take("currency_column", lambda c: c.meaning == "currency" and bool(c.counts) and not c.is_numeric)

    def _take_id(self, photo_stems: set[str]) -> None:
        title = self.single.get("title")

        def names_photos(column: Column) -> bool:
            return column.variety > 0.5 and not photo_stems.isdisjoint(column.cells)

        def is_sound(column: Column) -> bool:
            """Rows that share an id share a title."""
            titles = map(str.lower, title.cells) if title else range(len(column.cells))
            return len(set(zip(column.cells, titles, strict=True))) == len(set(column.cells))

        def fits(column: Column) -> bool:
            is_code = column.meaning == "product" and column.share(lambda value: " " not in value) > 0.9
            is_plain = words_of(column.name) in (["id"], ["sku"])
            is_id = column.meaning == "id" and (is_plain or column.variety > 0.5 or is_sound(column))
            is_free = not column.mentions - {"id"} and column.variety == 1
            is_filled = all(compress(column.cells, title.cells) if title else column.cells)
            return is_filled and (is_id or is_code or (is_free and not column.is_numeric and names_photos(column)))

        def merit(column: Column) -> tuple[bool, ...]:
            words = words_of(column.name)
            return is_sound(column), names_photos(column), "id" in words, column.variety == 1, "sku" in words

        self._take("id", fits, merit)
        if title and title.variety == 1 and names_photos(title):
            self.single.setdefault("id", title)


def holds_photos(column: Column) -> bool:
    if column.meaning == "photo" and column.share(lambda cell: is_url(address_in(cell))) > 0.3:
        return True
    return column.meaning in ("photo", "link") and column.share(lambda cell: has_photo_suffix(address_in(cell))) > 0.5


def lists_variants(column: Column) -> bool:
    """Such a column is read without being named."""
    return column.name.lower() in VARIANT_HEADERS and column.share(records_in) > 0


def _is_address(cell: str) -> bool:
    return is_url(address := address_in(cell)) or address.startswith("/")


def _serves_as_title(column: Column) -> bool:
    """In a stock list, the name is often under "Item" or "Description"."""
    if column.meaning == "product":
        return column.share(lambda value: " " in value or not re.search(r"\d", value)) > 0.5
    is_model = column.meaning == "attribute" and words_of(column.name)[0].startswith("mod")
    return (column.meaning == "details" or is_model) and column.length <= _LONGEST_TITLE and column.variety > 0.5


def _serves_as_details(column: Column) -> bool:
    """Specifications do only as running text, since named values may include a cost."""
    if column.meaning == "specifications":
        return not (column.is_numeric or column.share(structure_in) or column.share(_is_address) > 0.5)
    return column.meaning == "details" and not column.is_numeric


def _describes(column: Column) -> bool:
    """Whether its values mean anything to a shopper, as a category's number or the type "simple" do not."""
    if column.meaning == "category" and (column.is_numeric or column.share(_is_internal) == 1):
        return False
    return column.share(_is_address) < 0.5 and column.share(lambda value: value.strip("0.,")) > 0


def _is_internal(category: str) -> bool:
    return len(category) == 1 or bool(record_kind(category) or _ODOO_REFERENCE.fullmatch(category))


def _is_attribute(column: Column) -> bool:
    if column.meaning == "category":
        return len(column.counts) > 1 and not _holds_paths(column) and not column.share(structure_in)
    if lists_variants(column):
        return False
    if column.meaning in NAMED_VALUES:
        return column.share(structure_in) > 0.5
    return column.meaning in ATTRIBUTES and column.length <= _LONGEST_VALUE


def _holds_paths(column: Column) -> bool:
    reader = CategoryCells(column.name, column.counts)
    return column.share(lambda cell: any(len(path) > 1 for path in reader.paths(cell))) > 0.2


def _broader_first(one: Column, other: Column) -> int:
    """Only the rows that fill both count, as a subcategory that few products have has few values too."""
    pairs = [(a, b) for a, b in zip(one.cells, other.cells, strict=True) if a in one.counts and b in other.counts]
    return len({a for a, _ in pairs}) - len({b for _, b in pairs}) or other.counts.total() - one.counts.total()


def _taxonomy(columns: list[Column]) -> list[Column]:
    """A column of paths, or else the columns that nest, broadest first."""
    paths = [column for column in columns if _holds_paths(column)]
    chain: list[Column] = []
    for column in sorted((c for c in columns if c not in paths), key=cmp_to_key(_broader_first))[::-1]:
        # One that cuts across the narrower one, as a department may, serves better as an attribute.
        if not chain or (chain[0].cells != column.cells and chain[0].nesting_in(column) >= _NESTED):
            chain.insert(0, column)
    # A scraped page's breadcrumbs start at "Home" and vary with the way that led to it.
    written = [column for column in paths if column.share(structure_in) < 0.5]
    return written[:1] or (chain if len(chain) > 1 else paths[:1] or chain)
