"""From a retriever's scores to a reply's products: filtered, ordered, and not crowded by one product's variants."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mmdialog.assistant.facets import Facets
from mmdialog.core.dialog import Item
from mmdialog.core.request import CATEGORY, PRICE, Filters, Request
from mmdialog.data.words import word_keys

Scores = NDArray[np.floating[Any]]
"""(products,), with -inf for no match."""
Found = list[tuple[Item, float]]
"""Products with their scores, best first."""
_CLOSE = 0.2
"""A product matches well if its score is within this share of the best."""
_RELEVANT = 0.5
"""Under filters that name no category, a product needs this share of the best score in the whole catalog."""
_CANDIDATES, _MOST_READ = 200, 1000


@dataclass(frozen=True)
class SearchResult:
    """What a search found, and what a writer must say about it."""

    found: Found = field(default_factory=list)
    good_rows: tuple[int, ...] = ()
    """The catalog's rows for an even sample of up to 200 products that match well and pass the filters."""
    set_aside: tuple[str, ...] = ()
    """Fields that the request needs and the whole catalog lacks. They were not filtered on."""
    all_shown: bool = False
    """Products fit, but the dialog has shown them all."""
    nearest: Item | None = None
    """Where nothing passes the filters, the product that comes nearest."""
    unmet: tuple[str, ...] = ()
    """The fields in which it fails them."""


