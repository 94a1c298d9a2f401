"""Reranking by maximum mutual information (Wang et al. 2019, Eq. 2; after Li et al. 2016)."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, Literal

from pydantic import Field

from mmdialog import Curve, Example, Hypothesis, LogProbs, NBestLists, Registry, Reranker, Transform, Turn, hookimpl
from mmdialog.data import question_of

_REVERSE = "reverse"
_LONGEST_QUESTION = 4000
"""Characters. Each word is scored for each answer, and many turns in a row make one question."""
Lists = Sequence[Sequence[Hypothesis]]


class MMI(Reranker):
    """Prefers answers from which a second model can guess the question.

    score = (1 - lambda) log p(answer | question) + lambda log p(question | answer)
    """

    class Options(Reranker.Options):
        type: Literal["mmi"] = "mmi"
        weight: float | None = Field(default=None, ge=0, le=1)
        """lambda. Default: the value that scores best on validation."""
        grid_step: float = Field(default=0.02, ge=0.001, le=1)

    reverse_model: LogProbs
    weight: float

    def __init__(self, options: Options) -> None:
        self.options = options

    def fit(self, train: Callable[[str, Transform], LogProbs], validation: NBestLists) -> dict[str, Any]:
        self.reverse_model = train(_REVERSE, reverse)
        backward = self._backward_scores(validation.examples, validation.hypotheses)
        steps = int(1 / self.options.grid_step + 1e-9)
        curve = []
        for weight in (round(step * self.options.grid_step, 6) for step in range(steps + 1)):
            mixed = (_mixed(*each, weight) for each in zip(validation.hypotheses, backward, strict=True))
            curve.append((weight, validation.score([scores.index(max(scores)) for scores in mixed])))
        best = max(curve, key=lambda point: point[1])[0]
        chosen = best if self.options.weight is None else self.options.weight
        return {"lambda": chosen, "metric": self.options.metric, "validation_curve": curve}

    def restore(self, fitted: Mapping[str, Any], load: Callable[[str], LogProbs]) -> None:
        self.reverse_model, self.weight = load(_REVERSE), fitted["lambda"]

    def curve(self, fitted: Mapping[str, Any]) -> Curve:
        return Curve("λ", self.options.metric, fitted.get("validation_curve", ()), fitted["lambda"])

    def rerank(self, examples: Sequence[Example], hypotheses: Lists) -> list[list[Hypothesis]]:
        reranked = []
        for options, backward in zip(hypotheses, self._backward_scores(examples, hypotheses), strict=True):
            rescored = map(Hypothesis, (each.text for each in options), _mixed(options, backward, self.weight))
            reranked.append(sorted(rescored, key=lambda each: -each.score))
        return reranked

    def _backward_scores(self, examples: Sequence[Example], hypotheses: Lists) -> list[list[float]]:
        answered = [
            reverse(replace(example, target=Turn(speaker="system", text=hypothesis.text)))
            for example, options in zip(examples, hypotheses, strict=True)
            for hypothesis in options
        ]
        scores = iter(self.reverse_model(answered))
        return [list(islice(scores, len(options))) for options in hypotheses]


def reverse(example: Example) -> Example:
    """The example with its answer as the user's last words, and its question as the target.

    Training and reranking both use this, so the reverse model meets one form of history. The question's words
    leave the history; its photos and items stay.
    """
    assert example.target
    speakers = [turn.speaker for turn in example.turns]
    end = len(speakers) - speakers[::-1].index("user") if "user" in speakers else 0
    start = end
    while start and speakers[start - 1] == "user":
        start -= 1
    asked = example.turns[start:end]
    answer = Turn(
        speaker="user",
        text=example.target.text,
        images=tuple(file for turn in asked for file in turn.images),
        items=tuple(item for turn in asked for item in turn.items),
    )
    question = Turn(speaker="system", text=question_of(example)[-_LONGEST_QUESTION:])
    return replace(example, turns=(*example.turns[:start], answer), target=question)


def _mixed(hypotheses: Sequence[Hypothesis], backward: Sequence[float], weight: float) -> list[float]:
    return [(1 - weight) * each.score + weight * other for each, other in zip(hypotheses, backward, strict=True)]


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(MMI)
