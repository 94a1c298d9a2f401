"""Reads one message by itself: what it asks for, rules out and points at."""

import re
from dataclasses import dataclass, field

from text_to_num import alpha2digit

from mmdialog import CATEGORY, PRICE, Resources
from mmdialog.data import plain_characters
from mmdialog_plugins.parsers.rules.language import Language
from mmdialog_plugins.parsers.rules.prices import PriceLimits, PriceReader
from mmdialog_plugins.parsers.rules.segmenting import Piece, Segmenter
from mmdialog_plugins.parsers.rules.vocabulary import SIZE, Mention

MOST_CHARACTERS = 2000
_LINKS = {"for", "with", "and", "to", "of", "in", "on", "a", "or"}
"""Between two search words they are kept, as in "dusk to dawn"."""


@dataclass
class Message:
    cues: set[str] = field(default_factory=set)
    """Those of its phrases. A negation that ruled something out is no longer among them."""
    prices: PriceLimits = field(default_factory=PriceLimits)
    wanted: list[tuple[Mention, str]] = field(default_factory=list)
    """Each with its words as they were typed."""
    unwanted: list[Mention] = field(default_factory=list)
    unwanted_words: list[str] = field(default_factory=list)
    tolerated: list[Mention] = field(default_factory=list)
    """As in "I don't mind black"."""
    released: set[str] = field(default_factory=set)
    """Kinds that no longer matter, as in "any colour"."""
    singled_out: list[Mention] = field(default_factory=list)
    """As in "the red one"."""
    places: list[str] = field(default_factory=list)
    topics: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    """The keys of its plain words."""
    head: str = ""
    """The one among them that names the thing wanted."""
    text: str = ""
    """Its plain words and categories, as they were typed."""
    is_question: bool = False

    def has(self, *cues: str) -> bool:
        return not self.cues.isdisjoint(cues)

    def named(self, section: str) -> list[str]:
        return sorted(each.partition(":")[2] for each in self.cues if each.startswith(f"{section}:"))

    def of_kind(self, kind: str) -> list[Mention]:
        return [mention for mention, _ in self.wanted if mention.kind == kind]

    @property
    def narrows(self) -> bool:
        """Whether it sets or lifts a filter or an order."""
        stated = self.prices, self.wanted, self.unwanted, self.unwanted_words, self.tolerated, self.released
        return any(stated) or self.has("cheapest", "dearest", "cheaper", "dearer", "in_stock", "on_sale")


class MessageReader:
    def __init__(self, resources: Resources, language: Language) -> None:
        self._language, self._catalog_words = language, resources.words
        self._prices, self._segmenter = PriceReader(language), Segmenter(resources, language)
        self.vocabulary = self._segmenter.vocabulary

    def read(self, typed: str) -> Message:
        text = plain_characters(typed[:MOST_CHARACTERS])
        for sign, word in self._language.signs.items():
            text = re.sub(rf"(?<!\w){re.escape(sign)}(?![a-z]|\d\d)", f" {word} ", text)
        text = self._segmenter.with_cues_mended(re.sub(r"[^\S\n]+", " ", text).strip())
        message = Message()
        # Numbers in words become digits only for the sake of a price.
        message.prices, rest = self._prices.read(alpha2digit(text, "en", threshold=2))
        if message.prices and not message.prices.is_tentative:
            text = rest
        pieces = _without_gratitude(self._segmenter.pieces(text))
        self._take_indifference(pieces, message)
        self._take_negated(pieces, message, text)
        self._take_wanted(pieces, message, text)
        starts = [
            each
            for at, each in enumerate(pieces)
            if not at
            or each.clause != pieces[at - 1].clause
            or pieces[at - 1].keys[0] in ("and", "so", "but", "ok", "also")
        ]
        message.cues = {cue for each in pieces for cue in each.cues} - {"yes_or_no"}
        message.cues |= {"yes_or_no" for each in starts if "yes_or_no" in each.cues}
        message.is_question = "?" in text or message.has("question", "yes_or_no", "which", "describing")
        message.places = [place for each in pieces for place in each.named("places")]
        message.topics = list(dict.fromkeys(topic for each in pieces for topic in each.named("topics")))
        return message

    def _take_indifference(self, pieces: list[Piece], message: Message) -> None:
        for at, piece in enumerate(pieces):
            clause = [each for each in pieces if each.clause == piece.clause]
            if "indifference" in piece.cues:
                message.tolerated += [each.mention for each in clause if each.mention and each.mention.kind != CATEGORY]
            elif piece.keys == ("any",) and pieces[at + 1 :] and not pieces[at - 1].cues & {"asking", "yes_or_no"}:
                clause = pieces[at + 1 : at + 2]
            else:
                continue
            for each in clause:
                message.released.update(each.named("topics"))
                if each.named("topics") or (each.mention and each.mention in message.tolerated):
                    each.cues, each.mention = {"filler"}, None
        if message.prices and PRICE in message.released:
            message.released.remove(PRICE)

    def _take_negated(self, pieces: list[Piece], message: Message, text: str) -> None:
        for at, piece in enumerate(pieces):
            if "negation" in piece.cues:
                objects = _negated_by(pieces, at)
            else:
                objects = [
                    each for each in pieces[max(0, at - 1) : at] if each.mention and "negation_after" in piece.cues
                ]
            for each in objects:
                if each.mention:
                    message.unwanted.append(each.mention)
                else:
                    message.unwanted_words.append(text[each.start : each.end])
            if objects:
                last = max(at, *map(pieces.index, objects))
                for each in [*objects, *pieces[at : last + 1]]:
                    each.cues, each.mention = {"filler"}, None

    def _take_wanted(self, pieces: list[Piece], message: Message, text: str) -> None:
        kept: list[int] = []
        for at, piece in enumerate(pieces):
            mention = None if piece.is_plain else piece.mention
            if mention:
                message.wanted.append((mention, text[piece.start : piece.end]))
                around = [each.keys for each in (*pieces[max(0, at - 1) : at], *pieces[at + 1 : at + 2])]
                if around in ([("the",), ("one",)], [("that",), ("one",)]):
                    message.singled_out.append(mention)
            elif not piece.cues:
                message.words += piece.keys
            # Without an attribute to filter on, a value is a search word.
            if not piece.cues and not (mention and mention.kind != CATEGORY):
                kept.append(at)
        message.text = _as_typed(pieces, kept, text)
        phrase = [pieces[at] for count, at in enumerate(kept) if at - count == kept[0]]
        nouns = [each.keys[-1] for each in phrase if each.keys[-1].isalpha() and len(each.keys[-1]) > 2]
        message.head = next((key for key in reversed(nouns) if len(self._catalog_words.titled([key]))), "")


