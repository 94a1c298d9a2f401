"""The interfaces by which replies are scored."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Literal

from numpy.typing import NDArray

from mmdialog.core.options import Block, Component

Tokens = tuple[str, ...]
Statistics = NDArray[Any]
"""One row an example. Any selection of rows can be reduced, so tags and resampling need no second pass."""


class Metric[Truth, Output](Component, ABC):
    """Per-example statistics and their reduction. Subclass one of the four kinds below."""

    class Options(Block):
        kind = "metric"

    task: ClassVar[Literal["text", "items", "replies", "search"]]
    headline: str | None = None
    """The one of its scores, if any, that reports put first and break down by tag."""
    repeatable: ClassVar[bool] = True
    """False for a metric that is slow, or is not a mean quality. It then gets no floor and no interval."""
    better: ClassVar[Literal["higher", "lower"] | None] = None
    """Which way its scores run, if it is not repeatable. For any other metric that is measured."""
    runs_code: ClassVar[bool] = False
    """True for a metric whose options name code to run. Naming it in a recipe is then not enough."""

    def __init__(self, options: Options) -> None:
        """Subclasses read their options here."""

    @abstractmethod
    def against(self, truths: Sequence[Truth]) -> Callable[[Sequence[Output]], Statistics]:
        """Digest the truths once; the returned function then measures any system, one output per truth."""

    @abstractmethod
    def reduce(self, statistics: Statistics) -> dict[str, float]:
        """Scores by name, from one or more rows of statistics."""

    def unavailable(self) -> str | None:
        """Why this metric cannot run here, and how to get it; None when it can."""
        return None


class TextMetric(Metric[Sequence[Tokens], Tokens]):
    """Compares a reply's tokens with those of its one or more references."""

    task = "text"

    def promising(self, replies: Sequence[Tokens], truths: Sequence[Sequence[Tokens]]) -> list[int]:
        """The places of a few `replies` that may score well as the answer to everything. Floors try them."""
        return []

    def word_weights(self, truths: Sequence[Sequence[Tokens]]) -> Any:
        """For a metric that weighs words by a whole set of references: those weights, as a JSON value."""
        return None

    def pairwise(self, word_weights: Any) -> Callable[[Sequence[Tokens]], Statistics] | None:
        """A function from texts to (texts, texts): each row's score, with the column as its only reference.

        Only a metric that has `word_weights` needs its own. For the others, it is made from `against`.
        """
        return None


class RankingMetric(Metric[int, Sequence[float]]):
    """Compares the candidates' scores with the position of the right one."""

    task = "items"
    shares_ties: ClassVar[bool] = False
    """True for a metric that gives tied candidates their expected share. For any other, ties are broken first."""


class ReplyRankingMetric(Metric[int, Sequence[float]]):
    """Compares the scores of candidate replies with the position of the true one. It must handle ties itself."""

    task = "replies"


class SearchMetric(Metric[Mapping[str, float], Sequence[str]]):
    """Compares the ids that a search of the whole catalog found, best first, with the right products' grades."""

    task = "search"


class ScoringProtocol(Component, ABC):
    """Fixes the tokens, the turns that count and the default metrics."""

    class Options(Block):
        kind = "protocol"

    metrics: ClassVar[tuple[dict[str, Any], ...]]
    """Metric blocks, as a recipe would write them."""
    last_turn_only: ClassVar[bool] = False
    negatives: ClassVar[int | None] = None
    """Rank among exactly this many negatives, and report turns with fewer apart. None takes all."""

    def __init__(self, options: Options) -> None:
        """Subclasses read their options here."""

    @abstractmethod
    def hypothesis_tokens(self, text: str) -> Tokens: ...

    def reference_tokens(self, text: str) -> Tokens:
        return self.hypothesis_tokens(text)
