"""Decides which of a table's prices a shopper pays."""

import re
from pathlib import Path

from mmdialog import UserError
from mmdialog.data import read_price
from mmdialog_plugins.catalogs.init.columns import Column
from mmdialog_plugins.catalogs.plain_table.meanings import PRICES, Meanings, words_of
from mmdialog_plugins.catalogs.plain_table.prices import price_in

_ROWS_COMPARED = 500
_REGULAR = ("price", "retail price", "list price")
_AS_IN_A_SUPPLIERS_LIST = {("price", "retail price"), ("price before tax", "list price"), ("unit price", "list price")}


def price_columns(columns: list[Column], file: Path) -> tuple[Column | None, Column | None]:
    """The columns for `price` and `sale_price`. If they cannot be told, the user is asked."""
    priced = [column for column in columns if might_be_price(column)]
    ranked = sorted((each for each in priced if each.meaning in PRICES), key=lambda each: PRICES.index(each.meaning))
    if not ranked and len(priced) > 1:
        raise _unclear(priced, file)
    sale = ranked.pop(0) if len(ranked) > 1 and ranked[0].meaning == "sale price" else None
    if not ranked:
        return None, None
    price, *others = [each for each in ranked if each.share(_amount)] or ranked
    has_rival = any(each.meaning == price.meaning and each.cells != price.cells for each in others)
    if has_rival or (sale and (price.meaning == sale.meaning or _is_mostly_below(price, sale))):
        raise _unclear([sale, *ranked] if sale else ranked, file)
    if sale:
        return price, sale
    higher = [each for each in others if each.meaning in _REGULAR and not _is_mostly_below(each, price)]
    if price.meaning == "selling price" and higher:
        return higher[0], price
    # In a supplier's list, "Price" beside "Retail price" is what the shop pays. A shop's own list names that "Cost".
    has_cost = any(each.mentions >= {"private", "price"} or "cost" in words_of(each.name) for each in columns)
    if not has_cost and any((price.meaning, each.meaning) in _AS_IN_A_SUPPLIERS_LIST for each in higher):
        raise _unclear(ranked, file)
    return price, None


def might_be_price(column: Column) -> bool:
    """An empty sale price counts, as a later table may fill it."""
    if column.meaning in PRICES:
        return column.share(_holds_a_number) > 0 or (column.meaning == "sale price" and not column.counts)
    is_other = column.meaning or column.mentions & {"private", "id", "category"}
    return bool(column.mentions & set(PRICES)) and not is_other and column.share(_holds_a_number) > 0.5


def currency_in(header: str, meanings: Meanings) -> str | None:
    """That of "Price (EUR)" or "Price £"."""
    codes = [word.upper() for word in words_of(header) if meanings.of_word(word) == "currency code"]
    return next(iter(codes + re.findall("[$€£¥₹₽₺₩]", header)), None)


def _holds_a_number(cell: str) -> bool:
    return bool(re.search(r"\d", cell))


def _amount(cell: str) -> float | None:
    return read_price(price_in(cell))[0]


def _is_mostly_below(low: Column, high: Column) -> bool:
    rows = [pair for pair in zip(low.cells, high.cells, strict=True) if all(pair)][:_ROWS_COMPARED]
    amounts = [(one, other) for a, b in rows if (one := _amount(a)) and (other := _amount(b))]
    return 2 * sum(one < other for one, other in amounts) > len(amounts)


def _unclear(candidates: list[Column], file: Path) -> UserError:
    names = ", ".join(f"'{each.name}'" for each in candidates)
    return UserError(
        f"{file}: it is unclear which of these a shopper pays: {names}.\n"
        "Name it, as in `mmdialog catalog init TABLE price=COLUMN`, and add `sale_price=COLUMN` for reductions."
    )
