"""Knows WooCommerce's columns in any language: it translates their headers, but not their order or their values."""

import re
from itertools import product

from mmdialog_plugins.catalogs.exports.header import NAME_IT, Header
from mmdialog_plugins.catalogs.tables import Table

_MEASURES = ("weight", "length", "width", "height")
ORDER = (
    *("id", "type", "sku", "gtin, upc, ean, or isbn", "name", "published", "is featured?", "visibility in catalog"),
    *("short description", "description", "date sale price starts", "date sale price ends", "tax status", "tax class"),
    *("in stock?", "stock", "low stock amount", "backorders allowed?", "sold individually?", *_MEASURES),
    *("allow customer reviews?", "purchase note", "sale price", "regular price", "categories", "tags"),
    *("shipping class", "images", "download limit", "download expiry days", "parent", "grouped products"),
    *("upsells", "cross-sells", "external url", "button text", "position"),
)
ATTRIBUTE = ("attribute 1 name", "attribute 1 value(s)", "attribute 1 visible", "attribute 1 global")
VISIBLE = {"visible": True, "hidden": False, "catalog": True, "search": True}

_LATER_ADDITIONS = ("gtin, upc, ean, or isbn", "low stock amount")
_TYPE = re.compile(r"(simple|variable|variation|grouped|external)(, \w+)*")
_UNIT = re.compile(r"[(\uff08].+[)\uff09]")
_FLAG = "[01]"
_VALUES = {
    "visibility in catalog": "|".join(VISIBLE),
    "tax status": "taxable|shipping|none",
    "allow customer reviews?": _FLAG,
    "regular price": r"[\d.,]+",
    "images": "https?://.+",
    "position": r"'?-?\d+",
}
# Without these, hidden products would be offered, or a wrong price shown.
_DECISIVE = ("published", "in stock?", "date sale price starts", "date sale price ends", "sale price", "regular price")


def is_translated_export(header: Header) -> bool:
    if "visibility in catalog" in header.names:
        return True
    if {"type", "name"} <= header.stated or _type_column(header) is None:
        return False
    return "published" in header.names or _visibility_column(header) is not None


def name_columns(header: Header, table: Table) -> None:
    if order := _full_width_order(header):
        header.names[: len(order)] = order
    for name, position in (("type", _type_column(header)), ("visibility in catalog", _visibility_column(header))):
        if position is not None and name not in header.names and not header.names[position]:
            header.names[position] = name
    _name_attributes(header)
    if not order and set(header.names) - set(header.labels) - {""}:  # Some header is translated.
        _refuse_unknown_columns(header, table)


def _type_column(header: Header) -> int | None:
    return next((position for position in (1, 0) if any(map(_TYPE.fullmatch, header.values(position)))), None)


def _visibility_column(header: Header) -> int | None:
    columns = enumerate(map(header.values, range(len(header.labels))))
    return next((at for at, values in columns if values & {"visible", "hidden"} and values <= VISIBLE.keys()), None)


def _full_width_order(header: Header) -> list[str]:
    """The columns of an export in which none was left out, if all that is known of the file agrees with them."""
    for dropped in product(*((name, "") for name in _LATER_ADDITIONS)):
        order = [name for name in ORDER if name not in dropped]
        if len(order) <= len(header.labels) and all(_fits(header, *each) for each in enumerate(order)):
            return order
    return []


def _fits(header: Header, position: int, name: str) -> bool:
    if name in _MEASURES:
        return bool(_UNIT.search(header.labels[position]))
    if header.names[position]:
        return header.names[position] == name
    return name not in header.names and _holds(header, position, _VALUES.get(name, "(?s).*"))


def _holds(header: Header, position: int, pattern: str) -> bool:
    return all(re.fullmatch(pattern, value) for value in header.values(position))


def _name_attributes(header: Header) -> None:
    """An attribute is four columns with one number, of which the last two hold flags. "Meta: …" is none."""
    numbers = [re.findall(r"\d+", label) if not re.search("[:\uff1a]", label) else [] for label in header.labels]
    for at in range(len(numbers) - 3):
        same_number = len(numbers[at]) == 1 and numbers[at : at + 4] == [numbers[at]] * 4
        if same_number and _holds(header, at + 2, _FLAG) and _holds(header, at + 3, _FLAG):
            names = [name.replace("1", numbers[at][0]) for name in ATTRIBUTE]
            if all(header.names[at + step] == name or name not in header.names for step, name in enumerate(names)):
                header.names[at : at + 4] = names


def _refuse_unknown_columns(header: Header, table: Table) -> None:
    """Stop at an unknown header that stands where a missing, decisive column would."""
    ranks = [ORDER.index(name) if name in ORDER else None for name in header.names]
    for position, label in enumerate(header.labels):
        if not label or header.names[position] or _UNIT.search(label) or re.search(r"[\d:]", label):
            continue
        before = max((rank for rank in ranks[:position] if rank is not None), default=-1)
        after = next((rank for rank in ranks[position:] if rank is not None), len(ORDER))
        if any(name in _DECISIVE and name not in header.names for name in ORDER[before + 1 : after]):
            raise table.error(
                table.header_number,
                f"this is a WooCommerce export, and its unknown column '{table.header[position]}' may decide what is "
                f"offered and at what price.\n{NAME_IT}",
            )
