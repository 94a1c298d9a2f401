"""Decides which of a table's prices a shopper pays."""

import re
from pathlib import Path

from mmdialog import UserError
from mmdialog.data import read_price
from mmdialog_plugins.catalogs.init.columns import Column
from mmdialog_plugins.catalogs.plain_table.meanings import DISCOUNTS, PRICES, Meanings, words_of
from mmdialog_plugins.catalogs.plain_table.prices import price_in

_ROWS_COMPARED = 500
_TRADE_SHARE = 0.7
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
    unranked = [each for each in columns if each not in ranked]
    has_cost = any(each.mentions >= {"private", "price"} or "cost" in words_of(each.name) for each in unranked)
    rivals = [
        each
        for each in higher
        if (price.meaning, each.meaning) in _AS_IN_A_SUPPLIERS_LIST or _is_on_trade_terms(price, each)
    ]
    if price.meaning != "selling price":
        rivals += [each for each in priced if not each.meaning and _is_mostly_below(price, each)]
    if rivals and not has_cost:
        raise _unclear([price, *rivals], file)
    return price, None


def discount_columns(columns: list[Column], price: Column, file: Path) -> list[Column]:
    """Those that come off `price`. A discount may as well be in the price already, or be the shop's own."""
    discounts = [each for each in columns if each.meaning in DISCOUNTS]
    given = [each for each in discounts if each.share(_amount)]
    # Dates make it a sale, as in PrestaShop. There an amount includes tax, even beside a price that does not.
    is_dated = any(each.meaning in ("sale starts", "sale ends") for each in columns)
    mixes_tax = price.meaning == "price before tax" and any(each.meaning == "discount amount" for each in given)
    if is_dated and not mixes_tax and all(each.meaning != "discount" for each in given):
        return discounts
    is_reduced = any(each.meaning in PRICES and _is_mostly_below(price, each) for each in columns)
    if given and not is_reduced and price.meaning != "sale price":
        doubt = "includes tax" if mixes_tax else f"is still to be taken off '{price.name}'"
        raise UserError(
            f"{file}: it is unclear whether '{given[0].name}' {doubt}.\n"
            "Run `mmdialog catalog init TABLE price=COLUMN`. To take a discount off, add `discount_percent=COLUMN` "
            "or `discount_amount=COLUMN`."
        )
    return []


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
    return _share_below(low, high) > 0.5


def _is_on_trade_terms(price: Column, listed: Column) -> bool:
    """A shop reduces some of its prices. A supplier's are all far below the list."""
    return _share_below(price, listed, _TRADE_SHARE) > 0.9


def _share_below(low: Column, high: Column, factor: float = 1) -> float:
    rows = [pair for pair in zip(low.cells, high.cells, strict=True) if all(pair)][:_ROWS_COMPARED]
    amounts = [(one, other) for a, b in rows if (one := _amount(a)) and (other := _amount(b))]
    return sum(one < factor * other for one, other in amounts) / max(1, len(amounts))


def _unclear(candidates: list[Column], file: Path) -> UserError:
    names = ", ".join(f"'{each.name}'" for each in candidates)
    return UserError(
        f"{file}: it is unclear which of these a shopper pays: {names}.\n"
        "Name it, as in `mmdialog catalog init TABLE price=COLUMN`, and add `sale_price=COLUMN` for reductions."
    )
