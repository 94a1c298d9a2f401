"""The pieces that a message is cut into."""

from dataclasses import dataclass, field

from mmdialog import CATEGORY
from mmdialog_plugins.parsers.rules.vocabulary import Mention

LINKS = {("for",), ("with",), ("and",), ("to",), ("of",), ("in",), ("on",), ("or",)}
"""The keys of the small words that a search keeps between two others, as in "dusk to dawn"."""

OWN_KEY = "own_key"
"""The cue of an attribute that only this catalog has. "Without a logo" rules the word out."""


@dataclass(eq=False)
class Piece:
    """A cue phrase, a mention of one of the catalog's categories or values, or else a plain word."""

    start: int
    end: int
    keys: tuple[str, ...]
    clause: int
    cues: set[str] = field(default_factory=set)
    mention: Mention | None = None
    is_weak: bool = False
    """A mention that is a filter only if the user rules it out."""

    @property
    def is_word(self) -> bool:
        return not self.cues and not self.mention

    @property
    def kind(self) -> str:
        return self.mention.kind if self.mention else ""

    @property
    def is_noun(self) -> bool:
        return self.is_word or self.kind == CATEGORY

    def has(self, *cues: str) -> bool:
        return not self.cues.isdisjoint(cues)

    def silence(self) -> None:
        self.cues, self.mention = {"filler"}, None


_EDGE = Piece(0, 0, ("",), -1, {"edge"})


def beside(pieces: list[Piece], at: int, offset: int) -> Piece:
    """A neighbour in the same clause, or else a piece that has only the cue `edge`."""
    is_there = 0 <= at + offset < len(pieces) and pieces[at + offset].clause == pieces[at].clause
    return pieces[at + offset] if is_there else _EDGE


def under(section: str, cues: set[str]) -> list[str]:
    """The keys under one of english.yaml's lists: "2" for the cue "places:2"."""
    return sorted(each.partition(":")[2] for each in cues if each.startswith(f"{section}:"))
