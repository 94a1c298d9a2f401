"""ROUGE-L (Lin, 2004), in the form of the COCO caption scorer."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal

import numpy as np

from mmdialog import Registry, Statistics, TextMetric, Tokens, hookimpl

BETA = 1.2
EMPTY = ("",)
"""pycocoevalcap reads an empty text as one empty token, so two empty texts match."""


class RougeL(TextMetric):
    """ROUGE-L: the F-measure of the best precision and the best recall over the references, beta 1.2."""

    class Options(TextMetric.Options):
        type: Literal["rouge_l"] = "rouge_l"

    def against(self, truths: Sequence[Sequence[Tokens]]) -> Callable[[Sequence[Tokens]], Statistics]:
        references_of = [[reference or EMPTY for reference in references] for references in truths]
        positions_of = cache(_positions)

        def score(hypothesis: Tokens, references: list[Tokens]) -> float:
            positions = positions_of(hypothesis)
            common = [_longest_common(positions, len(hypothesis), reference) for reference in references]
            precision = max(common) / len(hypothesis)
            recall = max(length / len(reference) for length, reference in zip(common, references, strict=True))
            return (1 + BETA**2) * precision * recall / (recall + BETA**2 * precision) if precision else 0.0

        return lambda hypotheses: np.array(
            [score(each or EMPTY, references) for each, references in zip(hypotheses, references_of, strict=True)]
        )

    def reduce(self, statistics: Statistics) -> dict[str, float]:
        return {"rouge_l": float(statistics.mean())}


def _positions(tokens: Tokens) -> dict[str, int]:
    """Where each token stands, as a bit mask."""
    positions = dict.fromkeys(tokens, 0)
    for position, token in enumerate(tokens):
        positions[token] |= 1 << position
    return positions


def _longest_common(positions: dict[str, int], length: int, other: Tokens) -> int:
    """The length of the longest common subsequence.

    One integer holds a row of the usual table: bit i is clear where the row grows at position i.
    """
    row = everywhere = (1 << length) - 1
    for token in other:
        if token in positions:
            matched = row & positions[token]
            row = (row + matched) | (row - matched)
    return length - (row & everywhere).bit_count()


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(RougeL)
