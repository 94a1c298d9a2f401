"""Decides which of a table's prices a shopper pays."""

import re
from pathlib import Path

from mmdialog import UserError
from mmdialog.data import read_price
from mmdialog_plugins.catalogs.init.columns import Column
from mmdialog_plugins.catalogs.plain_table.meanings import PRICES, Meanings, words_of
from mmdialog_plugins.catalogs.plain_table.prices import price_in

_ROWS_COMPARED = 500


def price_columns(columns: list[Column], file: Path) -> tuple[Column | None, Column | None]:
    """The regular price and the sale price. If they cannot be told, the user is asked."""
    priced = [column for column in columns if might_be_price(column)]
    ranked = sorted((each for each in priced if each.meaning in PRICES), key=lambda each: PRICES.index(each.meaning))
    if not ranked:
        if len(priced) > 1:
            raise _unclear(priced, file)
        return None, None
    paid, *others = ranked
    regular = paid
    if paid.meaning == "sale price" and others:
        regular, *others = others
        if _is_mostly_below(regular, paid):
            raise _unclear(ranked, file)
    if any(each.meaning in (paid.meaning, regular.meaning) and each.cells != regular.cells for each in others):
        raise _unclear(ranked, file)
    # In a supplier's list, "Price" beside "Retail price" is what the shop pays. In a shop's own, the cost has a column.
    has_cost = any(each.mentions >= {"private", "price"} or "cost" in words_of(each.name) for each in columns)
    retail = next((each for each in others if each.meaning == "retail price"), None)
    if retail and regular.meaning in ("price", "unit price") and not has_cost and _is_mostly_below(regular, retail):
        raise _unclear(ranked, file)
    if paid is regular and paid.meaning == "selling price":
        higher = (
            each for each in others if each.meaning in PRICES[2:-1] and _is_mostly_below(paid, each, or_equal=True)
        )
        regular = next((each for each in higher if each.meaning != "unit price"), paid)
    if paid is regular and not paid.share(_amount):
        return next((each for each in others if each.share(_amount)), paid), None
    return regular, paid if paid is not regular else None


def might_be_price(column: Column) -> bool:
    """An empty sale price counts, as a later table may fill it."""
    if column.meaning in PRICES:
        return column.share(_holds_a_number) > 0.5 or (column.meaning == "sale price" and not column.counts)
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


def _is_mostly_below(low: Column, high: Column, or_equal: bool = False) -> bool:
    rows = [pair for pair in zip(low.cells, high.cells, strict=True) if all(pair)][:_ROWS_COMPARED]
    amounts = [(one, other) for a, b in rows if (one := _amount(a)) and (other := _amount(b))]
    if or_equal:
        return 2 * sum(one <= other for one, other in amounts) >= len(amounts)
    return 2 * sum(one < other for one, other in amounts) > len(amounts)


def _unclear(candidates: list[Column], file: Path) -> UserError:
    names = ", ".join(f"'{each.name}'" for each in candidates)
    return UserError(
        f"{file}: it is unclear which of these a shopper pays: {names}.\n"
        "Name it, as in `mmdialog catalog init TABLE price=COLUMN`, and add `sale_price=COLUMN` if one holds reductions."
    )
