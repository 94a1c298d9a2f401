"""BLEU (Papineni et al., ACL 2002), of the corpus and of each sentence."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Literal

import numpy as np

from mmdialog import Registry, Statistics, TextMetric, Tokens, hookimpl
from mmdialog.data import ngram_counts

ORDERS = 4
_PROMISING_EACH_WAY = 3
_CREDIT_FOR_NO_MATCH = 0.1


class _ClippedMatches(TextMetric):
    """A row holds the hypothesis's length, the closest reference length, and the clipped matches of each order."""

    def against(self, truths: Sequence[Sequence[Tokens]]) -> Callable[[Sequence[Tokens]], Statistics]:
        truths = [[_words(reference) for reference in references] for references in truths]
        counts_of = cache(partial(ngram_counts, longest=ORDERS))
        present = [set().union(*map(counts_of, references)) for references in truths]
        # Sorted, so that the shorter of two equally close lengths is found first.
        lengths = [sorted(map(len, references)) for references in truths]

        def row(hypothesis: Tokens, references: Sequence[Tokens], ngrams: set[Tokens], sizes: list[int]) -> list[int]:
            counts, length, matches = counts_of(hypothesis), len(hypothesis), [0] * ORDERS
            for ngram in ngrams.intersection(counts):
                # Only a repeated n-gram can need clipping, and few are.
                if (count := counts[ngram]) > 1:
                    count = min(count, max(counts_of(reference)[ngram] for reference in references))
                matches[len(ngram) - 1] += count
            return [length, min(sizes, key=lambda size: abs(size - length)), *matches]

        return lambda hypotheses: np.array(
            [row(*each) for each in zip(map(_words, hypotheses), truths, present, lengths, strict=True)]
        )

    def promising(self, replies: Sequence[Tokens], truths: Sequence[Sequence[Tokens]]) -> list[int]:
        holding: Counter[Tokens] = Counter()
        for references, count in Counter(map(tuple, truths)).items():
            holding.update(dict.fromkeys({gram for each in references for gram in ngram_counts(each, ORDERS)}, count))
        length = sum(len(each[0]) for each in truths) / len(truths)
        estimates = np.array([_estimated_bleu(each, holding, length) for each in replies])
        return [int(row) for way in estimates.T for row in (-way).argsort(kind="stable")[:_PROMISING_EACH_WAY]]


class Bleu(_ClippedMatches):
    """BLEU-1 to BLEU-4 over the corpus, from 0 to 1, with the closest reference length."""

    class Options(TextMetric.Options):
        type: Literal["bleu"] = "bleu"
        smooth: bool = True
        """Credit the k-th order that has no match with 1/2^k of one, as mteval-v13a and sacrebleu do.
        False gives pycocoevalcap's form."""

    headline = "bleu4"

    def __init__(self, options: Options) -> None:
        self.precisions = _smoothed_precisions if options.smooth else _plain_precisions

    def reduce(self, statistics: Statistics) -> dict[str, float]:
        length, reference_length, *matches = statistics.sum(axis=0).tolist()
        totals = np.maximum(statistics[:, :1] - np.arange(ORDERS), 0).sum(axis=0).tolist()
        brevity = math.exp(min(0, 1 - reference_length / length)) if matches[0] else 0.0
        precisions = self.precisions(matches, totals)
        return {f"bleu{n}": brevity * math.prod(precisions[:n]) ** (1 / n) for n in range(1, ORDERS + 1)}


class SentenceBleu(_ClippedMatches):
    """The mean of each reply's own BLEU-4, from 0 to 1, with smoothing method 1 of Chen and Cherry (WMT 2014)."""

    class Options(TextMetric.Options):
        type: Literal["sentence_bleu"] = "sentence_bleu"

    headline = "sentence_bleu4"

    def reduce(self, statistics: Statistics) -> dict[str, float]:
        length, reference_length, matches = np.maximum(statistics[:, 0], 1), statistics[:, 1], statistics[:, 2:]
        # As in nltk, a reply too short for an order counts as having one n-gram, which missed.
        totals = np.maximum(length[:, None] - np.arange(ORDERS), 1)
        precision = (np.maximum(matches, _CREDIT_FOR_NO_MATCH) / totals).prod(axis=1) ** (1 / ORDERS)
        brevity = np.exp(np.minimum(0, 1 - reference_length / length))
        return {"sentence_bleu4": float(np.where(matches[:, 0], brevity * precision, 0).mean())}


def _estimated_bleu(tokens: Tokens, holding: Counter[Tokens], reference_length: float) -> list[float]:
    """The log of BLEU-1 to 4, up to a constant, with and without the brevity penalty.

    `holding` counts the examples whose references hold each n-gram.
    """
    matches = [0.5] * 4
    for gram in ngram_counts(tokens, 4):
        matches[len(gram) - 1] += holding[gram]
    logs = [math.log(count / (len(tokens) - n)) if len(tokens) > n else -math.inf for n, count in enumerate(matches)]
    precisions = [sum(logs[:order]) / order for order in range(1, 5)]
    brevity = min(0.0, 1 - reference_length / max(len(tokens), 1))
    return [*(precision + brevity for precision in precisions), *precisions]


def _words(tokens: Tokens) -> Tokens:
    """pycocoevalcap splits a PTB token such as "3 1/2" for this metric, though not for ROUGE-L."""
    return tuple(" ".join(tokens).split())


def _smoothed_precisions(matches: list[int], totals: list[int]) -> list[float]:
    return [
        (matched or 0.5 ** matches[: order + 1].count(0)) / total if total else 0.0
        for order, (matched, total) in enumerate(zip(matches, totals, strict=True))
    ]


def _plain_precisions(matches: list[int], totals: list[int]) -> list[float]:
    # pycocoevalcap's guards against zero. They show in the fourth decimal when an order has no n-gram at all.
    return [(matched + 1e-15) / (total + 1e-9) for matched, total in zip(matches, totals, strict=True)]


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(Bleu, SentenceBleu)
