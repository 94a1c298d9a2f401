"""Recall@K and nDCG@K of a search of the whole catalog."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt

from mmdialog import Registry, SearchMetric, Statistics, hookimpl


class SearchScores(SearchMetric):
    """Recall@K and nDCG@K of the catalog search.

    recall = right products in the top K / min(K, right products);  DCG = sum_i grade_i / log2(i + 1)
    """

    class Options(SearchMetric.Options):
        type: Literal["search"] = "search"
        cutoffs: tuple[PositiveInt, ...] = Field(default=(5, 10), min_length=1)
        """The values of K. Reports put the first one's recall first."""

    def __init__(self, options: Options) -> None:
        self.cutoffs = list(dict.fromkeys(options.cutoffs))
        self.names = [f"search_{score}@{cutoff}" for score in ("recall", "ndcg") for cutoff in self.cutoffs]
        self.headline = self.names[0]

    def against(self, truths: Sequence[Mapping[str, float]]) -> Callable[[Sequence[Sequence[str]]], Statistics]:
        return lambda searches: np.array([self._row(*each) for each in zip(searches, truths, strict=True)])

    def reduce(self, statistics: Statistics) -> dict[str, float]:
        return dict(zip(self.names, statistics.mean(axis=0).tolist(), strict=True))

    def _row(self, found: Sequence[str], grades: Mapping[str, float]) -> list[float]:
        gains, ideal = [grades.get(each, 0.0) for each in found], sorted(grades.values(), reverse=True)
        recalls = [sum(map(bool, gains[:k])) / min(k, len(grades)) for k in self.cutoffs]
        return recalls + [_discounted(gains[:k]) / _discounted(ideal[:k]) for k in self.cutoffs]


def _discounted(gains: Iterable[float]) -> float:
    return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains, 1))


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(SearchScores)
