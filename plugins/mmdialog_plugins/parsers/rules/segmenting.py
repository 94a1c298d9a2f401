"""Cuts a message into pieces: cue phrases, mentions of the catalog's categories and values, and plain words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mmdialog import CATEGORY, Filters, Resources, is_english, nearest_spellings
from mmdialog.data import located_spellings, singular
from mmdialog_plugins.parsers.rules.language import Language
from mmdialog_plugins.parsers.rules.vocabulary import AUDIENCE, COLOUR, MATERIAL, SIZE, Mention, Vocabulary, joined

_LONGEST_PHRASE = 6
_END_OF_CLAUSE = re.compile(r"[,;:!?()\n]|\.\s|\s-\s")
_LETTERS = re.compile(r"(?<![\w'-])[a-z]{3,}(?![\w'-])")
_ALWAYS_MEANT = (COLOUR, MATERIAL, SIZE, AUDIENCE)
"""Kinds whose values mean just that, though titles use them loosely."""
_USUALLY_MEANT = (CATEGORY, "brand", "pattern", "season", "occasion", "author")
"""A value of any other kind is a filter only if the user names its attribute or rules it out."""
_SHARE_THAT_AGREES = 0.25


@dataclass
class Piece:
    start: int
    end: int
    keys: tuple[str, ...]
    clause: int
    cues: set[str] = field(default_factory=set)
    mention: Mention | None = None
    is_plain: bool = False
    """A mention that is a filter only if the user rules it out."""

    @property
    def is_word(self) -> bool:
        return not self.cues and not self.mention

    def named(self, section: str) -> list[str]:
        """Its keys under one of the lists: "2" for "places:2"."""
        return sorted(each.partition(":")[2] for each in self.cues if each.startswith(f"{section}:"))


class Segmenter:
    def __init__(self, resources: Resources, language: Language) -> None:
        self._language, self._words, self._facets = language, resources.words, resources.facets
        self.vocabulary = Vocabulary(resources.facets, language)

    def with_cues_mended(self, text: str) -> str:
        """ "Undr" is "under", and "hiii" is "hi"."""

        def mended(match: re.Match[str]) -> str:
            word, known = match[0], self._language.words
            if word in known or self._words.knows(singular(word)) or word in self.vocabulary.mentions:
                return word
            shortened = (
                re.sub(r"(\w)\1{2,}", r"\1\1", word),
                re.sub(r"(\w)\1+", r"\1", word),
                re.sub(r"(\w)\1+$", r"\1", word),
            )
            if is_english(word) and not re.search(r"(\w)\1\1", word):
                return word
            near = nearest_spellings(word, self._long_cues) if len(word) > 3 else []
            is_catalog_word = self._words.respelled([word]) != [word] and not set(near) & self._key_cues
            return next((each for each in [*shortened, *([] if is_catalog_word else near)] if each in known), word)

        return _LETTERS.sub(mended, text)

    def pieces(self, text: str) -> list[Piece]:
        words = self._single_words(text)
        typed = [text[each.start : each.end].replace("'", "") or "'" for each in words]
        pieces, at = [], 0
        while at < len(words):
            piece = self._longest(words, typed, at, pieces[-1] if pieces else None)
            pieces.append(piece)
            at += len(piece.keys)
        self._free_title_words(pieces)
        self._drop_doubtful_mentions(pieces, text)
        return pieces

    def _single_words(self, text: str) -> list[Piece]:
        words: list[Piece] = []
        for spelling, (start, end) in located_spellings(text):
            previous = words[-1] if words else Piece(start, start, (), 0)
            mended = [spelling] if spelling in self._language.words else self._words.respelled([spelling])
            key = singular(mended[0] if len(mended) == 1 else spelling)
            if key not in self.vocabulary.mentions and len(key) > 3 and not self._is_known(spelling, key):
                key = next(iter(nearest_spellings(key, self._colours)), key)
            words.append(
                Piece(start, end, (key,), previous.clause + bool(_END_OF_CLAUSE.search(text, previous.end, start)))
            )
        return words

    def _is_known(self, spelling: str, key: str) -> bool:
        return spelling in self._language.words or self._words.knows(key) or is_english(spelling)

    def _longest(self, words: list[Piece], typed: list[str], at: int, previous: Piece | None) -> Piece:
        first = words[at]
        for size in range(min(_LONGEST_PHRASE, len(words) - at), 0, -1):
            if (last := words[at + size - 1]).clause != first.clause:
                continue
            keys = tuple(each.keys[0] for each in words[at : at + size])
            cues = set(self._language.cues.get(tuple(typed[at : at + size]), ()))
            if (key := self.vocabulary.keys_named.get("".join(keys))) and not cues & {"grammar"}:
                cues.add(f"topics:{self.vocabulary.kinds[key]}")
            # "In shoes" is not the category "inshoes", but "t shirt" is "tshirt".
            mentions = self.vocabulary.mentions.get("".join(keys), [])
            after_size_word = bool(previous and "topics:size" in previous.cues)
            mention = next((each for each in mentions if each.kind == SIZE and after_size_word), None)
            mention = mention or next(iter(mentions), None)
            if after_size_word and not (mention and mention.kind == SIZE) and size == 1 and keys[0][0].isdigit():
                mention = self.vocabulary.lacking(SIZE, keys[0])
            if mention and cues and (mention.kind not in (CATEGORY, *_ALWAYS_MEANT) or cues - {"filler", "on_sale"}):
                mention = None if not (after_size_word and mention.kind == SIZE) else mention
            if mention or cues:
                return Piece(first.start, last.end, keys, first.clause, set() if mention else cues, mention)
        return first

    def _free_title_words(self, pieces: list[Piece]) -> None:
        """A cue is a plain word where titles have it beside its neighbour: "first aid", "hello kitty", "trash can"."""
        freed = [
            piece
            for at, piece in enumerate(pieces)
            if piece.cues
            and "grammar" not in piece.cues
            and any(len(self._words.titled(pair)) for pair in _pairs_around(pieces, at))
        ]
        for piece in freed:
            piece.cues = set()

    def _drop_doubtful_mentions(self, pieces: list[Piece], text: str) -> None:
        topics = {topic for each in pieces for topic in each.named("topics")}
        doubtful = []
        for at, piece in enumerate(pieces):
            if not (mention := piece.mention) or mention.kind in topics - {SIZE}:
                continue
            if mention.kind == SIZE:
                is_meant = self._is_size(pieces, at, text)
            elif mention.kind not in (*_ALWAYS_MEANT, *_USUALLY_MEANT):
                piece.is_plain, is_meant = True, not piece.keys[0][0].isdigit()
            else:
                phrases = _pairs_around(pieces, at)
                phrases += [] if mention.kind in _ALWAYS_MEANT else [piece.keys]
                is_meant = all(self._titles_agree(phrase, mention) for phrase in phrases)
                is_meant &= mention.kind != CATEGORY or _is_head(pieces, at)
            doubtful += [] if is_meant else [piece]
        for piece in doubtful:
            piece.mention = None

    def _titles_agree(self, phrase: Sequence[str], mention: Mention) -> bool:
        """Not for the "green" of "green tea", if most products so titled are not green."""
        rows, filters = self._words.titled(phrase), mention.as_filters()
        if not len(rows) or not filters:
            return True
        passes = np.any([self._facets.allowed(each, by_title=False)[rows] for each in filters], axis=0)
        return bool(passes.mean() >= _SHARE_THAT_AGREES)

    def _is_size(self, pieces: list[Piece], at: int, text: str) -> bool:
        """ "M" and "32" are sizes only where the message says so, and a large bag need not come in L."""
        piece, before, after = pieces[at], pieces[max(0, at - 1) : at], pieces[at + 1 : at + 2]
        assert piece.mention
        if any("topics:size" in each.cues for each in [*before, *after]):
            return True
        if len(before) and "connector" in before[0].cues and at > 1 and (earlier := pieces[at - 2].mention):
            return earlier.kind == SIZE and self._is_size(pieces, at - 2, text)
        if not piece.mention.values or "-" in text[max(0, piece.start - 1) : piece.start]:
            return False
        ends_phrase = not any(each.clause == piece.clause and each.is_word for each in after)
        is_announced = any("size_follows" in each.cues for each in before)
        is_alone = not any(each.is_word or (each.mention and each.mention.kind == CATEGORY) for each in pieces)
        is_word = piece.keys[-1].isalpha() and (len(joined(text[piece.start : piece.end])) > 1)
        if not (is_word or (ends_phrase and (is_announced or is_alone or not piece.keys[0].isdigit()))):
            return False
        if before and before[0].keys[-1][0].isdigit() and not is_word:  # As in "2 m".
            return False
        categories = tuple(
            name for each in pieces if each.mention for name in each.mention.categories if each.mention.kind == CATEGORY
        )
        sized = {key: tuple(self._facets.values[key]) for key in list(piece.mention.values)[:1]}
        return is_announced or bool(
            self._facets.allowed(Filters(wanted=sized, categories=categories), by_title=False).any()
        )

    @cached_property
    def _long_cues(self) -> list[str]:
        return sorted(word for word in self._language.words if len(word) > 3)

    @cached_property
    def _key_cues(self) -> set[str]:
        """A promise hangs on these, so they win over a product's word that is as near."""
        cues = self._language.cues.items()
        own = {phrase[-1] for phrase, names in cues if names & {"cheapest", "cheaper", "dearest", "negation"}}
        return own | {*self._language.prices["below"], *self._language.prices["above"]}

    @cached_property
    def _colours(self) -> list[str]:
        return [name for names in self._language.values[COLOUR] for name in names]


