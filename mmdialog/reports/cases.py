"""Chooses the good and bad test cases that the report shows."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mmdialog.assistant.reply import Reply
from mmdialog.core.dialog import Example, Item
from mmdialog.core.scoring import ScoringProtocol, Tokens

_CASES = 3
_TURNS = 3
_CANDIDATES = 5
_GOOD_OVERLAP = 0.5


class Said(NamedTuple):
    speaker: str
    text: str
    items: list[Item]


class Candidate(NamedTuple):
    rank: int
    item: Item
    score: float
    right: bool


@dataclass(frozen=True)
class Case:
    id: str
    example: Example
    """As the model saw it, and with its target."""
    reply: Reply
    references: Sequence[str]
    """Empty when the text was not scored."""

    @property
    def tag(self) -> str:
        return self.example.target.tag if self.example.target else ""

    def last_turns(self) -> list[Said]:
        return [
            Said(
                turn.speaker,
                turn.text,
                [*(Item(photo=file) for file in turn.images), *map(self.example.product, turn.items)],
            )
            for turn in self.example.turns[-_TURNS:]
        ]

    def right_rank(self) -> int:
        """Counted from 1."""
        assert self.example.target
        return [item.id for item in self.reply.items].index(self.example.target.items[0]) + 1

    def candidates(self) -> list[Candidate]:
        """The first few in the model's order, and always the right one."""
        right = self.right_rank()
        ranks = [*range(1, _CANDIDATES), max(right, _CANDIDATES)]
        return [
            Candidate(rank, self.example.product(item.id), item.score, rank == right)
            for rank, item in enumerate(self.reply.items, 1)
            if rank in ranks
        ]


class Verdicts(NamedTuple):
    good: list[Case]
    bad: list[Case]


def text_cases(cases: Sequence[Case], protocol: ScoringProtocol) -> Verdicts:
    """The replies that share the most and the fewest words with a reference."""

    def overlap(case: Case) -> float:
        reply = protocol.hypothesis_tokens(case.reply.text)
        return max(_word_f1(reply, protocol.reference_tokens(text)) for text in case.references)

    return _extremes([case for case in cases if case.references], overlap, _GOOD_OVERLAP)


def ranking_cases(cases: Sequence[Case]) -> Verdicts:
    """Rankings with the right product first, and those with it lowest."""
    return _extremes([case for case in cases if case.reply.items], lambda case: 1 / case.right_rank(), 1.0)


def varied(cases: Iterable[Case], count: int) -> list[Case]:
    """The first cases, with every tag taken once before any is taken again."""
    seen: Counter[str] = Counter()

    def repeats(case: Case) -> int:
        seen[case.tag] += 1
        return seen[case.tag]

    return sorted(cases, key=repeats)[:count]


def _extremes(cases: Sequence[Case], quality: Callable[[Case], float], good_from: float) -> Verdicts:
    worst_first = sorted(((quality(case), case) for case in cases), key=lambda pair: pair[0])
    return Verdicts(
        varied((case for score, case in reversed(worst_first) if score >= good_from), _CASES),
        varied((case for score, case in worst_first if score < good_from), _CASES),
    )


def _word_f1(reply: Tokens, reference: Tokens) -> float:
    return 2 * (Counter(reply) & Counter(reference)).total() / max(len(reply) + len(reference), 1)