class Selection:
    """One request's choice among the scored products."""

    def __init__(self, scores: Scores, request: Request, facets: Facets) -> None:
        self._request, self._facets = request, facets
        needed = [*request.filters.fields(), *([PRICE] if request.order != "relevance" else [])]
        self._set_aside = tuple(name for name in dict.fromkeys(needed) if name not in facets.fields)
        self._filters = request.filters.without(self._set_aside)
        self._order = "relevance" if PRICE in self._set_aside else request.order
        self._all_match = request.filters_suffice and not {*self._set_aside} & {CATEGORY, *request.filters.wanted}
        if self._all_match and scores.max() > -np.inf:
            scores = _where(scores > -np.inf, scores, float(scores.min(initial=0, where=scores > -np.inf)))
        elif self._filters != Filters() and not self._filters.categories and (best := scores.max()) > 0:
            # Or a price that no drill has would bring up whatever is cheap.
            scores = _where(scores >= _RELEVANT * best, scores)
        self._scores = scores

    def result(self, shown: list[int], count: int, spreads_variants: bool) -> SearchResult:
        """`shown` are the rows that the dialog has shown."""
        scores = self._passing(self._filters)
        is_good, merits = self._matches_well(scores), scores
        if self._order != "relevance":
            amounts = self._facets.lowest_amounts(self._filters)
            merits = _where(is_good, _last_if_nan(-amounts if self._order == "cheapest" else amounts))
        depth = max(count, _CANDIDATES) + len(shown)
        excluded = set() if self._request.may_repeat else set(shown)
        fresh: Iterable[int] = (row for row in self._ranked(merits, depth) if row not in excluded)
        if spreads_variants:
            fresh = _variants_last(fresh, excluded, self._facets, drop=self._order != "relevance")
        rows = list(islice(fresh, count))
        if all_shown := not rows:
            if not (seen := list(self._ranked(merits, depth))):
                return self._nearest()
            # For "more like that", those seen before are still the answer.
            asked_about = set(map(self._facets.catalog.row_of, self._request.points_at))
            rows = [row for row in seen if asked_about and row not in asked_about][:count]
        found = list(zip(self._facets.as_offered(rows, self._filters), scores[rows].tolist(), strict=True))
        good_rows = np.flatnonzero(is_good)
        sample = good_rows[:: len(good_rows) // _CANDIDATES + 1]
        return SearchResult(found, tuple(sample.tolist()), self._set_aside, all_shown)

    def _nearest(self) -> SearchResult:
        target = self._filters.min_price if self._filters.max_price is None else self._filters.max_price
        for unmet in _relaxations(self._filters):
            scores = merits = self._passing(relaxed := self._filters.without(unmet))
            if PRICE in unmet and target is not None:
                distances = np.abs(self._facets.lowest_amounts(relaxed) - target)
                merits = _where(self._matches_well(scores), _last_if_nan(-distances))
            for row in self._ranked(merits, 1):
                [nearest] = self._facets.as_offered([row], relaxed)
                found = [(nearest, float(scores[row]))] if self._request.takes_nearest else []
                return SearchResult(found, set_aside=self._set_aside, nearest=nearest, unmet=unmet)
        return SearchResult(set_aside=self._set_aside)

    def _passing(self, filters: Filters) -> Scores:
        return self._scores if filters == Filters() else _where(self._facets.allowed(filters), self._scores)

    def _matches_well(self, scores: Scores) -> NDArray[np.bool_]:
        best = float(scores.max())
        return (scores > -np.inf) & (self._all_match | (scores >= best - _CLOSE * abs(best)))

    def _ranked(self, merits: Scores, depth: int) -> Iterable[int]:
        """Unwanted words are looked for in the best products alone, as that takes reading them."""
        if not (phrases := self._filters.unwanted_words):
            return _best_rows(merits, depth)
        rows = _best_rows(merits, max(depth, _MOST_READ))
        return (row for row in rows if not _mentions(self._facets.catalog.at(row), phrases))


def _where(mask: NDArray[np.bool_], scores: Scores, otherwise: float = -np.inf) -> Scores:
    return np.where(mask, scores, otherwise)


def _last_if_nan(merits: Scores) -> Scores:
    return _where(~np.isnan(merits), merits, float(np.finfo(merits.dtype).min))


def _mentions(product: Item, phrases: Iterable[str]) -> bool:
    """A "hooded" jacket mentions a hood. One "with no hood", or a "sugar free" drink, denies the word."""
    choices = "|".join(re.escape(" ".join(word_keys(each))) for each in phrases)
    pattern = re.compile(rf"(\b(?:no|not|non|without) (?:\w+ )?)?\b(?:{choices})(?:e?d)?\b( free)?")
    texts = [product.title, *product.attributes.values(), *product.tags, *product.details.split(". ")]
    return any(not any(match.groups()) for text in texts for match in pattern.finditer(" ".join(word_keys(text))))


def _relaxations(filters: Filters) -> Iterator[tuple[str, ...]]:
    """Each field by itself, and then more and more of them. The category goes last."""
    fields = [name for name in filters.fields() if name != CATEGORY]
    yield from ((name,) for name in fields)
    yield from (tuple(fields[:size]) for size in range(2, len(fields) + 1))
    if CATEGORY in filters.fields():
        yield (*fields, CATEGORY)


def _variants_last(rows: Iterable[int], shown: Iterable[int], facets: Facets, drop: bool) -> Iterator[int]:
    """A table may have a row for each colour of a product. Those after its first wait for the other products."""
    firsts = {_family(product): product.attributes for product in map(facets.catalog.at, shown)}
    waiting: list[int] = []

    def distinct() -> Iterator[int]:
        for row in rows:
            product = facets.catalog.at(row)
            if not product.title or firsts.setdefault(_family(product), product.attributes) == product.attributes:
                yield row
            elif not drop:
                waiting.append(row)

    return chain(distinct(), waiting)


def _family(product: Item) -> tuple[tuple[str, ...], ...]:
    values = set(word_keys(" ".join(product.attributes.values())))
    return product.taxonomy, tuple(key for key in word_keys(product.title) if key not in values)


def _best_rows(scores: Scores, count: int) -> list[int]:
    """Ties go by the catalog's order, so a longer list starts with the shorter one."""
    rows = np.flatnonzero(scores > -np.inf)
    if len(rows) > count:
        values = scores[rows]
        lowest = np.partition(values, -count)[-count]
        rows = np.concatenate([rows[values > lowest], rows[values == lowest][:count]])
    best: list[int] = rows[np.argsort(-scores[rows], kind="stable")][:count].tolist()
    return best
