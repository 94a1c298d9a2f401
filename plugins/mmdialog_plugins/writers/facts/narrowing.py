"""Chooses the one question whose answer best narrows a broad search."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from mmdialog import PRICE, Item, Query, Resources
from mmdialog.data import field_name, listed, money, shown_value

_PRODUCTS_SAMPLED, _CHOICES, _LONGEST_CHOICE = 40, 4, 30
_BROAD = 2
"""A search is broad if it matches this many times as many products as a reply shows."""
_PLAIN_KINDS = ("colour", "color", "material", "brand", "gender")
"""Shoppers think in these, and the parser knows their values without their names."""


@dataclass(frozen=True)
class Question:
    text: str
    answers: list[str]
    merit: float


def narrowing_question(query: Query, resources: Resources) -> Question | None:
    rows, request = query.result.good_rows, query.request
    if (
        len(rows) < _BROAD * resources.decode.items
        or request.order != "relevance"
        or request.photos
        or request.points_at
    ):
        return None
    products = [resources.catalog.at(row) for row in rows[:: len(rows) // _PRODUCTS_SAMPLED + 1]]
    settled = request.filters.fields()
    keys = [key for key in dict.fromkeys(key for each in products for key in each.attributes) if key not in settled]
    questions = [_by_category(products), *(_by_attribute(products, key) for key in keys)]
    questions += [] if PRICE in settled else [_by_price(products, resources.facets.currency)]
    return max(
        (each for each in questions if each and len(each.answers) > 1), key=lambda each: each.merit, default=None
    )


def _bits(counts: Counter[str], total: int) -> float:
    """How far an answer is expected to cut the products down. One that most products share cuts little."""
    return sum(count * math.log2(total / count) for count in counts.values()) / max(total, counts.total())


def _commonest(counts: Counter[str]) -> list[str]:
    return [value for value, _ in counts.most_common(_CHOICES) if len(value) <= _LONGEST_CHOICE]


def _by_category(products: Sequence[Item]) -> Question | None:
    for level in range(max(len(each.taxonomy) for each in products)):
        if len(counts := Counter(each.taxonomy[level] for each in products if each.taxonomy[level:])) > 1:
            choices = _commonest(counts)
            # Who or what it is for comes before any detail.
            return Question(
                f"Which would you like: {listed(choices, 'or')}?",
                [*map(str.capitalize, choices)],
                4 * _bits(counts, len(products)),
            )
    return None


def _by_attribute(products: Sequence[Item], key: str) -> Question:
    counts, kind = Counter(value for each in products for value in each.values_of(key)), field_name(key)
    choices, is_plain = [shown_value(key, each) for each in _commonest(counts)], kind in _PLAIN_KINDS
    answers = [
        each.capitalize() if is_plain else f"{key.capitalize() if kind != 'size' else 'Size'} {each}"
        for each in choices
    ]
    merit = _bits(counts, len(products)) * (1 if is_plain or kind == "size" else 0.3)
    return Question(f"Which {kind} would you like?", answers, merit)


def _by_price(products: Sequence[Item], currency: str) -> Question | None:
    if not (amounts := sorted(amount for each in products if (amount := each.amount))):
        return None
    step = 10 ** math.floor(math.log10(middle := amounts[len(amounts) // 2])) / 2
    if not amounts[0] < (limit := step * round(middle / step)) < amounts[-1]:
        return None
    return Question(
        "What would you like to spend?", [f"{word} {money(limit, currency)}" for word in ("Under", "Over")], 0.9
    )
