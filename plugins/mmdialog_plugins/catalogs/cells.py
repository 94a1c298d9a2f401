"""What a catalog's cells hold: numbers, category paths, lists, dates and HTML."""

import ast
import json
import math
import re
import warnings
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from functools import lru_cache
from html import unescape
from html.parser import HTMLParser
from typing import Any

import dateutil.parser

from mmdialog.data import normalise_label, tidy

_PATH_STEP = re.compile(r" > |(?<=[^\W\d])>(?=[^\W\d])")  # Not the sign in "ages >5".
_PLACEHOLDERS = frozenset(
    {"n/a", "#n/a", "n.a.", "null", "nan", "<na>", "\\n", "undefined", "-", "--", "\u2013", "\u2014"}
)
_ENTITY = re.compile(r"&(?:amp;)*(#?\w+;)")
_FORMULA_GUARD = re.compile(r"^'(?=[-=+@])")
_LONGEST_STRUCTURE = 100_000
_DOTTED_DAY = re.compile(r"\d\d?\. ?\d\d?\. ?\d{4}")
_INLINE_TAGS = frozenset({"a", "b", "em", "font", "i", "small", "span", "strong", "sub", "sup", "u"})
_UNSEEN_TAGS = frozenset({"script", "style"})


def as_text(value: object) -> str:
    """A JSON or spreadsheet value as a CSV file would hold it: 15970.0 is "15970"."""
    match value:
        case str():
            return value.encode(errors="replace").decode()  # JSON may hold half of a surrogate pair.
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return "" if math.isnan(value) else str(int(value)) if value.is_integer() else f"{value:.15g}"
        case datetime():
            return str(value).removesuffix(" 00:00:00")
        case list() | dict():
            return as_text(json.dumps(value, ensure_ascii=False)) if value else ""
    return str(value)


def is_placeholder(cell: str) -> bool:
    """Whether a program or a person wrote this for "nothing". "NA" and "None" can be values."""
    return cell.lower() in _PLACEHOLDERS


def unguarded(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from taking "-4" for a formula."""
    return _FORMULA_GUARD.sub("", cell) if cell.startswith("'") else cell


def structure_in(cell: str) -> list[Any] | dict[Any, Any] | None:
    """The list or object in a cell, written as JSON or as pandas saves it."""
    if cell[:1] + cell[-1:] not in ("[]", "{}"):
        return None
    try:
        try:
            value = json.loads(cell)
        except ValueError:
            with warnings.catch_warnings(action="ignore"):
                value = ast.literal_eval(cell[:_LONGEST_STRUCTURE])
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
    return value if isinstance(value, list | dict) else None


def values_in(cell: str, keys: Sequence[str] = ("name", "title", "label", "value", "text")) -> list[str]:
    """A cell's one value, or those of its JSON. An object stands for the first of the `keys` that it has."""
    if (structure := structure_in(cell)) is None:
        return [] if not cell or is_placeholder(cell) else [cell]
    values: list[str] = []
    left: list[Any] = [structure]
    while left:
        match left.pop():
            case list() as entries:
                left += reversed(entries)
            case dict() as entry:
                left += [entry[key] for key in keys if entry.get(key)][:1]
            case value:
                values.append(tidy(as_text(value)))
    return [value for value in values if value and not is_placeholder(value)]


def without_entities(text: str) -> str:
    """ "Acme&trade;" as "Acme™". Only whole entities count, so "Cut&copy" stays."""
    return tidy(_ENTITY.sub(lambda found: unescape(f"&{found[1]}"), text)) if "&" in text else text


def category_path(cell: str) -> list[str]:
    """The steps of a tidied cell such as "Clothing > Hats"."""
    if ">" not in cell:
        return [cell.lower()] if cell else []
    return [step for step in _PATH_STEP.split(cell.lower()) if step]


def distinct_labels(values: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(normalise_label, values))))


def joined_attributes(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Names and values as `Item.attributes`."""
    values: dict[str, list[str]] = {}
    for name, value in pairs:
        if name.strip() and value.strip():
            values.setdefault(normalise_label(name), []).append(value)
    return {name: ", ".join(distinct_labels(each)) for name, each in values.items()}


@lru_cache(maxsize=4096)
def read_day(text: str) -> date | None:
    """The day that a cell names. None if it is no whole date, or could be two, as 01/02/2027 could."""
    if not (year := re.search(r"\d{4}", text)):
        return None
    day_first = [False] if year.start() == 0 else [True] if _DOTTED_DAY.match(text) else [False, True]
    try:
        # A part that the text lacks is taken from the default, so two defaults give two days.
        days = {
            dateutil.parser.parse(text, default=default, dayfirst=order, ignoretz=True).date()
            for order in day_first
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        }
    except (ValueError, OverflowError):
        return None
    return days.pop() if len(days) == 1 else None


def plain_text(html: str) -> str:
    """The words that a browser would show."""
    if "<" not in html and "&" not in html:
        return tidy(html)
    parser = _TextOnly()
    parser.feed(html.replace("<![", "<!-"))  # Word's "<![if ...]>" and its like can make the parser raise.
    parser.close()
    return tidy("".join(parser.pieces))


class _TextOnly(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.unseen = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)
        self.unseen = tag in _UNSEEN_TAGS

    def handle_endtag(self, tag: str) -> None:
        self.unseen = False
        self.pieces.append("" if tag in _INLINE_TAGS else " ")

    def handle_data(self, data: str) -> None:
        if not self.unseen:
            self.pieces.append(data)
