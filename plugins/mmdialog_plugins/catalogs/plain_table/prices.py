"""What a shopper pays for each row of a table."""

import re
from collections.abc import Iterator
from datetime import date
from functools import lru_cache, partial

from mmdialog import Sale
from mmdialog.data import CatalogOptions, read_price
from mmdialog_plugins.catalogs.cells import is_placeholder, values_in, without_entities
from mmdialog_plugins.catalogs.notation import (
    day_is_first,
    decimal_mark,
    mark_if_needed,
    plain_number,
    sale_day,
    shown_price,
    without_false_price,
)
from mmdialog_plugins.catalogs.offers import sale_of, with_currency
from mmdialog_plugins.catalogs.plain_table.columns import Columns

_LONG_FRACTION = re.compile(r"\d[.,]\d{4}")
_ZERO = re.compile(r"[^\d\s]{0,3} ?0[0.,]* ?[^\d\s]{0,3}")
_NO_DAY = re.compile(r"[0\W]*")


def price_in(cell: str) -> str:
    """The text of a price, or "" for a placeholder. Systems write 0 for a price that was never set."""
    text = without_entities(next(iter(values_in(cell, ("price", "amount", "value"))), "").strip('"'))
    if _ZERO.fullmatch(text := without_false_price(plain_number(text))):
        return ""
    if _LONG_FRACTION.search(text):
        return shown_price(text, ".")  # As databases write them: 19.9000.
    return "" if text.lower() in ("na", "none") or not any(map(str.isalnum, text)) or text[0] == "#" else text


def prices_of(columns: Columns, catalog: CatalogOptions) -> Iterator[tuple[str, Sale | None, str]]:
    """For each row, the `price`, `sale` and `decimal_mark` of its item."""
    named = (catalog.price, catalog.sale_price, catalog.discount_amount, catalog.discount_percent)
    regular, reduced, amounts, percents = (columns.read(name, price_in) for name in named)
    mark = decimal_mark({*regular, *reduced}) or ("." if columns.table.unit == "row" else "")
    if catalog.discount_amount or catalog.discount_percent:
        discounted = map(partial(_discounted, mark=mark), regular, amounts, percents)
        reduced = [stated or computed for stated, computed in zip(reduced, discounted, strict=True)]
    currencies = columns.read(catalog.currency_column, lambda cell: "".join(values_in(cell)[:1]) or catalog.currency)
    starts, ends = (_days(columns, name) for name in (catalog.sale_starts, catalog.sale_ends))

    @lru_cache(maxsize=2**16)
    def priced(
        price: str, sale_price: str, currency: str | None, starts: date | None, ends: date | None
    ) -> tuple[str, Sale | None, str]:
        own_mark = mark_if_needed(mark, price, sale_price)
        price, sale_price = with_currency(price, currency), with_currency(sale_price, currency)
        if not (sale_price and read_price(sale_price, own_mark)[0]):
            return price, None, own_mark
        if price and (starts or ends):
            return sale_price, Sale(sale_price, price, starts, ends), own_mark
        return sale_price, sale_of(sale_price, price, decimal_mark=own_mark), own_mark

    return map(priced, regular, reduced, currencies, starts, ends)


def _discounted(price: str, amount: str, percent: str, mark: str) -> str:
    """The price less its discount, or "" if it has none. As in PrestaShop, an amount comes before a percentage."""
    regular, currency = read_price(price, mark_if_needed(mark, price))
    discount = read_price(amount or percent, mark_if_needed(mark, amount or percent))[0]
    if not (regular and discount):
        return ""
    paid = regular - discount if amount and "%" not in amount else regular * (1 - discount / 100)
    return with_currency(f"{paid:.2f}".replace(".", mark or "."), currency) if paid > 0 else ""


def _days(columns: Columns, name: str | None) -> list[date | None]:
    cells = [cell for cell in dict.fromkeys(columns[name]) if not (_NO_DAY.fullmatch(cell) or is_placeholder(cell))]
    day_first = day_is_first(cells)
    days = {cell: sale_day(cell, day_first) for cell in cells}
    if name and (unclear := next((cell for cell, day in days.items() if day is None), None)):
        raise columns.error_at(name, unclear, f"'{unclear}' in '{name}' is no clear date. Write it as 2027-01-31.")
    return columns.read(name, days.get)
