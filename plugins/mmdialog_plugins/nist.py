"""The NIST score (Doddington, HLT 2002)."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, partial, reduce
from operator import or_
from typing import Literal

import numpy as np

from mmdialog import Registry, Statistics, TextMetric, Tokens, hookimpl
from mmdialog.data import ngram_counts

ORDERS = 5
BREVITY = math.log(0.5) / math.log(2 / 3) ** 2
"""Set so that a system two thirds as long as the references keeps half of its score."""


class Nist(TextMetric):
    """NIST up to 5-grams, as mteval-v13a computes it: matches weighted by their rarity in the references.

    A row holds the hypothesis's length, the mean reference length, and the matched information of each order.
    """

    class Options(TextMetric.Options):
        type: Literal["nist"] = "nist"

    def against(self, truths: Sequence[Sequence[Tokens]]) -> Callable[[Sequence[Tokens]], Statistics]:
        counts_of = cache(partial(ngram_counts, longest=ORDERS))
        ceilings: list[Counter[Tokens]] = [reduce(or_, map(counts_of, references)) for references in truths]
        lengths = [sum(map(len, references)) / len(references) for references in truths]
        corpus: Counter[Tokens] = Counter()
        for references in truths:
            for reference in references:
                corpus.update(counts_of(reference))
                corpus[()] += len(reference)

        @cache
        def information(ngram: Tokens) -> float:
            # mteval tests the prefix for truth, and Perl takes the string "0" as false.
            prefix = () if ngram[:-1] == ("0",) else ngram[:-1]
            return math.log2(corpus[prefix] / corpus[ngram])

        def row(hypothesis: Tokens, ceiling: Counter[Tokens], reference_length: float) -> list[float]:
            matched = [0.0] * ORDERS
            for ngram, count in counts_of(hypothesis).items():
                if ngram in ceiling:
                    matched[len(ngram) - 1] += information(ngram) * min(count, ceiling[ngram])
            return [len(hypothesis), reference_length, *matched]

        return lambda hypotheses: np.array([row(*each) for each in zip(hypotheses, ceilings, lengths, strict=True)])

    def reduce(self, statistics: Statistics) -> dict[str, float]:
        length, reference_length, *matched = statistics.sum(axis=0)
        if not length:
            return {"nist": 0.0}
        totals = np.maximum(statistics[:, :1] - np.arange(ORDERS), 0).sum(axis=0)
        brevity = math.exp(BREVITY * math.log(length / max(length, reference_length)) ** 2)
        return {"nist": brevity * float((matched / np.maximum(totals, 1)).sum())}


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(Nist)
