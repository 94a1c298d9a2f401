"""Reranking by minimum Bayes risk (Kumar and Byrne 2004; over samples, Eikema and Aziz 2020)."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import NonNegativeFloat, PositiveInt

from mmdialog import Curve, Example, Hypothesis, LogProbs, NBestLists, Registry, Reranker, Transform, hookimpl

_SCALES = 0.0, 0.05, 0.1, 0.2, 0.3, 0.5, 1.0
_REFERENCES_OF_AN_EXAMPLE = 5
"""For word weights, a few of an example's hypotheses stand in for its references, so no true one is needed."""


class MBR(Reranker):
    """Prefers the hypothesis that scores best when the others are taken as its references.

    score(y) = sum over y' of w(y') metric(y, y'), where w = softmax(scale log p(y'))
    """

    class Options(Reranker.Options):
        type: Literal["mbr"] = "mbr"
        n_best: PositiveInt = 32
        """How many hypotheses it gets for each reply. With `decode.temperature`, they are samples."""
        metric: str = "cider"
        """The score by which hypotheses are compared, and for which `scale` is tuned."""
        scale: NonNegativeFloat | None = None
        """0 weighs hypotheses alike, and 1 by their probability. Default: the value that scores best on validation."""

    uses_utility = True
    compare: Callable[[Sequence[str]], NDArray[Any]]
    scale: float

    def __init__(self, options: Options) -> None:
        self.options = options

    def fit(self, train: Callable[[str, Transform], LogProbs], validation: NBestLists) -> dict[str, Any]:
        lists = validation.hypotheses
        texts = [[each.text for each in hypotheses] for hypotheses in lists]
        word_weights = self.utility.word_weights(
            [own[:: max(len(own) // _REFERENCES_OF_AN_EXAMPLE, 1)] for own in texts]
        )
        gains = list(map(self.utility.pairwise(word_weights), texts))
        curve = [
            (
                scale,
                validation.score([int(_expected(*each, scale).argmax()) for each in zip(gains, lists, strict=True)]),
            )
            for scale in _SCALES
        ]
        best = max(curve, key=lambda point: point[1])[0]
        chosen = best if self.options.scale is None else self.options.scale
        return {
            "scale": chosen,
            "metric": self.options.metric,
            "validation_curve": curve,
            "_word_weights": word_weights,
        }

    def restore(self, fitted: Mapping[str, Any], load: Callable[[str], LogProbs]) -> None:
        self.compare, self.scale = self.utility.pairwise(fitted["_word_weights"]), fitted["scale"]

    def curve(self, fitted: Mapping[str, Any]) -> Curve:
        return Curve("scale", self.options.metric, fitted["validation_curve"], fitted["scale"])

    def rerank(self, examples: Sequence[Example], hypotheses: Sequence[Sequence[Hypothesis]]) -> list[list[Hypothesis]]:
        reranked = []
        for own in hypotheses:
            texts = [each.text for each in own]
            rescored = map(Hypothesis, texts, _expected(self.compare(texts), own, self.scale).tolist())
            reranked.append(sorted(rescored, key=lambda each: -each.score))
        return reranked


def _expected(gains: NDArray[Any], hypotheses: Sequence[Hypothesis], scale: float) -> NDArray[Any]:
    scores = np.array([each.score for each in hypotheses])
    weights = np.exp(scale * (scores - scores.max()))
    return np.asarray(gains @ weights / weights.sum())


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(MBR)
