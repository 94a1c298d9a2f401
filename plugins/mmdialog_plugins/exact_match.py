"""Exact match, for replies that have one right wording."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from mmdialog import Registry, Statistics, TextMetric, Tokens, hookimpl


class ExactMatch(TextMetric):
    """The share of replies whose tokens equal those of a reference."""

    class Options(TextMetric.Options):
        type: Literal["exact_match"] = "exact_match"

    headline = "exact_match"

    def against(self, truths: Sequence[Sequence[Tokens]]) -> Callable[[Sequence[Tokens]], Statistics]:
        return lambda hypotheses: np.array(
            [hypothesis in references for hypothesis, references in zip(hypotheses, truths, strict=True)]
        )

    def reduce(self, statistics: Statistics) -> dict[str, float]:
        return {"exact_match": float(statistics.mean())}


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(ExactMatch)