def _pairs_around(pieces: list[Piece], at: int) -> list[tuple[str, ...]]:
    """The piece's words, joined to each plain word beside it."""
    piece, pairs = pieces[at], []
    for place in (at - 1, at + 1):
        if 0 <= place < len(pieces) and (other := pieces[place]).clause == piece.clause:
            is_kind = bool(
                other.mention and other.mention.kind == CATEGORY and (piece.cues or piece.mention != other.mention)
            )
            if other.is_word or (is_kind and place > at and "negation" not in piece.cues and not piece.named("places")):
                pairs.append(other.keys[-1:] + piece.keys if place < at else piece.keys + other.keys[:1])
    return pairs


def _is_head(pieces: list[Piece], at: int) -> bool:
    """Whether the category is the thing wanted. It is not in "phone case", nor in "a case for my phone"."""
    own = [(place, each) for place, each in enumerate(pieces) if each.clause == pieces[at].clause]

    def is_noun(piece: Piece) -> bool:
        return piece.is_word or bool(piece.mention and piece.mention.kind == CATEGORY)

    if any(place == at + 1 and is_noun(each) and each.keys[0].isalpha() for place, each in own):
        return False
    prepositions = [place for place, each in own if place < at and "preposition" in each.cues]
    nouns = [place for place, each in own if place < at and is_noun(each)]
    # In "to buy a hoodie" and "a gift for dad maybe a hoodie", other words come between.
    is_object = prepositions and all(each.cues & {"grammar"} or not each.cues for each in pieces[prepositions[-1] : at])
    return not (is_object and nouns and nouns[0] < prepositions[-1])
