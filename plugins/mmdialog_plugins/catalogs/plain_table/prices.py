"""What a shopper pays for each row of a table."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from functools import lru_cache

from mmdialog import Sale
from mmdialog.data import CatalogOptions, read_price
from mmdialog_plugins.catalogs.cells import is_placeholder, values_in, without_entities
from mmdialog_plugins.catalogs.exports.notation import day_is_first, plain_number, possible_days, shown_price
from mmdialog_plugins.catalogs.offers import sale_of, with_currency
from mmdialog_plugins.catalogs.plain_table.columns import Columns

_THREE_DECIMALS_OR_THOUSANDS = re.compile(r"(?<![\d.,])\d+([.,])\d{3}(?![\d.,]*\d)")
# A mark before other than three digits, after more than three or a lone zero, or after a mark of the other kind.
_DECIMAL_MARK = re.compile(
    r"\d([.,])(?:\d\d?|\d{4,})(?![\d.,]*\d)|(?:\d{4}|(?<![\d.,])0)([.,])\d|,\d{3}(\.)\d|\.\d{3}(,)\d"
)
_LONG_FRACTION = re.compile(r"\d[.,]\d{4}")
_NO_DAY = re.compile(r"[0\W]*")


def price_in(cell: str) -> str:
    """The text of a price, or "" for a placeholder."""
    text = without_entities(next(iter(values_in(cell, ("price", "amount", "value"))), "").strip('"'))
    if _LONG_FRACTION.search(text := plain_number(text)):
        return shown_price(text, ".")  # As databases write them: 19.9000.
    return "" if text.lower() in ("na", "none") or not any(map(str.isalnum, text)) or text[0] == "#" else text


def decimal_mark_of(prices: Iterable[str]) -> str:
    """The mark that a column's prices agree on, if any shows one."""
    marks = {found[found.lastindex or 0] for price in prices if (found := _DECIMAL_MARK.search(price))}
    return marks.pop() if len(marks) == 1 else ""


def prices_of(columns: Columns, catalog: CatalogOptions) -> Iterator[tuple[str, Sale | None, str]]:
    """For each row, the `price`, `sale` and `decimal_mark` of its item."""
    regular, reduced = (columns.read(name, price_in) for name in (catalog.price, catalog.sale_price))
    mark = decimal_mark_of({*regular, *reduced}) or ("." if columns.table.unit == "row" else "")
    currencies = columns.read(catalog.currency_column, lambda cell: "".join(values_in(cell)[:1]) or catalog.currency)
    starts, ends = (_days(columns, name) for name in (catalog.sale_starts, catalog.sale_ends))

    @lru_cache(maxsize=2**16)
    def priced(
        price: str, sale_price: str, currency: str | None, starts: date | None, ends: date | None
    ) -> tuple[str, Sale | None, str]:
        needs_mark = mark in _THREE_DECIMALS_OR_THOUSANDS.findall(f"{price} {sale_price}")
        own_mark = mark if needs_mark else ""
        price, sale_price = with_currency(price, currency), with_currency(sale_price, currency)
        if not (sale_price and read_price(sale_price, own_mark)[0]):  # Many systems write 0 for "no sale".
            return price, None, own_mark
        if price and (starts or ends):
            return sale_price, Sale(sale_price, price, starts, ends), own_mark
        return sale_price, sale_of(sale_price, price, decimal_mark=own_mark), own_mark

    return map(priced, regular, reduced, currencies, starts, ends)


def _days(columns: Columns, name: str | None) -> list[date | None]:
    cells = [cell for cell in dict.fromkeys(columns[name]) if not (_NO_DAY.fullmatch(cell) or is_placeholder(cell))]
    day_first = day_is_first(cells)
    days = {cell: _only(possible_days(cell, day_first)) for cell in cells}
    if name and (unclear := next((cell for cell, day in days.items() if day is None), None)):
        raise columns.error_at(name, unclear, f"'{unclear}' in '{name}' is no clear date. Write it as 2027-01-31.")
    return columns.read(name, days.get)


def _only(days: set[date]) -> date | None:
    """Which of two past days is meant changes no price."""
    return max(days) if len(days) == 1 or (days and max(days) < date.today()) else None
