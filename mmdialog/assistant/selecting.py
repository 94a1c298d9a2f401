"""From a retriever's scores to a reply's products: filtered, ordered, and not crowded by one product's variants."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from mmdialog.assistant.facets import Facets
from mmdialog.core.dialog import Item
from mmdialog.core.request import CATEGORY, PRICE, Filters, Request
from mmdialog.data.words import word_keys

Scores = NDArray[np.float32]
"""(products,), with -inf for no match."""
Found = list[tuple[Item, float]]
"""Products with their scores, best first."""
_CLOSE = 0.2
"""A product matches well if its score is within this share of the best."""
_RELEVANT = 0.5
_CANDIDATES, _MOST_READ = 200, 1000
_DENIAL = r"\b(?:no|not|non|without) (?:\w+ )?"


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


def select(
    scores: Scores, request: Request, shown: list[int], facets: Facets, count: int, spreads_variants: bool
) -> SearchResult:
    needed = [*request.filters.fields(), *([PRICE] if request.order != "relevance" else [])]
    set_aside = tuple(name for name in dict.fromkeys(needed) if name not in facets.fields)
    filters, order = request.filters.without(set_aside), "relevance" if PRICE in set_aside else request.order
    if scores.max() == -np.inf:
        return SearchResult(set_aside=set_aside)
    all_match = request.filters_suffice and not {*set_aside} & {CATEGORY, *request.filters.wanted}
    if all_match:
        scores = np.where(scores > -np.inf, scores, scores.min(initial=0, where=scores > -np.inf))
    elif filters != Filters() and not filters.categories and (best := scores.max()) > 0:
        # Or a price that no drill has would bring up whatever is cheap.
        scores = np.where(scores >= _RELEVANT * best, scores, np.float32(-np.inf))

    if filters.unwanted_words:
        scores = _without_words(scores, filters, facets)

    def passing(some: Filters) -> Scores:
        return scores if some == Filters() else np.where(facets.allowed(some), scores, np.float32(-np.inf))

    def good(own: Scores) -> NDArray[np.bool_]:
        best = float(own.max())
        return (own > -np.inf) & (all_match | (own >= best - _CLOSE * abs(best)))

    kept = passing(filters)
    if kept.max() == -np.inf:
        relaxed = ((fields, passing(filters.without(fields))) for fields in _relaxations(filters))
        unmet, kept = next(((fields, own) for fields, own in relaxed if own.max() > -np.inf), ((), kept))
        if not unmet:
            return SearchResult(set_aside=set_aside)
        if PRICE in unmet:
            order = "dearest" if filters.max_price is None else "cheapest"
        amounts, asked, filters = facets.lowest_amounts(filters.without(unmet)), filters, filters.without(unmet)
        target = asked.min_price if asked.max_price is None else asked.max_price
        merit = -np.abs(amounts - target) if PRICE in unmet and target is not None else kept
        rows = _best_rows(np.where(good(kept), np.nan_to_num(merit, nan=-1e30), -np.inf), 1)
        [nearest] = facets.as_offered(rows, filters)
        if not request.takes_nearest:
            return SearchResult(set_aside=set_aside, nearest=nearest, unmet=unmet)
        return SearchResult([(nearest, float(kept[rows[0]]))], (), set_aside, False, nearest, unmet)

    is_good, depth = good(kept), max(count, _CANDIDATES) + len(shown)
    ranked = _best_rows(kept, depth)
    good_rows = np.flatnonzero(is_good)
    sample = tuple(good_rows[:: len(good_rows) // _CANDIDATES + 1].tolist())
    if order != "relevance":
        amounts = facets.lowest_amounts(filters) * (-1 if order == "cheapest" else 1)
        ranked = _best_rows(np.where(is_good, np.nan_to_num(amounts, nan=-1e30), -np.inf), depth)
    excluded = set() if request.may_repeat else set(shown)
    fresh: Iterable[int] = (row for row in ranked if row not in excluded)
    if spreads_variants:
        fresh = _variants_last(fresh, excluded, facets, drop=order != "relevance")
    rows = list(islice(fresh, count))
    if all_shown := not rows:  # For "more like that", those seen before are still the answer.
        asked_about = set(map(facets.catalog.row_of, request.points_at))
        rows = [row for row in ranked if asked_about and row not in asked_about][:count]
    found = list(zip(facets.as_offered(rows, filters), kept[rows].tolist(), strict=True))
    return SearchResult(found, sample, set_aside, all_shown)


def _without_words(scores: Scores, filters: Filters, facets: Facets) -> Scores:
    """Only the best products are read, so the rest cannot be vouched for and are left out."""
    phrases = "|".join(re.escape(" ".join(word_keys(each))) for each in filters.unwanted_words)
    pattern, kept = re.compile(rf"({_DENIAL})?\b(?:{phrases})(?:e?d)?\b( free)?"), np.full_like(scores, -np.inf)
    allowed = np.where(facets.allowed(filters), scores, -np.inf)
    for row in {*_best_rows(allowed, _MOST_READ), *_best_rows(scores, _CANDIDATES)}:
        product = facets.catalog.at(row)
        texts = [product.title, *product.attributes.values(), *product.tags, *product.details.split(". ")]
        if all(any(match.groups()) for text in texts for match in pattern.finditer(" ".join(word_keys(text)))):
            kept[row] = scores[row]
    return kept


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


def _best_rows(scores: NDArray[np.floating], count: int) -> list[int]:
    """Ties go by the catalog's order, so a longer list starts with the shorter one."""
    rows = np.flatnonzero(scores > -np.inf)
    if len(rows) > count:
        values = scores[rows]
        lowest = np.partition(values, -count)[-count]
        rows = np.concatenate([rows[values > lowest], rows[values == lowest][:count]])
    best: list[int] = rows[np.argsort(-scores[rows], kind="stable")][:count].tolist()
    return best
