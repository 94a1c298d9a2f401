"""BM25, with query words weighted by how often they matched the right product in training."""

import math
from array import array
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mmdialog import Example, Item
from mmdialog.data import key_hash, question_of, search_terms

_SATURATION, _LENGTH_EFFECT = 1.2, 0.75  # BM25's k1 and b.
_WEIGHT_OF_TITLE, _WEIGHT_OF_DETAILS = 2.0, 0.25


def _term_counts(product: Item) -> dict[str, float]:
    labels = " ".join([*product.taxonomy[-1:], *product.attributes.values(), *product.tags])
    counts: dict[str, float] = {}
    for text, weight in (product.title, _WEIGHT_OF_TITLE), (labels, 1.0), (product.details, _WEIGHT_OF_DETAILS):
        for term in search_terms(text):
            counts[term] = counts.get(term, 0.0) + weight
    return counts


def fit_term_weights(examples: Iterable[Example]) -> dict[str, float]:
    """How often a user's word is found in the product that they are then shown. "Red" mostly is; "please" is not."""
    said: Counter[str] = Counter()
    found: Counter[str] = Counter()
    for example in examples:
        terms = set(search_terms(question_of(example)))
        said.update(terms)
        if example.target and example.target.items:
            found.update(terms & _term_counts(example.product(example.target.items[0])).keys())
    # A word that nobody has said yet is taken at its face value, 1.
    return {term: round((found[term] + 1) / (said[term] + 1), 3) for term in sorted(said) if found[term] < said[term]}


@dataclass(frozen=True)
class KeywordIndex:
    terms: NDArray[np.int64]
    """Their hashes, in order."""
    starts: NDArray[np.int64]
    """Where each term's products begin in `rows` and `scores`."""
    rows: NDArray[np.int32]
    scores: NDArray[np.float32]

    @classmethod
    def of(cls, products: Iterable[Item]) -> Self:
        numbers: dict[str, int] = {}
        postings, counts, sizes = array("i"), array("f"), array("i")
        for product in products:
            own = _term_counts(product)
            postings.extend([numbers.setdefault(term, len(numbers)) for term in own])
            counts.extend(own.values())
            sizes.append(len(own))
        hashes = np.array([_hash(term) for term in numbers], dtype=np.int64)
        rows, frequency = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes), np.asarray(counts)
        holders = np.bincount(postings, minlength=len(hashes))
        lengths = np.bincount(rows, frequency, len(sizes))
        damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * lengths / max(lengths.mean(), 1))
        # Scaled so that a word which one product alone has is worth about as much in any size of catalog.
        rarity = np.log1p((len(sizes) - holders + 0.5) / (holders + 0.5)) / math.log1p(len(sizes))
        scores = rarity[postings] * frequency / (frequency + damping[rows])
        by_hash, by_term = hashes.argsort(), hashes[postings].argsort(kind="stable")
        starts = np.concatenate([[0], holders[by_hash].cumsum()])
        return cls(hashes[by_hash], starts, rows[by_term], scores[by_term].astype(np.float32))

    def match(self, text: str, weights: Mapping[str, float], products: int) -> NDArray[Any]:
        """(products,): each one's score for a request."""
        total = np.zeros(products, dtype=np.float32)
        for term in dict.fromkeys(search_terms(text)):
            at = self.terms.searchsorted(hashed := _hash(term))
            if at < len(self.terms) and self.terms[at] == hashed:
                span = slice(*self.starts[at : at + 2])
                total[self.rows[span]] += weights.get(term, 1.0) * self.scores[span]
        return total


def _hash(term: str) -> int:
    return key_hash(term) >> 1
