"""Cuts a message into pieces, the longest phrase first, and mends the typos that would hide a phrase."""

import re

from mmdialog import CATEGORY, CatalogWords, is_english, nearest_spellings
from mmdialog.data import located_spellings, singular
from mmdialog_plugins.parsers.rules.language import Language
from mmdialog_plugins.parsers.rules.pieces import OWN_KEY, Piece
from mmdialog_plugins.parsers.rules.vocabulary import AUDIENCE, COLOUR, MATERIAL, SIZE, Mention, Vocabulary

_LONGEST_PHRASE = 6
_END_OF_CLAUSE = re.compile(r"[,;:!?()\n]|\.\s|\s-\s")
_LETTERS = re.compile(r"(?<![\w'-])[a-z]{3,}(?![\w'-])")
_DRAWN_OUT = ((r"(\w)\1{2,}", r"\1\1"), (r"(\w)\1{2,}", r"\1"), (r"(\w)\1+$", r"\1"))
_PROMISING_CUES = {"cheapest", "cheaper", "dearest", "dearer", "negation", "in_stock"}


class Segmenter:
    def __init__(self, words: CatalogWords, language: Language, vocabulary: Vocabulary) -> None:
        self._words, self._language, self._vocabulary = words, language, vocabulary
        promising = {word for phrase, cues in language.cues.items() if cues & _PROMISING_CUES for word in phrase[-1:]}
        promising |= {
            word for name in ("below", "above", "at_most") for each in language.prices[name] for word in each.split()
        }
        self._promising = sorted(promising | {"between", *(name for each in language.values[COLOUR] for name in each)})
        self._has_numbered_sizes = any(
            phrase.isdigit() and own[0].kind == SIZE for phrase, own in vocabulary.mentions.items()
        )
        self._cue_words = sorted(word for word in language.words if len(word) > 3)

    def mended(self, text: str) -> str:
        """With "under" for "undr", and "hi" for "hiii". Typos of the catalog's own words are left to the search."""
        return _LETTERS.sub(lambda match: self._mended(match[0]), text)

    def pieces(self, text: str) -> list[Piece]:
        words = self._single_words(text)
        typed = [text[each.start : each.end].replace("'", "") or "'" for each in words]
        pieces: list[Piece] = []
        at = 0
        while at < len(words):
            previous = pieces[-1].cues if pieces else set()
            # As in "do you have them in 38?"
            is_last_number = at == len(words) - 1 and typed[at].isdigit() and self._has_numbered_sizes
            follows_size = "topics:size" in previous or (is_last_number and "size_follows" in previous)
            pieces.append(self._longest(words[at:], typed[at:], follows_size))
            at += len(pieces[-1].keys)
        return pieces

    def _mended(self, word: str) -> str:
        known = self._language.words
        if word in known or self._words.knows(singular(word)) or singular(word) in self._vocabulary.mentions:
            return word
        if is_english(word) and not re.search(r"(\w)\1\1", word):
            return word
        guesses = [each for rule in _DRAWN_OUT if (each := re.sub(*rule, word)) in known]
        if len(word) > 3:
            # A promise hangs on some cues, so they win over a product's word that is as near.
            guesses += [each for each in nearest_spellings(word, self._promising) if each[0] == word[0]]
            if self._words.respelled([word]) == [word]:
                guesses += [each for each in nearest_spellings(word, self._cue_words) if each[0] == word[0]]
        return next(iter(guesses), word)

    def _single_words(self, text: str) -> list[Piece]:
        words: list[Piece] = []
        for spelling, (start, end) in located_spellings(text):
            previous = words[-1] if words else Piece(start, start, (), 0)
            is_known = spelling in self._language.words or singular(spelling) in self._vocabulary.mentions
            mended = [spelling] if is_known else self._words.respelled([spelling])
            clause = previous.clause + bool(_END_OF_CLAUSE.search(text, previous.end, start))
            words.append(Piece(start, end, (singular("".join(mended)),), clause))
        return words

    def _longest(self, words: list[Piece], typed: list[str], follows_size: bool) -> Piece:
        first = words[0]
        for size in range(sum(each.clause == first.clause for each in words[:_LONGEST_PHRASE]), 0, -1):
            keys = tuple(each.keys[0] for each in words[:size])
            cues = set(self._language.cues.get(tuple(typed[:size]), ()))
            if (key := self._vocabulary.keys_named.get("".join(keys))) and "grammar" not in cues:
                cues |= {f"topics:{self._vocabulary.kinds[key]}", *([] if cues else [OWN_KEY])}
            if mention := self._mention(keys, cues, follows_size):
                return Piece(first.start, words[size - 1].end, keys, first.clause, mention=mention)
            if cues:
                return Piece(first.start, words[size - 1].end, keys, first.clause, cues)
        return first

    def _mention(self, keys: tuple[str, ...], cues: set[str], follows_size: bool) -> Mention | None:
        """What the catalog means by the phrase, unless it is a cue of more weight."""
        meanings = self._vocabulary.mentions.get("".join(keys), [])
        if follows_size and (sizes := [each for each in meanings if each.kind == SIZE]):
            return sizes[0]
        if follows_size and len(keys) == 1 and keys[0][0].isdigit():
            return self._vocabulary.lacking(SIZE, keys[0])
        if not meanings or cues - {"filler"}:
            return None
        return meanings[0] if not cues or meanings[0].kind in (CATEGORY, COLOUR, MATERIAL, SIZE, AUDIENCE) else None
