"""Tells where a cue or a value is really part of a product's name, by asking the catalog's titles."""

from collections.abc import Sequence

import numpy as np

from mmdialog import CATEGORY, Filters, Resources
from mmdialog_plugins.parsers.rules.pieces import LINKS, Piece, beside, under
from mmdialog_plugins.parsers.rules.vocabulary import AUDIENCE, COLOUR, MATERIAL, SIZE, Mention

_ALWAYS_MEANT = (COLOUR, MATERIAL, AUDIENCE)
"""Kinds whose values mean just that, though titles use them loosely."""
_USUALLY_MEANT = (CATEGORY, "brand", "pattern", "season", "occasion", "author")
"""A value of any other kind is a filter only if the user names its attribute or rules it out."""
_SHARE_THAT_AGREES = 0.25
_LIGHT_CUES = ("filler", "shop_topics:", "refining", "transparent", "obtaining")


class Doubts:
    def __init__(self, resources: Resources) -> None:
        self._words, self._facets = resources.words, resources.facets

    def settle(self, pieces: list[Piece], text: str) -> None:
        """Turns each such piece into a plain word."""
        is_bare = _is_bare_query(pieces, text)
        for piece in [each for at, each in enumerate(pieces) if each.cues and self._is_name(pieces, at, is_bare)]:
            piece.cues = set()
        topics = {topic for each in pieces for topic in under("topics", each.cues)} - {SIZE}
        mentions = [(at, each) for at, each in enumerate(pieces) if each.mention and each.kind not in topics]
        for piece in [each for at, each in mentions if not self._is_meant(pieces, at, text)]:
            piece.mention = None
        for _, piece in mentions:
            piece.is_weak = piece.kind not in (*_ALWAYS_MEANT, *_USUALLY_MEANT, SIZE) and not _is_measure(piece)

    def _is_name(self, pieces: list[Piece], at: int, is_bare_query: bool) -> bool:
        """As in "first aid", "hello kitty" and "trash can", or in a query with no sentence round it: "work bench"."""
        piece = pieces[at]
        if piece.has("grammar"):
            return False
        if piece.has("bare_small_talk:greeting"):  # As in "evening wear".
            return beside(pieces, at, 1).is_noun or beside(pieces, at, 1).has("any_thing")
        if is_bare_query and all(cue.startswith(_LIGHT_CUES) for cue in piece.cues):
            return bool(len(self._words.titled(piece.keys))) or "filler" not in piece.cues
        return any(len(self._words.titled(pair)) for pair in _pairs_around(pieces, at))

    def _is_meant(self, pieces: list[Piece], at: int, text: str) -> bool:
        piece = pieces[at]
        assert piece.mention
        if piece.kind == SIZE:
            return self._is_size(pieces, at, text)
        if piece.kind not in (*_ALWAYS_MEANT, *_USUALLY_MEANT):
            return not piece.keys[0][0].isdigit() or _is_measure(piece)
        if piece.kind == CATEGORY and not _is_head(pieces, at):
            return False
        phrases = [*_pairs_around(pieces, at), *([] if piece.kind in _ALWAYS_MEANT else [piece.keys])]
        return all(self._titles_agree(phrase, piece.mention) for phrase in phrases)

    def _titles_agree(self, phrase: Sequence[str], mention: Mention) -> bool:
        """They do not for the "green" of "green tea", if few products so titled are green."""
        rows, filters = self._words.titled(phrase), mention.as_filters()
        if not len(rows) or not filters:
            return True
        passes = np.any([self._facets.allowed(each, by_title=False)[rows] for each in filters], axis=0)
        return bool(passes.mean() >= _SHARE_THAT_AGREES)

    def _is_size(self, pieces: list[Piece], at: int, text: str) -> bool:
        """An "M" or a "32" is a size only where the message says so, and a large bag need not come in L."""
        piece, before, after = pieces[at], beside(pieces, at, -1), beside(pieces, at, 1)
        assert piece.mention
        if before.has("topics:size") or (after.has("topics:size", "size_follows") and after.keys == ("waist",)):
            return True
        if before.has("connector") and beside(pieces, at, -2).kind == SIZE:
            return self._is_size(pieces, at - 2, text)
        if not piece.mention.values or text[: piece.start].endswith("-") or before.keys[-1][:1].isdigit():
            return False
        is_short = piece.end - piece.start == 1 or "".join(piece.keys).isdigit()
        if before.has("size_follows") and not (is_short and after.is_word):
            return True
        if is_short and (after.is_word or (piece.keys[0].isdigit() and any(each.is_noun for each in pieces))):
            return False
        sizes = {key: tuple(self._facets.values[key]) for key in list(piece.mention.values)[:1]}
        steps = tuple(
            step for each in pieces if each.mention and each.kind == CATEGORY for step in each.mention.categories
        )
        return bool(self._facets.allowed(Filters(wanted=sizes, categories=steps), by_title=False).any())


def _is_measure(piece: Piece) -> bool:
    """As "256GB" is."""
    return len(piece.keys) == 2 and piece.keys[0][0].isdigit() and piece.keys[1].isalpha()


def _is_bare_query(pieces: list[Piece], text: str) -> bool:
    is_sentence = "?" in text or any(
        each.has("asking") or under("small_talk", each.cues) or (each.has("grammar") and each.keys not in LINKS)
        for each in pieces
    )
    return not is_sentence and any(each.is_word for each in pieces)


def _pairs_around(pieces: list[Piece], at: int) -> list[tuple[str, ...]]:
    """The piece's words, joined to each noun beside it."""
    piece, before, after = pieces[at], beside(pieces, at, -1), beside(pieces, at, 1)
    is_firm = under("places", piece.cues)  # As in "the second hoodie", whatever some title says.
    pairs = [before.keys[-1:] + piece.keys] if before.is_word else []
    return pairs + ([piece.keys + after.keys[:1]] if after.is_word or (after.is_noun and not is_firm) else [])


def _is_head(pieces: list[Piece], at: int) -> bool:
    """Whether the category is the thing wanted. It is not in "phone case", nor in "a case for my phone"."""
    if (after := beside(pieces, at, 1)).is_noun and after.keys[0].isalpha():
        return False
    earlier = [each for each in pieces[:at] if each.clause == pieces[at].clause]
    while earlier and not earlier[-1].has("preposition") and (earlier[-1].has("grammar") or not earlier[-1].cues):
        earlier.pop()
    return not (earlier and earlier[-1].has("preposition") and any(each.is_noun for each in earlier))
