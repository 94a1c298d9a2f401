"""Recall@m and mean reciprocal rank."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal

import numpy as np

from mmdialog import RankingMetric, Registry, Statistics, hookimpl

CUTOFFS = (1, 2, 3)
NAMES = (*(f"recall@{cutoff}" for cutoff in CUTOFFS), "mrr")
TIE = 1e-6
"""Scores this close differ by rounding alone."""


class Recall(RankingMetric):
    """Recall@1 to Recall@3 and MRR. A tie earns what breaking it at random would; a NaN never wins."""

    class Options(RankingMetric.Options):
        type: Literal["recall"] = "recall"

    headline = "recall@1"
    shares_ties = True

    def against(self, truths: Sequence[int]) -> Callable[[Sequence[Sequence[float]]], Statistics]:
        return lambda rankings: np.array([_row(*each) for each in zip(rankings, truths, strict=True)])

    def reduce(self, statistics: Statistics) -> dict[str, float]:
        return dict(zip(NAMES, statistics.mean(axis=0).tolist(), strict=True))


def _row(scores: Sequence[float], position: int) -> tuple[float, ...]:
    right = float(scores[position])
    if math.isnan(right):
        return (0.0,) * len(NAMES)
    ahead = sum(float(score) > right + TIE for score in scores)
    ahead_or_level = sum(float(score) >= right - TIE for score in scores)
    return _expected(range(ahead + 1, ahead_or_level + 1))


@cache
def _expected(ranks: range) -> tuple[float, ...]:
    """Each measure's mean over equally likely ranks."""
    recalls = (sum(rank <= cutoff for rank in ranks) / len(ranks) for cutoff in CUTOFFS)
    return (*recalls, sum(1 / rank for rank in ranks) / len(ranks))


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(Recall)