def _negated_by(pieces: list[Piece], at: int) -> list[Piece]:
    """ "Not black or red" rules out two colours, and "no black hoodie" only the colour."""
    rest = pieces[at + 1 :]
    clause = [each for each in rest if each.clause == pieces[at].clause]
    # "I don't like the chairs" rules out the ones shown, and "not the black one" a colour.
    first = next((each for each in clause if "transparent" not in each.cues and each.keys != ("the",)), None)
    if first is None or first.cues:
        return []
    position = rest.index(first)
    is_value = bool(first.mention and first.mention.kind != CATEGORY)
    if not is_value and any(each.keys == ("the",) for each in rest[:position]):
        return []
    objects, pending, linked = [first], [], False
    for previous, each in zip(rest[position:], rest[position + 1 :], strict=False):
        if "connector" in each.cues or ("transparent" in each.cues and linked):
            linked = True
        elif not each.cues and _kind(each) == _kind(first) and (linked or each.mention):
            # After a comma, it is a list only if an "or" follows: "not black, red" asks for red.
            is_sure = linked or (each.clause == previous.clause and not pending)
            pending.append(each)
            objects, pending, linked = (objects + pending, [], False) if is_sure else (objects, pending, False)
        elif (
            first.is_word
            and each.mention
            and each.mention.kind != SIZE
            and each.clause == first.clause
            and _kind(each) != CATEGORY
            and previous is first
        ):
            objects = [each]  # As in "not dark blue".
        else:
            break
    return objects


def _kind(piece: Piece) -> str:
    return piece.mention.kind if piece.mention else ""


def _without_gratitude(pieces: list[Piece]) -> list[Piece]:
    """ "Thanks for the red coat" asks for no coat."""
    if not any("small_talk:thanks" in each.cues for each in pieces):
        return pieces
    kept: list[Piece] = []
    silent = -1
    for at, piece in enumerate(pieces):
        if "grateful_for" in piece.cues and not (at and "asking" in pieces[at - 1].cues):
            silent = piece.clause
        elif piece.cues & {"asking", "switching", "more"} or piece.keys == ("but",):
            silent = -1
        kept += [piece] if piece.clause != silent else []
    return kept


def _as_typed(pieces: list[Piece], kept: list[int], text: str) -> str:
    """Neighbours keep what stood between them, so "QX-9005" and "b&d" stay whole."""
    parts: list[str] = []
    for earlier, at in zip([None, *kept], kept, strict=False):
        piece = pieces[at]
        is_near = earlier is not None and pieces[earlier].clause == piece.clause and at - earlier <= 2
        if (
            earlier is not None
            and is_near
            and all(each.keys[0] in _LINKS and len(each.keys) == 1 for each in pieces[earlier + 1 : at])
        ):
            parts[-1] += text[pieces[earlier].end : piece.end]
        else:
            parts.append(text[piece.start : piece.end])
    return " ".join(parts)
