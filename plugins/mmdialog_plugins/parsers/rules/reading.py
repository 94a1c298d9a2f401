"""Reads one message, with no knowledge of the dialog."""

import re
from dataclasses import replace

from text_to_num import alpha2digit

from mmdialog import CATEGORY, PRICE, Resources
from mmdialog.data import plain_characters, spellings, word_keys
from mmdialog_plugins.parsers.rules.doubts import Doubts
from mmdialog_plugins.parsers.rules.language import Language
from mmdialog_plugins.parsers.rules.measures import MeasureReader
from mmdialog_plugins.parsers.rules.messages import Message
from mmdialog_plugins.parsers.rules.negation import negated_by
from mmdialog_plugins.parsers.rules.pieces import LINKS, Piece, beside, under
from mmdialog_plugins.parsers.rules.prices import PriceReader
from mmdialog_plugins.parsers.rules.segmenting import Segmenter
from mmdialog_plugins.parsers.rules.vocabulary import Vocabulary

_CODE = re.compile(r"\w[\w./-]{2,}\w")
_OPENERS = {("and",), ("so",), ("but",), ("ok",), ("also",), ("",)}


class MessageReader:
    def __init__(self, resources: Resources, language: Language) -> None:
        self.vocabulary = Vocabulary(resources.facets, language)
        self._signs, self._words, self._catalog = language.signs, resources.words, resources.catalog
        before, digit = "|".join(language.before_a_place), r"[1-9](?=\W*$|,| and | or | vs| with | to )"
        self._places = re.compile(rf"(?:\b(?:{before}) |^(?=[1-5](?:\W*$| vs))){digit}(?:(?:,| \w+) {digit})*")
        self._prices, self._doubts = PriceReader(language), Doubts(resources)
        self._measures = MeasureReader(resources.facets, language, self.vocabulary)
        self._alternatives = language.alternatives
        self._segmenter = Segmenter(resources.words, language, self.vocabulary)

    def read(self, typed: str) -> Message:
        if product_id := self._id_in(typed):
            others = self.read(typed.replace(product_id, ""))
            if not others.has("rejecting"):
                words = list(word_keys(product_id))
                return replace(others, cues=others.cues | {"restarting"}, words=words, text=product_id, places=[])
        text = plain_characters(typed)
        for sign, word in self._signs.items():
            text = re.sub(rf"(?<!\w){re.escape(sign)}(?![a-z]|\d\d)", f" {word} ", text)
        text = self._places.sub(lambda match: re.sub(r"\d", r"number \g<0>", match[0]), text)
        text = self._segmenter.mended(re.sub(r"[^\S\n]+", " ", text).strip())
        measures, text = self._measures.read(text)
        # Numbers in words become digits only for the sake of a price.
        prices, rest = self._prices.read(alpha2digit(text, "en", threshold=2))
        message, text = Message(typed, prices=prices), rest if prices and not prices.is_tentative else text
        pieces = self._segmenter.pieces(text)
        self._doubts.settle(pieces, text)
        pieces = _without_gratitude(pieces)
        _take_indifference(pieces, message)
        self._take_negated(pieces, message, text)
        _take_wanted(pieces, message, text)
        self._take_text(pieces, message, text)
        message.wanted += [(each, "") for each in measures]
        _take_cues(pieces, message, text)
        if message.has("yes_or_no") and message.topics:  # Each word of "is the Pro Max in stock?" names the product.
            message.descriptive.update(message.words)
        return message

    def _id_in(self, typed: str) -> str:
        """An id with both letters and digits says what is wanted, whatever came before."""
        codes = (each for each in _CODE.findall(typed) if re.search(r"\d", each) and re.search(r"[^\W\d]", each))
        known = [each for each in codes if each in self._catalog or each.upper() in self._catalog]
        return known[0] if len(known) == 1 else ""

    def _take_negated(self, pieces: list[Piece], message: Message, text: str) -> None:
        for at, piece in enumerate(pieces):
            if piece.has("excess") and not (blamed := beside(pieces, at, 1)).cues:  # As in "too small".
                blamed.silence()
                piece.cues = {"rejecting"}
            negated = negated_by(pieces, at)
            values = [each.mention for each in negated if each.mention]
            words = [
                text[each.start : each.end] for each in negated if not each.mention and self._words.knows(each.keys[0])
            ]
            # In "headphones without noise cancelling", the thing is named, so the rest is what it should lack.
            if len(words) == 1 and any(each.is_noun for each in pieces[:at]):
                while (following := beside(pieces, pieces.index(negated[-1]), 1)).is_word:
                    negated.append(following)
                words = [text[negated[0].start : negated[-1].end]]
            message.unwanted += values
            message.unwanted_words += words
            # A negation that rules nothing out stays, as a rejection of what was shown.
            last = max([at, *map(pieces.index, negated)])
            for each in [*negated, *pieces[at + (not values and not words) : last + 1]]:
                each.silence()

    def _take_text(self, pieces: list[Piece], message: Message, text: str) -> None:
        searched = [at for at, each in enumerate(pieces) if not each.cues and (each.is_noun or each.is_weak)]
        message.text = _as_typed(pieces, searched, text)
        for piece in (pieces[at] for at in searched):
            typed = text[piece.start : piece.end]
            if self._words.unknown(spellings(typed)):
                message.text = message.text.replace(typed, self._in_the_catalogs_words(piece) or typed)
        first_phrase = [pieces[at].keys[-1] for count, at in enumerate(searched) if at - count == searched[0]]
        nouns = (key for key in reversed(first_phrase) if key.isalpha() and len(key) > 2)
        message.head = next((key for key in nouns if len(self._words.titled([key]))), "")

    def _in_the_catalogs_words(self, piece: Piece) -> str:
        """Its "pants" for "trousers", or its "cap" and "beanie" for "hat"."""
        if piece.mention:
            return piece.mention.name
        return " ".join(
            each for each in self._alternatives.get(piece.keys, ()) if len(self._words.titled(word_keys(each)))
        )


