"""Fields, values, prices and filters in a shopper's English."""

import re
from collections.abc import Collection, Iterable
from itertools import zip_longest

from mmdialog.core.request import Filters
from mmdialog.data.words import word_keys

_COMMON_KEYS = re.compile(r".*?(colou?r|size|material|pattern|brand)s?$")
_NAMED_IN_A_LABEL = 3
REMOVAL = "Remove the filter: "
"""Before one of the `filter_labels`, this makes the message that a page sends when that filter is tapped."""


def listed(words: Iterable[str], conjunction: str = "and") -> str:
    *most, last = list(words) or [""]
    return f"{', '.join(most)} {conjunction} {last}" if most else last


def field_name(key: str) -> str:
    """A shopper's word for a column such as "basecolour"."""
    return common[1] if (common := _COMMON_KEYS.fullmatch(key)) and " " not in key else key.replace("_", " ")


def shown_value(key: str, value: str) -> str:
    return value.upper() if field_name(key) == "size" and re.fullmatch(r"\d?x*[sml]", value) else value


def money(amount: float, currency: str) -> str:
    number = f"{amount:,.2f}".removesuffix(".00")
    return f"{number} {currency}" if currency.isalpha() or currency == "€" else currency + number


def broadest(values: Collection[str]) -> list[str]:
    """Without "navy blue", where "blue" stands for it, and with only one of "dress" and "dresses"."""
    kept = (each for each in values if not any(other != each and other in each.split() for other in values))
    return list({word_keys(each) or each: each for each in kept}.values())


def price_range(filters: Filters, currency: str) -> str:
    """A parser writes "under $40" as at most 39.99."""
    low, high, parts = filters.min_price, filters.max_price, []
    if low is not None:
        parts.append(
            f"over {money(low - 0.01, currency)}" if round(low * 100) % 10 == 1 else f"from {money(low, currency)}"
        )
    if high is not None:
        parts.append(
            f"under {money(high + 0.01, currency)}" if round(high * 100) % 10 == 9 else f"up to {money(high, currency)}"
        )
    return (" " if "from" in parts[0] and "up to" in parts[-1] else " and ").join(parts)


def filter_labels(filters: Filters, currency: str) -> dict[str, Filters]:
    """Each condition by itself, under a short label such as "Colour: red" or "Under $40"."""
    parts: dict[str, Filters] = {}
    for level in zip_longest(*(each.split(" > ") for each in filters.categories)):
        steps = tuple(dict.fromkeys(filter(None, level)))
        parts[_some_of(steps)] = Filters(categories=steps)
    for key, values in filters.wanted.items():
        parts[f"{field_name(key)}: {_some_of(values, key)}"] = Filters(wanted={key: values})
    if filters.min_price is not None or filters.max_price is not None:
        parts[price_range(filters, currency)] = Filters(filters.min_price, filters.max_price)
    for key, values in filters.unwanted.items():
        parts[f"not {_some_of(values, key)}"] = Filters(unwanted={key: values})
    if steps := filters.unwanted_categories:
        parts[f"no {_some_of(steps)}"] = Filters(unwanted_categories=steps)
    parts |= {f"without {each}": Filters(unwanted_words=(each,)) for each in filters.unwanted_words}
    parts |= {"in stock": Filters(in_stock=True)} if filters.in_stock else {}
    parts |= {"on sale": Filters(on_sale=True)} if filters.on_sale else {}
    return {label[:1].upper() + label[1:]: part for label, part in parts.items()}


def _some_of(values: Collection[str], key: str = "") -> str:
    names = [shown_value(key, each) for each in broadest(values)]
    return listed([*names[:_NAMED_IN_A_LABEL], "the like"] if len(names) > _NAMED_IN_A_LABEL else names, "or")
