"""Applies a protocol and its metrics to replies."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from random import Random
from typing import Any, cast

from numpy.typing import NDArray

from mmdialog.core.errors import UserError, did_you_mean
from mmdialog.core.registry import Registry
from mmdialog.core.scoring import Metric, ScoringProtocol, Statistics

Scores = dict[str, float]
Rows = Sequence[int] | NDArray[Any] | slice
ALL = slice(None)
Measured = dict[Metric[Any, Any], Statistics]
_NUDGE = 1e-4
_SEARCH_CUTOFFS = (5, 10)


def reduce(measured: Measured, rows: Rows = ALL) -> Scores:
    """The scores of some of the examples."""
    return {name: value for metric, table in measured.items() for name, value in metric.reduce(table[rows]).items()}


class Scorer:
    """Measures any number of systems against one set of truths, which each metric digests once."""

    def __init__(self, metrics: Sequence[Metric[Any, Any]], truths: Sequence[Any]) -> None:
        self.metrics: Sequence[Any] = metrics
        self._measures = {metric: metric.against(truths) for metric in metrics}

    def statistics(self, outputs: Sequence[Any], only_repeatable: bool = False) -> Measured:
        wanted = (metric for metric in self._measures if metric.repeatable or not only_repeatable)
        return {metric: self._measures[metric](outputs) for metric in wanted}

    def score(self, outputs: Sequence[Any]) -> Scores:
        return reduce(self.statistics(outputs))


class TextScorer(Scorer):
    """A scorer of raw strings. References are never passed through a model's vocabulary."""

    def __init__(
        self, metrics: Sequence[Metric[Any, Any]], references: Sequence[Sequence[str]], protocol: ScoringProtocol
    ) -> None:
        self.tokenise = lru_cache(maxsize=None)(protocol.hypothesis_tokens)
        reference_tokens = lru_cache(maxsize=None)(protocol.reference_tokens)
        self.references = [[reference_tokens(text) for text in texts] for texts in references]
        super().__init__(metrics, self.references)

    def statistics(self, outputs: Sequence[str], only_repeatable: bool = False) -> Measured:
        return super().statistics([self.tokenise(text) for text in outputs], only_repeatable)


class RankingScorer(Scorer):
    """A scorer of lists of candidate scores, each with the right candidate first."""

    def statistics(self, outputs: Sequence[Sequence[float]], only_repeatable: bool = False) -> Measured:
        # Left as they are, ties would go to the first candidate, and a ranker that knows nothing would be perfect.
        return {
            metric: self._measures[metric](outputs if getattr(metric, "shares_ties", False) else [*_untied(outputs)])
            for metric in self._measures
            if metric.repeatable or not only_repeatable
        }


def _untied(rankings: Sequence[Sequence[float]]) -> Iterator[list[float]]:
    """Among those that it ties with, the right candidate takes each place equally often, in a fixed random order."""
    random = Random(0)
    places: defaultdict[int, list[int]] = defaultdict(list)
    for scores in map(list, rankings):
        if tied := [each for each in range(1, len(scores)) if scores[each] == scores[0]]:
            unused = places[len(tied)]
            unused += [] if unused else random.sample(range(len(tied) + 1), len(tied) + 1)
            gaps = (abs(score - scores[0]) / 2 for score in scores if score != scores[0])
            step, ahead = min([_NUDGE, *gaps]), unused.pop()
            for number, each in enumerate(tied):
                scores[each] += step if number < ahead else -step
        yield scores


class Scoring:
    """A named protocol, with its own metrics and any others."""

    def __init__(
        self,
        protocol: str,
        registry: Registry,
        extra_metrics: Sequence[Metric.Options] = (),
        trust_code: bool = False,
        served: Sequence[int] = (),
    ) -> None:
        """A search is scored at each number of products that is `served`, and at the usual cutoffs."""
        self.name = protocol
        self.protocol: ScoringProtocol = registry.build(registry.find("protocol", protocol).Options(type=protocol))
        search = {"type": "search", "cutoffs": [*served, *_SEARCH_CUTOFFS]}
        blocks = [{"type": "reply_ranking"}, *self.protocol.metrics, search]
        own = [Metric.Options.model_validate(block, context=registry) for block in blocks]
        self.search_depth = max(k for each in [*own, *extra_metrics] for k in getattr(each, "cutoffs", [1]))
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
        """The text metric that reports the named score."""
        sample, known = "a few words to score", list[str]()
        for metric in sorted(
            (each for each in self.metrics if each.task == "text"), key=lambda each: not each.repeatable
        ):
            known += TextScorer([metric], [[sample]], self.protocol).score([sample])
            if score in known:
                return metric
        raise UserError(f"{place}: the protocol {self.name} has no score '{score}'. {did_you_mean(score, known)}")

    def of_rankings(self, count: int) -> Scorer:
        return RankingScorer([each for each in self.metrics if each.task == "items"], [0] * count)

    def of_reply_rankings(self, count: int) -> Scorer:
        return Scorer([each for each in self.metrics if each.task == "replies"], [0] * count)

    def of_searches(self, grades: Sequence[Mapping[str, float]]) -> Scorer:
        return Scorer([each for each in self.metrics if each.task == "search"], grades)
