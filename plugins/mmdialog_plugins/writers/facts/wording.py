"""Small pieces of English."""

import re
from collections.abc import Collection, Iterable

from mmdialog import CATEGORY, PRICE, SALE, STOCK, Filters, Item

_COMMON_KEYS = re.compile(r".*?(colou?r|size|material|pattern|brand)s?$")
_MOST_VALUES_NAMED = 4
_INTRODUCTIONS = {"colour": "in", "color": "in", "material": "in", "size": "in size", "gender": "for", "brand": "by"}


def listed(words: Iterable[str], conjunction: str = "and") -> str:
    *most, last = list(words) or [""]
    return f"{', '.join(most)} {conjunction} {last}" if most else last


def name_of(product: Item) -> str:
    return product.title.rstrip(".") or f"product {product.id}"


def with_price(product: Item) -> str:
    sold_out = " (sold out)" if product.in_stock is False else ""
    return (f"{name_of(product)}, at {product.price}" if product.price else name_of(product)) + sold_out


def field_name(key: str) -> str:
    """A shopper's word for a column such as "basecolour"."""
    return common[1] if (common := _COMMON_KEYS.fullmatch(key)) and " " not in key else key.replace("_", " ")


def shown_value(key: str, value: str) -> str:
    return value.upper() if field_name(key) == "size" and re.fullmatch(r"\d?x*[sml]", value) else value


def money(amount: float, currency: str) -> str:
    number = f"{amount:,.2f}".removesuffix(".00")
    return f"{number} {currency}" if currency.isalpha() or currency == "€" else currency + number


def condition(filters: Filters, field: str, currency: str) -> str:
    """What the filters ask of one field: "under $40", "in size M"."""
    if field == PRICE:
        return _price_range(filters, currency)
    if field in (STOCK, SALE):
        return "in stock" if field == STOCK else "on sale"
    if field == CATEGORY and filters.categories:
        return f"in {min(filters.categories, key=len)}"
    values = next(own for key, own in filters.wanted.items() if key.lower() == field)
    if len(broadest(values)) > _MOST_VALUES_NAMED:
        return f"with the {field_name(field)} that you asked for"
    named = listed((shown_value(field, each) for each in broadest(values)), "or")
    return f"{_INTRODUCTIONS.get(kind := field_name(field), f'with {kind}')} {named}"


def broadest(values: Collection[str]) -> list[str]:
    """Without "navy blue", where "blue" stands for it."""
    return [each for each in values if not any(other != each and other in each.split() for other in values)]


def _price_range(filters: Filters, currency: str) -> str:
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
