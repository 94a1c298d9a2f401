"""Requests that a shopper might make of a catalog, worded from its commonest kinds of product."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from mmdialog.core.dialog import Item
from mmdialog.data.catalog import Catalog
from mmdialog.data.phrases import field_name, money

_END_OF_CLAUSE = re.compile(r"[,(|]| (?:-|with|in|for|by) ")
_PRODUCTS_SAMPLED, _KINDS, _LONGEST_REQUEST = 1000, 9, 60


def catalog_requests(catalog: Catalog) -> Iterator[str]:
    """In turn a kind alone, a kind in a colour, and a kind under a price."""
    kinds: defaultdict[str, list[Item]] = defaultdict(list)
    for product in map(catalog.at, range(0, len(catalog), len(catalog) // _PRODUCTS_SAMPLED + 1)):
        if (kind := _kind(product)) and product.in_stock is not False:
            kinds[kind].append(product)
    for number, kind in enumerate(sorted(kinds, key=lambda each: -len(kinds[each]))[:_KINDS]):
        wordings = [kind, _in_a_colour(kind, kinds[kind]), _under_a_price(kind, kinds[kind])]
        if len(request := wordings[number % len(wordings)] or kind) <= _LONGEST_REQUEST:
            yield request[0].upper() + request[1:]


def _kind(product: Item) -> str:
    """Its narrowest category, or else the last two words of its title's first clause."""
    if product.taxonomy:
        return product.taxonomy[-1]
    words = _END_OF_CLAUSE.split(product.title.lower())[0].split()[-2:]
    return " ".join(words) if all(map(str.isalpha, words)) else ""


def _in_a_colour(kind: str, products: Sequence[Item]) -> str:
    colours = Counter(
        value for each in products for key, value in each.labels() if field_name(key) in ("colour", "color")
    )
    return f"{colours.most_common(1)[0][0]} {kind}" if colours else ""


def _under_a_price(kind: str, products: Sequence[Item]) -> str:
    if not (prices := sorted((each.amount, each.currency) for each in products if each.amount)):
        return ""
    amount, currency = prices[len(prices) // 2]
    step = 10 ** math.floor(math.log10(amount))
    return f"{kind} under {money(step * (amount // step + 1), currency)}"
