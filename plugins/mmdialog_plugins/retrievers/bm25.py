"""An inverted index with BM25's scores (Robertson and Zaragoza 2009)."""

import math
from array import array
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray

from mmdialog import Index
from mmdialog.data import key_hash


@dataclass(frozen=True)
class KeywordIndex:
    terms: NDArray[np.int64]
    """Their hashes, in order."""
    starts: NDArray[np.int64]
    """Where each term's products begin in `rows` and `scores`."""
    rows: NDArray[np.int32]
    scores: NDArray[np.float32]

    @classmethod
    def of(cls, term_counts: Iterable[Mapping[str, float]], k1: float, b: float) -> Self:
        numbers: dict[str, int] = {}
        postings, counts, sizes = array("i"), array("f"), array("i")
        for own in term_counts:
            postings.extend([numbers.setdefault(term, len(numbers)) for term in own])
            counts.extend(own.values())
            sizes.append(len(own))
        hashes = np.fromiter(map(_hash, numbers), np.int64, len(numbers))
        del numbers
        rows, frequency = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes), np.asarray(counts)
        holders = np.bincount(postings, minlength=len(hashes))
        lengths = np.bincount(rows, frequency, len(sizes))
        damping = k1 * (1 - b + b * lengths / max(lengths.mean(), 1))
        scores = (_rarity(holders, len(sizes))[postings] * frequency / (frequency + damping[rows])).astype(np.float32)
        by_hash, by_term = hashes.argsort(), hashes[postings].argsort(kind="stable")
        starts = np.concatenate([[0], holders[by_hash].cumsum()])
        return cls(hashes[by_hash], starts, rows[by_term], scores[by_term])

    @classmethod
    def within(cls, index: Index) -> Self:
        arrays: list[Any] = [index[each.name].numpy() for each in fields(cls)]
        return cls(*arrays)

    def tensors(self) -> Index:
        return {name: torch.from_numpy(each) for name, each in vars(self).items()}

    def match(self, weights: Mapping[str, float], products: int) -> NDArray[np.float32]:
        """(products,): each one's score for these terms."""
        total = np.zeros(products, dtype=np.float32)
        for term, weight in weights.items():
            span = self.span(term)
            total[self.rows[span]] += weight * self.scores[span]
        return total

    def rarity(self, term: str, products: int) -> float:
        """The most that a term can add to a score, which is 0 if no product has it."""
        span = self.span(term)
        return float(_rarity(span.stop - span.start, products)) if span.stop else 0.0

    def span(self, term: str) -> slice:
        at = self.terms.searchsorted(hashed := _hash(term))
        return slice(*self.starts[at : at + 2]) if at < len(self.terms) and self.terms[at] == hashed else slice(0, 0)


def _rarity(holders: Any, products: int) -> Any:
    """Scaled so that a word which one product alone has is worth about as much in any size of catalog."""
    return np.log1p((products - holders + 0.5) / (holders + 0.5)) / math.log1p(products)


def _hash(term: str) -> int:
    return key_hash(term) >> 1
