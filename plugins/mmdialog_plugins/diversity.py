"""Measures of blandness, which look at the replies alone."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from mmdialog import Registry, Statistics, TextMetric, Tokens, hookimpl


class Distinct(TextMetric):
    """Distinct-1 and distinct-2: the number of different n-grams in all replies, over the number of n-grams."""

    repeatable = False
    better = "higher"

    class Options(TextMetric.Options):
        type: Literal["distinct"] = "distinct"

    def against(self, truths: Sequence[Sequence[Tokens]]) -> Callable[[Sequence[Tokens]], Statistics]:
        # Different n-grams do not add up over examples, so a row is the reply itself.
        return lambda hypotheses: np.fromiter(hypotheses, dtype=object)

    def reduce(self, statistics: Statistics) -> dict[str, float]:
        replies: Counter[Tokens] = Counter(statistics.tolist())
        scores = {}
        for n in (1, 2):
            different = {reply[i : i + n] for reply in replies for i in range(len(reply) - n + 1)}
            total = sum(max(len(reply) - n + 1, 0) * count for reply, count in replies.items())
            scores[f"distinct{n}"] = len(different) / max(total, 1)
        return scores


class NonAnswers(TextMetric):
    """How many replies say "I can't tell" or the like."""

    repeatable = False
    better = "lower"

    class Options(TextMetric.Options):
        type: Literal["non_answers"] = "non_answers"
        phrases: tuple[Annotated[str, Field(pattern=r"\w\w")], ...] = Field(
            (
                "can't tell",
                "cannot tell",
                "can't really tell",
                "cannot really tell",
                "couldn't tell",
                "could not tell",
                "hard to tell",
                "unable to tell",
                "don't know",
                "do not know",
                "not sure",
                "no idea",
            ),
            min_length=1,
        )
        """A reply counts if it holds one of these, whatever the case, spacing and punctuation."""

    def __init__(self, options: Options) -> None:
        self.pattern = re.compile(rf"\b(?:{'|'.join(map(_in_any_tokens, options.phrases))})\b")

    def against(self, truths: Sequence[Sequence[Tokens]]) -> Callable[[Sequence[Tokens]], Statistics]:
        @cache
        def is_non_answer(reply: Tokens) -> bool:
            return self.pattern.search(" ".join(reply).lower()) is not None

        return lambda hypotheses: np.array([is_non_answer(each) for each in hypotheses])

    def reduce(self, statistics: Statistics) -> dict[str, float]:
        return {"non_answers": float(statistics.sum())}


def _in_any_tokens(phrase: str) -> str:
    """A pattern for `phrase` as protocols leave it: "can't" may be "ca n't", and "I" may be gone."""
    words = [re.findall(r"\w", word) for word in phrase.lower().split()]
    return r"\W*".join(f"{word[0]}?" if len(word) == 1 else r"\W*".join(word) for word in words if word)


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(Distinct, NonAnswers)
