"""Reads single cells as the fields of a product."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import Any

from mmdialog.data import PHOTO_SUFFIXES, is_url, normalise_label
from mmdialog_plugins.catalogs.cells import (
    as_text,
    distinct_labels,
    is_placeholder,
    plain_text,
    structure_in,
    unguarded,
    values_in,
    without_entities,
)
from mmdialog_plugins.catalogs.plain_table.meanings import ATTRIBUTES, NAMED_VALUES, Meanings

_ADDRESS_KEYS = ("url", "src", "href", "link", "large", "hi_res", "image", "path")
_AFTER_A_FILE = re.compile(f"({'|'.join(map(re.escape, sorted(PHOTO_SUFFIXES)))}) ?[,;|].*", re.I)
_NAME_OF_A_VALUE = re.compile(r"[^\W\d] ?[:=]|[{<]")
_MARKUP = re.compile(r"</\w+>|<br ?/?>", re.I)


def text_in(cell: str) -> str:
    """A title or a value, as a page would show it."""
    if _is_bare(cell):
        return cell
    text = ", ".join(values_in(unguarded(cell)))
    return plain_text(text) if _MARKUP.search(text) else without_entities(text)


def details_in(cell: str) -> str:
    return cell if _is_bare(cell) and not is_placeholder(cell) else plain_text(" ".join(values_in(cell)))


def _is_bare(cell: str) -> bool:
    """Most cells hold neither markup nor a list, and need no parsing."""
    return "&" not in cell and "<" not in cell and cell[:1] not in "[{'"


def tags_in(cell: str) -> tuple[str, ...]:
    return distinct_labels(tag for value in values_in(cell) for tag in re.split("[,;|]", without_entities(value)))


def holds_pairs(header: str, cells: Iterable[str], meanings: Meanings) -> bool:
    """Whether a column such as "Specifications" lists names with values. One such as "Attribute 1" often does not."""
    return meanings.of(header) in NAMED_VALUES and any(map(_NAME_OF_A_VALUE.search, cells))


def attributes_in(cell: str, header: str, meanings: Meanings, only_pairs: bool) -> dict[str, str]:
    """One attribute, or the public ones of a cell such as {"Colour": "Red", "Cost": 4}.

    In a column of pairs, a cell that cannot be parsed may be private, and is left out.
    """
    pairs = [(name, as_text(value)) for name, value in _named_values(structure_in(cell))]
    public = [(name, value) for name, value in pairs if meanings.of(name) in ATTRIBUTES]
    if not (public or only_pairs):
        public = [(header, cell)]
    values = {normalise_label(name): distinct_labels(map(text_in, values_in(value))) for name, value in public}
    return {name: ", ".join(each) for name, each in values.items() if each}


def _named_values(structure: Any) -> Iterator[tuple[str, Any]]:
    for entry in structure if isinstance(structure, list) else [structure]:
        if isinstance(entry, dict):
            name, value = entry.get("name") or entry.get("key"), entry.get("value") or entry.get("values")
            yield from [(str(name), value)] if name and value else ((str(key), each) for key, each in entry.items())


def address_in(cell: str) -> str:
    """The first URL or path in a cell."""
    if cell.startswith("http"):
        return cell
    address = next(iter(values_in(cell, _ADDRESS_KEYS)), "").strip('"')
    return f"https:{address}" if address.startswith("//") else address


def link_in(cell: str, shop_url: str | None) -> str:
    link = address_in(cell)
    return f"{shop_url}/{link.lstrip('/')}" if link and shop_url and not is_url(link) else link


def photo_in(cell: str) -> str:
    if "://" in (photo := address_in(cell)):
        return photo
    return "" if photo.lower() in ("na", "none") else _AFTER_A_FILE.sub(r"\1", photo)


def has_photo_suffix(address: str) -> bool:
    return os.path.splitext(address.partition("?")[0])[1].lower() in PHOTO_SUFFIXES
