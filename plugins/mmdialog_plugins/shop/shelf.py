"""Products sorted by a few of their features, from which near-alike candidates are drawn."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from random import Random

from mmdialog import Item

KIND = ""
"""The feature that is a product's narrowest category. Every other feature is an attribute's key."""

_TRIES = 60
_Values = tuple[str, ...]


def kind_of(product: Item) -> str:
    return product.taxonomy[-1] if product.taxonomy else "product"


@cache
def _words(value: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", value))


def _differ(one: str, other: str) -> bool:
    """Whether asking for either value rules out the other. Navy blue would also do for blue."""
    return not (_words(one) <= _words(other) or _words(other) <= _words(one))


class Shelf:
    """Those of the products that have all the features."""

    def __init__(self, products: Iterable[Item], features: tuple[str, ...]) -> None:
        self.features = features
        self.products: list[Item] = []
        self._by_values: dict[_Values, list[Item]] = defaultdict(list)
        self._by_other_values: dict[tuple[int, _Values], list[Item]] = defaultdict(list)
        for product in products:
            if all(values := self.values(product)):
                self.products.append(product)
                self._by_values[values].append(product)
                for varied in range(len(features)):
                    self._by_other_values[varied, values[:varied] + values[varied + 1 :]].append(product)

    def values(self, product: Item) -> _Values:
        return tuple(kind_of(product) if key == KIND else product.attributes.get(key, "") for key in self.features)

    def having(self, *values: str) -> list[Item]:
        return self._by_values.get(values, [])

    def draw(self, count: int, rng: Random) -> list[Item]:
        """`count` products, any two of which differ in one or two features. Empty when this attempt finds too few."""
        if not self.products:
            return []
        chosen = [rng.choice(self.products)]
        for attempt in range(2 * _TRIES):
            # A thinly stocked shelf has too few next-door neighbours, so the later tries look further.
            product = rng.choice(self._neighbours(rng.choice(chosen), rng) if attempt < _TRIES else self.products)
            if all(self._near_but_distinct(product, other) for other in chosen):
                chosen.append(product)
                if len(chosen) == count:
                    return rng.sample(chosen, count)
        return []

    def _neighbours(self, product: Item, rng: Random) -> list[Item]:
        values, varied = self.values(product), rng.randrange(len(self.features))
        return self._by_other_values[varied, values[:varied] + values[varied + 1 :]]

    def _near_but_distinct(self, one: Item, other: Item) -> bool:
        unequal = [(a, b) for a, b in zip(self.values(one), self.values(other), strict=True) if a != b]
        return len(unequal) <= 2 and any(_differ(a, b) for a, b in unequal)
