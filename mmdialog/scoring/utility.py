"""A text metric as a reranker uses it: to compare a reply's hypotheses with each other."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from mmdialog.core.decoders import Reranker
from mmdialog.core.errors import UserError
from mmdialog.core.recipe import Recipe
from mmdialog.core.registry import Registry
from mmdialog.core.scoring import Metric, TextMetric, Tokens
from mmdialog.scoring.scorer import Scoring


def build_reranker(recipe: Recipe, registry: Registry) -> Reranker:
    assert recipe.reranker
    reranker: Reranker = registry.build(recipe.reranker)
    reranker.utility = MetricUtility(recipe.reranker.metric, recipe.data.protocol, registry, recipe.test.metrics)
    return reranker


class MetricUtility:
    """Nothing is built until it is used, as most rerankers never use it."""

    def __init__(self, score: str, protocol: str, registry: Registry, metrics: Sequence[Metric.Options] = ()) -> None:
        self._score, self._protocol, self._registry = score, protocol, registry
        # Loading a run must never run code that its recipe names.
        self._extra = [each for each in metrics if not cast(Any, registry.find("metric", each.type)).runs_code]

    def word_weights(self, references: Sequence[Sequence[str]]) -> Any:
        return self._metric.word_weights([list(map(self._tokens, texts)) for texts in references])

    def pairwise(self, word_weights: Any) -> Callable[[Sequence[str]], NDArray[Any]]:
        compare = self._metric.pairwise(word_weights) or self._pair_by_pair

        def scores(texts: Sequence[str]) -> NDArray[Any]:
            distinct: dict[Tokens, int] = {}
            rows = [distinct.setdefault(self._tokens(text), len(distinct)) for text in texts]
            return compare(list(distinct))[np.ix_(rows, rows)]

        return scores

    @cached_property
    def _scoring(self) -> Scoring:
        return Scoring(self._protocol, self._registry, self._extra)

    @cached_property
    def _metric(self) -> TextMetric:
        if not (metric := self._scoring.metric_behind(self._score, "model.reranker.metric")).repeatable:
            raise UserError(f"model.reranker.metric: '{self._score}' cannot compare pairs of replies. Choose another.")
        return cast(TextMetric, metric)

    def _tokens(self, text: str) -> Tokens:
        return self._scoring.protocol.hypothesis_tokens(text)

    def _pair_by_pair(self, texts: Sequence[Tokens]) -> NDArray[Any]:
        measure = self._metric.against([[text] for text in texts])
        rows = (measure([text] * len(texts)) for text in texts)
        return np.array([[self._metric.reduce(row[[at]])[self._score] for at in range(len(texts))] for row in rows])
