"""Recall@m and mean reciprocal rank, of candidate products and of candidate replies."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt

from mmdialog import RankingMetric, Registry, ReplyRankingMetric, Statistics, hookimpl

CUTOFFS = (1, 2, 3)
NAMES = (*(f"recall@{cutoff}" for cutoff in CUTOFFS), "mrr")
TIE = 1e-6
"""Scores this close differ by rounding alone."""
REPLY_TIE = 1e-4
"""So do these log-probabilities, which are sums over many tokens."""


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


class ReplyScores(ReplyRankingMetric):
    """Recall@K, MRR and mean rank of the true reply. It is ranked after every candidate that it ties with."""

    class Options(ReplyRankingMetric.Options):
        type: Literal["reply_ranking"] = "reply_ranking"
        cutoffs: tuple[PositiveInt, ...] = Field(default=(1, 5, 10), min_length=1)
        """The values of K. Reports put the first one's recall first."""

    def __init__(self, options: Options) -> None:
        self.cutoffs = options.cutoffs
        self.headline = f"reply_recall@{self.cutoffs[0]}"

    def against(self, truths: Sequence[int]) -> Callable[[Sequence[Sequence[float]]], Statistics]:
        return lambda rankings: np.array([[_rank(*each)] for each in zip(rankings, truths, strict=True)])

    def reduce(self, statistics: Statistics) -> dict[str, float]:
        ranks = statistics[:, 0]
        recalls = {f"reply_recall@{cutoff}": float(np.mean(ranks <= cutoff)) for cutoff in self.cutoffs}
        return recalls | {"reply_mrr": float(np.mean(1 / ranks)), "reply_mean_rank": float(ranks.mean())}


def _rank(scores: Sequence[float], position: int) -> int:
    """Counted from the bottom, so that a NaN never helps the true reply."""
    return len(scores) - int((np.asarray(scores) < scores[position] - REPLY_TIE).sum())


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(Recall)
    registry.add(ReplyScores)
