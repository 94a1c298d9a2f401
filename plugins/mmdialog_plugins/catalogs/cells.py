"""What a catalog's cells hold: numbers, category paths, lists, prices, dates and HTML."""

import math
import re
from collections.abc import Iterable
from datetime import date, datetime
from functools import lru_cache
from html.parser import HTMLParser

import dateutil.parser

from mmdialog.data import normalise_label, tidy

_PATH_STEP = re.compile(r" > |(?<=[^\W\d])>(?=[^\W\d])")  # Not the sign in "ages >5".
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
        case list():
            return ", ".join(filter(None, map(as_text, value)))
    return str(value)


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


def lowest_price(prices: Iterable[str]) -> str:
    """The lowest of one shop's prices, as it is written."""
    return min(filter(None, prices), key=_amount, default="")


def _amount(price: str) -> float:
    whole, *cents = re.split(r"[.,](?=\d{1,2}\D*$)", price)
    digits = ".".join(re.sub(r"\D", "", part) for part in [whole, *cents])
    return float(digits) if digits else math.inf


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
