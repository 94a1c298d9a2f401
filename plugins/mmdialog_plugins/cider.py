"""CIDEr-D (Vedantam et al., CVPR 2015), in the form of the COCO caption scorer."""

import math
import zlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, Literal, NamedTuple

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
        counts_of = cache(_counts)
        rarest = math.log(max(len(truths), 1))
        idf = {ngram: rarest - math.log(count) for ngram, count in _frequencies(truths, counts_of).items()}
        vector = cache(lambda tokens: _vector(tokens, counts_of(tokens), idf, rarest))
        vectors = [[vector(reference) for reference in references] for references in truths]

        def score(hypothesis: _Vector, references: list[_Vector]) -> float:
            return 10 * sum(_similarity(hypothesis, reference) for reference in references) / len(references)

        return lambda hypotheses: np.array(
            [score(*each) for each in zip(map(vector, hypotheses), vectors, strict=True)]
        )

    def reduce(self, statistics: Statistics) -> dict[str, float]:
        return {"cider": float(statistics.mean())}

    def word_weights(self, truths: Sequence[Sequence[Tokens]]) -> dict[str, Any]:
        """The n-grams are hashed, so that a published run does not spell out phrases of its data."""
        frequencies = {_hashed(ngram): count for ngram, count in _frequencies(truths, _counts).items()}
        return {"examples": len(truths), "frequencies": dict(sorted(frequencies.items()))}

    def pairwise(self, word_weights: dict[str, Any]) -> Callable[[Sequence[Tokens]], Statistics]:
        rarest, frequencies = math.log(max(word_weights["examples"], 2)), word_weights["frequencies"]

        def vector(tokens: Tokens) -> _Vector:
            counts = _counts(tokens)
            idf = {ngram: rarest - math.log(frequencies.get(_hashed(ngram), 1)) for ngram in counts}
            return _vector(tokens, counts, idf, rarest)

        def scores(texts: Sequence[Tokens]) -> Statistics:
            vectors = list(map(vector, texts))
            return 10 * np.array([[_similarity(row, column) for column in vectors] for row in vectors])

        return scores


def _counts(tokens: Tokens) -> Counter[Tokens]:
    return ngram_counts(_words(tokens), ORDERS)


def _frequencies(
    truths: Sequence[Sequence[Tokens]], counts_of: Callable[[Tokens], Counter[Tokens]]
) -> dict[Tokens, int]:
    """How many examples have each n-gram. Those that occur once weigh as if they never did, and are left out."""
    examples_with: Counter[Tokens] = Counter()
    for references in truths:
        examples_with.update(set().union(*map(counts_of, references)))
    return {ngram: count for ngram, count in examples_with.items() if count > 1}


def _vector(tokens: Tokens, counts: Counter[Tokens], idf: Mapping[Tokens, float], rarest: float) -> _Vector:
    weights, squares = {}, [0.0] * ORDERS
    for ngram, count in counts.items():
        weights[ngram] = weight = count * idf.get(ngram, rarest)
        squares[len(ngram) - 1] += weight * weight
    # The official scorer measures length in bigrams, which matters only for an empty text.
    return _Vector(weights, [math.sqrt(square) or 1.0 for square in squares], max(len(_words(tokens)) - 1, 0))


def _hashed(ngram: Tokens) -> str:
    return f"{zlib.crc32(ascii(ngram).encode()):08x}"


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
