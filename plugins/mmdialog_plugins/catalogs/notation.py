"""How a catalog writes prices and dates. Where one cell is ambiguous, the others may settle it."""

import re
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from functools import lru_cache

from mmdialog.data import read_price
from mmdialog_plugins.catalogs.cells import read_day

_FRACTION = re.compile(r"(?<![\d.,])(\d+)([.,])(\d+)(?![\d.,])")
_EXPONENT = re.compile(r"-?\d(\.\d+)?[eE][-+]\d\d?")
# A mark before other than three digits, after more than three or a lone zero, or after a mark of the other kind.
_DECIMAL_MARK = re.compile(
    r"\d([.,])(?:\d\d?|\d{4,})(?![\d.,]*\d)|(?:\d{4}|(?<![\d.,])0)([.,])\d|,\d{3}(\.)\d|\.\d{3}(,)\d"
)
_THREE_DECIMALS_OR_THOUSANDS = re.compile(r"(?<![\d.,])\d+([.,])\d{3}(?![\d.,]*\d)")
_NEGATIVE = re.compile(r"(?:'-|\u2212)([\d.,]+)|\(([\d.,]+)\)|([\d.,]+)-")
_INSTEAD_OF_A_PRICE = re.compile(
    r"(?!free$)\D+$|\D*?\b(?:call|ask\b|request|quote|contact|[ei]nquir|phone|t[eé]l\b|whatsapp|anfrage|devis|demande"
    r"|consult[ae]r?\b|llam|richiesta|aanvraag|zapytanie|запрос|звони)",
    re.IGNORECASE,
)
_SHORT_DAY = re.compile(r"(\d\d?)([./-]) ?(\d\d?)\2 ?(\d\d|\d{4})\b")
_AMERICAN_TIME = re.compile(r"/\d\d,? \d\d?:\d\d [AP]M")


def plain_number(cell: str) -> str:
    """Undoes what pandas and spreadsheets make of a number: "NaN" for none, and "1.5E+06" for a large one."""
    if _EXPONENT.fullmatch(cell):
        return f"{Decimal(cell):f}"
    return "" if cell.lower() in ("nan", "n/a", "null") else cell


def without_false_price(text: str) -> str:
    """Words such as "Call for price" stay, unless a part would pass for an amount or a currency, as in "Call 0800"."""
    is_wording = not text[:1].isdigit() and _INSTEAD_OF_A_PRICE.match(text)
    return "" if is_wording and read_price(text) != (None, "") else text


def signed(quantity: str) -> str:
    """With a plain minus sign, where a ledger writes "(2)" or "2-"."""
    return f"-{found[found.lastindex or 0]}" if (found := _NEGATIVE.fullmatch(quantity)) else quantity


def decimal_mark(prices: Iterable[str]) -> str:
    """The mark that the prices agree on, or "" if none shows one."""
    marks = {found[found.lastindex or 0] for price in prices if (found := _DECIMAL_MARK.search(price))}
    return marks.pop() if len(marks) == 1 else ""


def mark_if_needed(mark: str, *prices: str) -> str:
    """For `Item.decimal_mark`: without it, three decimals would be read as thousands."""
    return mark if mark in _THREE_DECIMALS_OR_THOUSANDS.findall(" ".join(prices)) else ""


@lru_cache(maxsize=2**14)
def shown_price(text: str, mark: str) -> str:
    """ "52.000000" as "52", and "12.500" as "12.50". Three decimals remain only where the third counts."""

    def shown(number: re.Match[str]) -> str:
        whole, separator, decimals = number.groups()
        if len(decimals) == 3 and separator != mark:
            return whole + decimals
        if len(decimals) == 2:
            return number[0]
        if len(decimals := decimals.rstrip("0")) > 3:
            whole, decimals = f"{float(f'{whole}.{decimals}'):.2f}".split(".")
        return f"{whole}{separator}{decimals:0<2}" if decimals else whole

    return _FRACTION.sub(shown, text)


def day_is_first(dates: Iterable[str]) -> bool | None:
    """Whether dates such as 5/1/27 start with the day. None if none of them shows it."""
    orders, american = set(), False
    for text in dates:
        if short := _SHORT_DAY.match(text):
            orders |= {first for first, part in ((True, short[1]), (False, short[3])) if int(part) > 12}
            american = american or bool(_AMERICAN_TIME.search(text))
    return orders.pop() if len(orders) == 1 else False if american and not orders else None


def possible_days(text: str, day_first: bool | None) -> set[date]:
    spellings = [text]
    if short := _SHORT_DAY.match(text):
        first, separator, second, year = short.groups()
        year = year if len(year) == 4 else f"20{year}"
        by_order = {True: f"{year}-{second}-{first}", False: f"{year}-{first}-{second}"}
        order = True if separator == "." else day_first
        spellings = list(by_order.values()) if order is None else [by_order[order]]
    return {day for each in spellings if (day := read_day(each))}


def sale_day(text: str, day_first: bool | None) -> date | None:
    """None if the text is no date, or could be two. Which of two past days is meant changes no price."""
    days = possible_days(text, day_first)
    return max(days) if len(days) == 1 or (days and max(days) < date.today()) else None
