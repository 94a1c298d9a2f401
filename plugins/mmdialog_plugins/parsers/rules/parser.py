"""Follows a dialog message by message, and decides what the last one asks for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Literal

from mmdialog import CATEGORY, PRICE, SALE, STOCK, Example, Item, Parser, Request, Resources, Turn
from mmdialog_plugins.parsers.rules.language import english
from mmdialog_plugins.parsers.rules.messages import Message, MessageReader
from mmdialog_plugins.parsers.rules.pointing import Shown
from mmdialog_plugins.parsers.rules.prices import PriceLimits
from mmdialog_plugins.parsers.rules.shop_questions import ShopQuestions
from mmdialog_plugins.parsers.rules.vocabulary import COLOUR
from mmdialog_plugins.parsers.rules.wishes import Wish

_TURNS_READ = 80


@dataclass
class _Dialog:
    """What has been said so far."""

    wish: Wish
    shown: Shown
    system: Turn | None = None
    """The system's turn just before."""
    request: Request | None = None


class RulesParser(Parser):
    """Reads searches with their filters, follow-ups, questions and small talk from the whole dialog. It knows English."""

    class Options(Parser.Options):
        type: Literal["rules"] = "rules"

    def __init__(self, options: Options, resources: Resources) -> None:
        super().__init__(options, resources)
        # Each reply reads the dialog from its start.
        self._read = lru_cache(4096)(lambda text: self._reader.read(text))

    def parse(self, example: Example) -> Request:
        dialog = _Dialog(Wish(self.resources, self._reader.vocabulary), Shown(self.resources.words))
        for turn in example.turns[-_TURNS_READ:]:
            products = list(map(example.product, turn.items))
            if turn.speaker == "system":
                dialog.shown.add(products)
                dialog.system = turn
            else:
                dialog.request = self._answer(self._read(turn.text), turn.images, products, dialog)
                dialog.system = None
        return dialog.request or Request()

    def _answer(self, message: Message, photos: tuple[str, ...], attached: list[Item], dialog: _Dialog) -> Request:
        if message.prices.is_tentative:
            has_limit = dialog.wish.max_price is not None and not message.wanted
            message = Message(prices=message.prices) if has_limit else replace(message, prices=PriceLimits())
        if not (photos or attached) and (aside := self._aside(message, dialog)):
            return aside
        pointed, message = (attached, message) if attached else dialog.shown.pointed_at(message)
        if not photos and (question := self._product_question(message, pointed, dialog)):
            return question
        return self._search(message, photos, pointed, bool(attached), dialog)

    def _aside(self, message: Message, dialog: _Dialog) -> Request | None:
        """Small talk, or a question about the shop."""
        if not message.prices:
            topics = message.named("shop_topics")
            entry = self._shop_questions.nearest(message) if topics or message.is_question else None
            if entry or (topics and (message.is_question or not message.text)):
                return Request("shop_question", message.text, topics=(entry,) if entry else tuple(topics))
        last = dialog.request
        if last and last.wants_products and dialog.system and not dialog.system.items:
            is_bare = not (message.text or message.narrows or message.places or message.named("small_talk"))
            if is_bare and message.has("affirming") and not message.has("rejecting"):
                return replace(last, takes_nearest=True, may_repeat=True)
        sure, bare = message.named("small_talk"), message.named("bare_small_talk")
        asks = message.has("more", "like", "same", "comparing", "describing") or (
            message.is_question and (message.topics or message.places)
        )
        if message.narrows or asks or (message.has("asking") and (message.text or not sure)):
            return None
        # A greeting mostly leads up to a request. Thanks and farewells mostly end one, in any words.
        allowance = len(message.words) if {"thanks", "farewell"} & set(sure) else len(sure)
        if len(message.words) > allowance or any(len(self.resources.words.titled([each])) for each in message.words):
            return None
        if not sure and (message.places or (message.has("rejecting") and dialog.wish)):
            return None
        topic = next((each for each in ("farewell", "thanks", "introduction") if each in sure), None)
        is_empty = not message.cues and not message.words
        topic = topic or next(iter([*sure, *bare]), "acknowledgement" if is_empty else None)
        return Request("small_talk", topics=(topic,)) if topic else None

    def _product_question(self, message: Message, pointed: list[Item], dialog: _Dialog) -> Request | None:
        meant = pointed or dialog.shown.in_focus
        refers = bool(pointed) or message.has("pronoun", "plural_pronoun")
        is_price_order = message.has("cheapest", "dearest", "cheaper", "dearer")
        if not meant or message.of_kind(CATEGORY) or message.unwanted or message.unwanted_words:
            return None
        compares = message.has("which") or (message.has("comparing") and (refers or not message.text))
        compares |= is_price_order and message.is_question and len(pointed) > 1
        if compares and not message.has("asking", "more") and not (message.has("like") and pointed):
            meant = pointed if len(pointed) > 1 or (not message.has("which") and pointed) else dialog.shown.last
        elif message.has("like", "same") or (message.has("more") and not message.topics) or message.released:
            return None
        elif not message.is_question:
            is_bare = not (message.text or message.narrows or message.has("more", "rejecting"))
            if not (is_bare and (pointed or (message.topics and not message.has("asking")))):
                return None
        elif message.of_kind(COLOUR) and message.has("obtaining", "asking", "continuing", "topics:stock"):
            return None  # Another colour is another card to show.
        elif (is_price_order or message.prices) and not (
            refers and message.has("yes_or_no") and not message.has("asking")
        ):
            return None
        elif message.text or message.wanted or message.has("in_stock", "on_sale"):
            if not refers or (not pointed and message.has("asking", "continuing") and len(meant) > 1):
                return None
        elif not (message.topics or pointed or message.has("describing")):
            return None
        asked = Wish(self.resources, self._reader.vocabulary)
        asked.take(replace(message, topics=[]), [])
        topics = self._fields(message, meant)
        return replace(
            asked.request(), intent="product_question", points_at=tuple(each.id for each in meant), topics=topics
        )

    def _fields(self, message: Message, products: Sequence[Item]) -> tuple[str, ...]:
        """What a question is about, by the catalog's own names."""
        kinds = [
            *message.topics,
            *(mention.kind for mention, _ in message.wanted if mention.kind != CATEGORY and products),
        ]
        kinds += [PRICE] * bool(message.has("cheapest", "dearest", "cheaper", "dearer") or message.prices)
        kinds += [STOCK] * message.has("in_stock") + [SALE] * message.has("on_sale")
        if len(set(kinds)) > 1 and not message.has("in_stock"):  # As in "what sizes are available?"
            kinds = [kind for kind in kinds if kind != STOCK]
        stated = {key for each in products for key in each.attributes}
        keys = ((kind, self._reader.vocabulary.keys_of(kind)) for kind in kinds)
        return tuple(
            dict.fromkeys(
                key for kind, own in keys for key in [each for each in own if each in stated] or own[:1] or [kind]
            )
        )

    def _search(
        self, message: Message, photos: tuple[str, ...], pointed: list[Item], is_attached: bool, dialog: _Dialog
    ) -> Request:
        system, wish, focus = dialog.system, dialog.wish, dialog.shown.in_focus
        if not pointed and not photos and message.has("pronoun") and len(focus) == 1:
            pointed = focus
        was_asked = bool(system and not system.items and system.text.endswith("?"))
        is_new = bool(photos) or not wish or (not pointed and wish.is_left_by(message, was_asked))
        if is_new and wish:
            wish = dialog.wish = wish.left_for(message)
        borrows = bool(
            (message.topics and (message.has("same", "pronoun") or message.places) and not message.is_question)
            or (message.has("same") and message.topics)
        )
        is_rejected = message.has("rejecting") and not message.has("like")
        is_comparative = message.has("cheaper", "dearer") and not message.has("like")
        if pointed and not (borrows or is_rejected or is_comparative or message.of_kind(CATEGORY)):
            if is_attached or message.has("like", "more") or message.wanted or message.text:
                wish.resemble(pointed)
        elif pointed and message.of_kind(CATEGORY) and wish.is_left_by(message, was_asked):
            wish = dialog.wish = wish.left_for(message)
        wish.photos = photos or wish.photos
        refers = bool(pointed) or (borrows and not photos)
        compared = pointed or ([] if is_new and not refers and not message.has("same") else focus)
        wish.take(message if refers else replace(message, topics=[]), compared)
        wants_others = message.has("more", "rejecting") or (
            message.has("like") and bool(pointed or message.has("plural_pronoun", "pronoun"))
        )
        changes_values = bool(message.wanted or message.prices or message.has("cheapest", "dearest"))
        is_more = not is_new and wants_others and not (changes_values and not message.has("more"))
        asks = (
            message.is_question and not (borrows or (message.narrows and not message.text)) and message.has("question")
        )
        return replace(
            wish.request(),
            intent="more" if is_more else "search",
            topics=self._fields(replace(message, prices=PriceLimits(), cues=set()), []) if asks else (),
            may_repeat=not is_more and (is_new or message.narrows),
        )

    @cached_property
    def _reader(self) -> MessageReader:
        return MessageReader(self.resources, english())

    @cached_property
    def _shop_questions(self) -> ShopQuestions:
        return ShopQuestions(self.resources.faq, self._read)
