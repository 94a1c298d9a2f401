"""CIDEr-D (Vedantam et al., CVPR 2015), in the form of the COCO caption scorer."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from mmdialog import Registry, Statistics, TextMetric, Tokens, hookimpl
from mmdialog.data import ngram_counts

ORDERS = 4
SIGMA = 6.0


class _Vector(NamedTuple):
    weights: dict[Tokens, float]
    """The tf-idf of each n-gram."""
    norms: list[float]
    """One for each order."""
    length: int


class Cider(TextMetric):
    """CIDEr-D, from 0 to 10, with idf from all the references being scored."""

    class Options(TextMetric.Options):
        type: Literal["cider"] = "cider"

    headline = "cider"

    def against(self, truths: Sequence[Sequence[Tokens]]) -> Callable[[Sequence[Tokens]], Statistics]:
        counts_of = cache(lambda tokens: ngram_counts(_words(tokens), ORDERS))
        examples_with: Counter[Tokens] = Counter()
        for references in truths:
            examples_with.update(set().union(*map(counts_of, references)))
        rarest = math.log(max(len(truths), 1))
        # Most n-grams occur once, and weigh the same as those that never do.
        idf = {ngram: rarest - math.log(count) for ngram, count in examples_with.items() if count > 1}

        @cache
        def vector(tokens: Tokens) -> _Vector:
            weights, squares = {}, [0.0] * ORDERS
            for ngram, count in counts_of(tokens).items():
                weights[ngram] = weight = count * idf.get(ngram, rarest)
                squares[len(ngram) - 1] += weight * weight
            # The official scorer measures length in bigrams, which matters only for an empty text.
            return _Vector(weights, [math.sqrt(square) or 1.0 for square in squares], max(len(_words(tokens)) - 1, 0))

        vectors = [[vector(reference) for reference in references] for references in truths]

        def score(hypothesis: _Vector, references: list[_Vector]) -> float:
            return 10 * sum(_similarity(hypothesis, reference) for reference in references) / len(references)

        return lambda hypotheses: np.array(
            [score(*each) for each in zip(map(vector, hypotheses), vectors, strict=True)]
        )

    def reduce(self, statistics: Statistics) -> dict[str, float]:
        return {"cider": float(statistics.mean())}


def _words(tokens: Tokens) -> Tokens:
    """pycocoevalcap splits a PTB token such as "3 1/2" for this metric, though not for ROUGE-L."""
    return tuple(" ".join(tokens).split())


def _similarity(hypothesis: _Vector, reference: _Vector) -> float:
    """The clipped cosine, averaged over the orders, under a Gaussian penalty on the difference in length."""
    cosines = 0.0
    for ngram, weight in hypothesis.weights.items():
        if true_weight := reference.weights.get(ngram):
            order = len(ngram) - 1
            cosines += min(weight, true_weight) * true_weight / (hypothesis.norms[order] * reference.norms[order])
    return cosines / ORDERS * math.exp(-((hypothesis.length - reference.length) ** 2) / (2 * SIGMA**2))


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(Cider)
