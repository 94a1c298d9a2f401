"""Turns an export's categories, options and attributes into those of an `Item`."""

import re
from collections.abc import Iterable
from html import unescape

from mmdialog.data import normalise_label
from mmdialog_plugins.catalogs.cells import joined_attributes

_NO_CATEGORY = re.compile(r"uncategori[sz]ed|all products")
_PROMOTION = re.compile(r"(on )?sales?|offers|promotions|featured|new( arrivals| in)?|best ?sellers|clearance")


def main_path(paths: Iterable[list[str]]) -> tuple[tuple[str, ...], list[str]]:
    """The deepest path that says what a product is, and the steps of the others."""
    named = [path for path in paths if path and not _NO_CATEGORY.fullmatch(path[0])]
    main = max(named, key=lambda path: (not _PROMOTION.fullmatch(path[0]), len(path)), default=[])
    return tuple(main), [step for path in named for step in path if step not in main]


def options_of(pairs: Iterable[tuple[str, ...]]) -> dict[str, str]:
    return {name: value for name, value in map(_label, pairs) if name and value}


def attributes_of(pairs: Iterable[tuple[str, ...]]) -> dict[str, str]:
    return joined_attributes(map(_label, pairs))


def _label(pair: tuple[str, ...]) -> tuple[str, str]:
    name, value = (normalise_label(unescape(each)) for each in pair)
    return name, value.replace(", ", " / ")  # In `Item.attributes`, a comma and a space end a value.