def _take_wanted(pieces: list[Piece], message: Message, text: str) -> None:
    for at, piece in enumerate(pieces):
        if piece.mention and not piece.is_weak:
            message.wanted.append((piece.mention, text[piece.start : piece.end]))
            if beside(pieces, at, -1).keys in (("the",), ("that",)) and beside(pieces, at, 1).keys == ("one",):
                message.singled_out.append(piece.mention)
        elif not piece.cues:
            message.words += piece.keys
            message.descriptive.update(piece.keys if _describes(pieces, at, message.descriptive) else ())
    message.only_describes = bool(message.words) and message.descriptive.issuperset(message.words)
    # Where no sentence stands round them, none of the words is mere talk.
    if not any(each.has("grammar") and each.keys != ("please",) for each in pieces):
        message.descriptive.update(message.words)


def _describes(pieces: list[Piece], at: int, descriptive: set[str]) -> bool:
    """As in "something warm", "with a zip" and "a waterproof one"."""
    before = beside(pieces, at, -1)
    if before.keys in (("a",), ("an",), ("my",)):
        is_introduced = beside(pieces, at, -2).cues >= {"describing_next", "preposition"}
    else:
        is_introduced = before.has("describing_next") or (before.is_word and before.keys[-1] in descriptive)
    return is_introduced or beside(pieces, at, 1).has("any_thing")


def _without_gratitude(pieces: list[Piece]) -> list[Piece]:
    """No coat is asked for in "thanks for the red coat"."""
    if not any(each.has("small_talk:thanks") for each in pieces):
        return pieces
    kept, silent_clause = [], None
    for at, piece in enumerate(pieces):
        if piece.has("grateful_for") and not beside(pieces, at, -1).has("asking"):
            silent_clause = piece.clause
        elif piece.has("asking", "switching", "more") or piece.keys == ("but",):
            silent_clause = None
        if piece.clause != silent_clause:
            kept.append(piece)
    return kept


def _take_indifference(pieces: list[Piece], message: Message) -> None:
    """As in "the colour doesn't matter", "any price" and "I don't mind black"."""
    for at, piece in enumerate(pieces):
        if piece.has("indifference"):
            meant = [each for each in pieces if each.clause == piece.clause]
        elif piece.keys == ("any",) and not beside(pieces, at, -1).has("yes_or_no"):
            meant = [each for each in [beside(pieces, at, 1)] if each.cues]
        else:
            continue
        for each in meant:
            message.released.update(topics := under("topics", each.cues))
            message.tolerated += [each.mention] if each.mention and each.kind != CATEGORY else []
            if each.kind == CATEGORY and piece.has("abandoning") and each is meant[-1]:
                piece.cues.add("restarting")  # As in "forget the towels".
                each.silence()
            elif topics or each.kind not in ("", CATEGORY):
                each.silence()
    if message.prices:
        message.released.discard(PRICE)


def _take_cues(pieces: list[Piece], message: Message, text: str) -> None:
    for at, piece in enumerate(pieces):
        message.cues |= piece.cues - {"yes_or_no"}
        if piece.has("yes_or_no") and beside(pieces, at, -1).keys in _OPENERS:
            message.cues.add("yes_or_no")
        if piece.has("question_word") and not any(each.is_word and each.clause == piece.clause for each in pieces[:at]):
            message.cues.add("question")
        message.places += under("places", piece.cues)
        message.topics += [each for each in under("topics", piece.cues) if each not in message.topics]
    message.is_question = "?" in text or message.has("question", "yes_or_no", "describing")


def _as_typed(pieces: list[Piece], places: list[int], text: str) -> str:
    """Neighbours keep what stood between them, so "QX-9005" and "b&d" stay whole."""
    parts: list[str] = []
    for at in places:
        linked = 2 if beside(pieces, at, -1).keys in LINKS and at - 1 not in places else 1
        if at - linked in places and not (earlier := beside(pieces, at, -linked)).has("edge"):
            parts[-1] += text[earlier.end : pieces[at].end]
        else:
            parts.append(text[pieces[at].start : pieces[at].end])
    return " ".join(parts)
