"""What a folder of judgements holds. This is a released format: raise FORMAT when its meaning changes."""

import unicodedata
from collections.abc import Iterator
from itertools import count
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, BaseModel, Field

FORMAT = 2
"""Format 1 had no attributes or numbers on its cards, and asked about identical replies too."""
LONGEST_NAME = 60

Factor = Literal["fluency", "relevance", "logical_consistency", "informativeness"]
Verdict = Literal["win", "loss", "tie"]
FACTORS: tuple[Factor, ...] = get_args(Factor)
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
OPPOSITE: dict[Verdict, Verdict] = {"win": "loss", "loss": "win", "tie": "tie"}


def _plain_name(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not 0 < len(name) <= LONGEST_NAME or any(unicodedata.category(each) == "Cc" for each in name):
        raise ValueError(f"write a name of 1 to {LONGEST_NAME} printable characters.")
    return name


JudgeName = Annotated[str, AfterValidator(_plain_name)]
Verdicts = Annotated[dict[Factor, Verdict], Field(min_length=len(FACTORS))]


class Card(BaseModel):
    """A product or a user's photo."""

    caption: str
    photo: str
    """Names a photo of the test data wherever that data lies; empty if there is none."""
    number: int | None = None
    """A product's place among those that a turn of the dialog showed, from 1."""
    attributes: dict[str, str] = {}


class Message(BaseModel):
    speaker: str
    text: str
    cards: list[Card]


class Pair(BaseModel):
    id: str
    texts: dict[str, str]
    context: list[Message]
    replies: tuple[Message, Message]
    """In the order of the sample's runs."""
    swapped: bool
    """Whether the page shows the second run's reply first."""

    @property
    def is_identical(self) -> bool:
        """Whether a judge would see the same reply twice."""
        first, second = self.replies
        return first.text.split() == second.text.split() and first.cards == second.cards


class JudgedRun(BaseModel):
    name: str
    predictions: str
    """The SHA-256 of its predictions.jsonl."""


class Sample(BaseModel):
    format: int = FORMAT
    id: str
    """A digest of the predictions, the data, the seed and the pairs' order and sides."""
    runs: tuple[JudgedRun, JudgedRun]
    fingerprints: dict[str, str]
    seed: int
    pairs: list[Pair]

    def asked(self) -> list[Pair]:
        return [pair for pair in self.pairs if not pair.is_identical]


class Judgement(BaseModel):
    sample: str
    pair: str
    judge: JudgeName
    verdicts: Verdicts
    """For the sample's first run, against its second."""
    time: str
    revision: int = 0
    """Set by the page, and higher for each later answer to a pair, since requests may arrive in any order."""


class Roster(BaseModel):
    """Everyone who has signed in, even if they have judged nothing yet."""

    format: int = FORMAT
    judges: list[JudgeName]


def numbered_names(name: str) -> Iterator[str]:
    """What tells apart the judges who give this name: Ann, Ann #2, Ann #3 and so on."""
    yield name
    for suffix in map(" #{}".format, count(2)):
        yield name[: LONGEST_NAME - len(suffix)].rstrip() + suffix


def reversed_if(reverse: bool, verdicts: Verdicts) -> Verdicts:
    """The verdicts as the other reply sees them, if `reverse`."""
    return {factor: OPPOSITE[verdict] for factor, verdict in verdicts.items()} if reverse else verdicts
