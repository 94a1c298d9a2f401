"""Applies a protocol and its metrics to replies."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import lru_cache
from typing import Any, Self, cast

from mmdialog.core.errors import UserError, did_you_mean
from mmdialog.core.registry import Registry
from mmdialog.core.scoring import Metric, ScoringProtocol, Statistics

Scores = dict[str, float]
Rows = Sequence[int] | slice
ALL = slice(None)


class Scorer:
    """Measures any number of systems against one set of truths, which each metric digests once."""

    def __init__(self, metrics: Sequence[Metric[Any, Any]], truths: Sequence[Any]) -> None:
        self._measures = {metric: metric.against(truths) for metric in metrics}

    def statistics(self, outputs: Sequence[Any]) -> list[Statistics]:
        return [measure(outputs) for measure in self._measures.values()]

    def reduce(self, statistics: Sequence[Statistics], rows: Rows = ALL) -> Scores:
        scores: Scores = {}
        for metric, table in zip(self._measures, statistics, strict=True):
            scores |= metric.reduce(table[rows])
        return scores

    def score(self, outputs: Sequence[Any]) -> Scores:
        return self.reduce(self.statistics(outputs))

    def only(self, wanted: Callable[[Metric[Any, Any]], bool]) -> Self:
        """This scorer with fewer metrics."""
        reduced = copy(self)
        reduced._measures = {metric: measure for metric, measure in self._measures.items() if wanted(metric)}
        return reduced


class TextScorer(Scorer):
    """A scorer of raw strings. References are never passed through a model's vocabulary."""

    def __init__(
        self,
        metrics: Sequence[Metric[Any, Any]],
        references: Sequence[Sequence[str]],
        protocol: ScoringProtocol,
    ) -> None:
        self.tokenise = lru_cache(maxsize=None)(protocol.hypothesis_tokens)
        reference_tokens = lru_cache(maxsize=None)(protocol.reference_tokens)
        self.references = [[reference_tokens(text) for text in texts] for texts in references]
        super().__init__(metrics, self.references)

    def statistics(self, outputs: Sequence[str]) -> list[Statistics]:
        return super().statistics([self.tokenise(text) for text in outputs])


class Scoring:
    """A named protocol, with its own metrics and any others."""

    def __init__(
        self, protocol: str, registry: Registry, extra_metrics: Sequence[Metric.Options] = (), trust_code: bool = False
    ) -> None:
        self.name = protocol
        self.protocol: ScoringProtocol = registry.build(registry.find("protocol", protocol).Options(type=protocol))
        own = [Metric.Options.model_validate(block, context=registry) for block in self.protocol.metrics]
        self.metrics: list[Metric[Any, Any]] = []
        self.unavailable: dict[str, str] = {}
        """Why a metric cannot run here, by its name."""
        for options in [*own, *extra_metrics]:
            if cast(type[Metric[Any, Any]], registry.find("metric", options.type)).runs_code and not trust_code:
                raise UserError(
                    f"The metric '{options.type}' runs code that is not part of mmdialog. "
                    "If you trust that code, add --trust-metric-code."
                )
            metric = registry.build(options)
            if reason := metric.unavailable():
                self.unavailable[options.type] = reason
            else:
                self.metrics.append(metric)

    def of_texts(self, references: Sequence[Sequence[str]]) -> TextScorer:
        return TextScorer([each for each in self.metrics if each.task == "text"], references, self.protocol)

    def metric_behind(self, score: str, place: str) -> Metric[Any, Any]:
        """The text metric that reports the named score, such as `bleu4`."""
        sample = "a few words to score"
        probe = self.of_texts([[sample]])
        known = {name: metric for metric in self.metrics for name in probe.only({metric}.__contains__).score([sample])}
        if score not in known:
            raise UserError(f"{place}: the protocol {self.name} has no score '{score}'. {did_you_mean(score, known)}")
        return known[score]

    def of_rankings(self, count: int) -> Scorer:
        """A scorer of `count` lists of candidate scores, each with the right candidate first."""
        return Scorer([each for each in self.metrics if each.task == "items"], [0] * count)
