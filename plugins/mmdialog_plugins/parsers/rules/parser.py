"""Follows a dialog message by message, and decides what the last one asks for."""

from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Literal

from mmdialog import CATEGORY, DETAILS, Example, Filters, Item, Parser, Request, Resources, Turn
from mmdialog.data import REMOVAL, filter_labels
from mmdialog_plugins.parsers.rules.asides import Asides
from mmdialog_plugins.parsers.rules.language import english
from mmdialog_plugins.parsers.rules.messages import Message
from mmdialog_plugins.parsers.rules.pointing import Shown
from mmdialog_plugins.parsers.rules.prices import PriceLimits
from mmdialog_plugins.parsers.rules.questions import asked_about, fields_asked, fields_asked_in_passing
from mmdialog_plugins.parsers.rules.reading import MessageReader
from mmdialog_plugins.parsers.rules.subjects import changes_subject, wish_after_change
from mmdialog_plugins.parsers.rules.vocabulary import Mention
from mmdialog_plugins.parsers.rules.wishes import Wish

_TURNS_READ = 80


class RulesParser(Parser):
    """Reads searches and their filters, follow-ups, questions and small talk from the dialog. It knows English."""

    class Options(Parser.Options):
        type: Literal["rules"] = "rules"

    reads_removals = True
    most_characters = 1000

    def __init__(self, options: Options, resources: Resources) -> None:
        super().__init__(options, resources)
        # Each reply reads its dialog from the start.
        self._read = lru_cache(4096)(lambda text: self._reader.read(text))

    def parse(self, example: Example) -> Request:
        dialog = _Dialog(Wish(self.resources, self._reader.vocabulary), Shown(self.resources.words), self._asides)
        for turn in example.turns[-_TURNS_READ:]:
            products = list(map(example.product, turn.items))
            if turn.speaker == "system":
                dialog.note(turn, products)
            elif turn.text.startswith(REMOVAL):
                dialog.remove(turn.text.removeprefix(REMOVAL))
            else:
                dialog.answer(self._read(turn.text[: self.most_characters]), turn.images, products)
        request = dialog.request
        return request if request.wants_products else replace(request, standing=dialog.wish.filters())

    @cached_property
    def _reader(self) -> MessageReader:
        return MessageReader(self.resources, english())

    @cached_property
    def _asides(self) -> Asides:
        return Asides(self.resources, self._read)


class _Dialog:
    def __init__(self, wish: Wish, shown: Shown, asides: Asides) -> None:
        self.wish, self.shown, self.asides = wish, shown, asides
        self.request = Request("small_talk")
        self.was_asked = False
        """The system has just asked something, and shown nothing."""

    def note(self, turn: Turn, products: list[Item]) -> None:
        self.shown.add(products, self.request)
        self.wish.shown = turn.items or self.wish.shown
        self.was_asked = not products and "?" in turn.text

    def answer(self, message: Message, photos: tuple[str, ...], attached: list[Item]) -> None:
        if message.prices.is_tentative:
            moves_limit = self.wish.max_price is not None and not message.wanted
            message = Message(prices=message.prices) if moves_limit else replace(message, prices=PriceLimits())
        if attached:
            self.shown.add(attached, Request())
            message = message if message.is_question else replace(message, cues=message.cues | {"like"})
        aside = None if photos or attached else self._aside(message)
        if not aside:
            pointed, message = (attached, message) if attached else self.shown.pointed_at(message)
            aside = None if photos else self._companions(message, pointed) or self._question(message, pointed)
        self.request, self.was_asked = aside or self._search(message, photos, pointed), False

    def remove(self, label: str) -> None:
        """Search again without the filter that has this label."""
        if part := filter_labels(self.wish.filters(), self.wish.resources.facets.currency).get(label):
            self.wish.lift(part)
        self.request, self.was_asked = replace(self.wish.request(), wording="", follows=(), may_repeat=True), False
        if not (self.request.text or self.request.photos or self.request.filters != Filters()):
            self.wish = Wish(self.wish.resources, self.wish.vocabulary)
            self.request = Request("small_talk", topics=("cleared",))

    def _aside(self, message: Message) -> Request | None:
        says_no_more = not (message.text or message.narrows or message.places or message.named("small_talk"))
        if self.was_asked and self.request.wants_products and says_no_more:
            if message.has("affirming") and not message.has("rejecting"):
                return replace(self.request, takes_nearest=True)
            # With no filter to fail, the question was no offer of the nearest product, and the search is still due.
            if not self.request.filters.fields():
                return None
            if message.has("rejecting") and len(message.typed.split()) == 1:
                return Request("small_talk", topics=("acknowledgement",))
        return self.asides.shop_question(message) or self.asides.small_talk(message)

    def _companions(self, message: Message, pointed: list[Item]) -> Request | None:
        """In "what goes with the first?", another kind of product is wanted, and the message does not say which."""
        if not message.has("pairing") or message.text or not (products := pointed or self.shown.in_focus):
            return None
        self.wish = Wish(self.wish.resources, self.wish.vocabulary)
        steps = dict.fromkeys(step for each in products for step in each.taxonomy[-1:])
        self.wish.unwanted = [Mention(CATEGORY, step, categories=(step,)) for step in steps]
        self.wish.take(message)
        return self.wish.request()

    def _question(self, message: Message, pointed: list[Item]) -> Request | None:
        if message.places and self.shown.last and not (pointed or message.text):  # "The fifth", of three.
            return Request("product_question")
        if not (products := asked_about(message, pointed, self.shown)):
            return None
        if (
            len(products) > 1
            and not (pointed or message.topics or message.text or message.narrows)
            and message.has("pronoun")
        ):
            return Request("product_question")  # As in "I'll take it", of five.
        asked = Wish(self.wish.resources, self.wish.vocabulary)
        asked.take(message)
        return replace(
            asked.request(),
            intent="product_question",
            points_at=tuple(each.id for each in products),
            topics=fields_asked(message, products, self.wish.vocabulary),
        )

    def _search(self, message: Message, photos: tuple[str, ...], pointed: list[Item]) -> Request:
        focus = self.shown.in_focus
        says_how = message.has("like", "same", "cheaper", "dearer") or message.wanted or message.topics
        if not (pointed or photos) and message.has("pronoun") and len(focus) == 1 and says_how:
            pointed = focus
        may_change = message.of_kind(CATEGORY) or not pointed
        is_new = not self.wish or bool(photos or (may_change and changes_subject(self.wish, message, self.was_asked)))
        if is_new and self.wish:
            self.wish = wish_after_change(self.wish, message)
        self.wish.photos = photos or self.wish.photos
        refers = not photos and (pointed or (message.has("same") and len(focus) == 1))
        borrowed = _kinds_borrowed(message) if refers else []
        if pointed and not borrowed and _asks_for_its_like(message):
            self.wish.resemble(pointed)
        self.wish.take(message, compared=pointed or ([] if is_new else focus))
        self.wish.borrow(borrowed, pointed or focus)

        is_more = not photos and bool(self.shown.last) and _asks_for_others(message, bool(pointed))
        # After "coffee", "decaf" asks for the decaf that was among them.
        picks = message.narrows or self.shown.tells_apart(message.words)
        topics = () if borrowed else fields_asked_in_passing(message, self.wish.vocabulary)
        may_repeat = not is_more and (is_new or picks or bool({*topics} - {DETAILS}))
        request = self.wish.request()
        return replace(
            request,
            intent="more" if is_more and (pointed or not is_new) else "search",
            topics=topics,
            wording="" if may_repeat else request.wording,
            follows=() if may_repeat else request.follows,
            may_repeat=may_repeat,
        )


def _kinds_borrowed(message: Message) -> list[str]:
    """As in "a bag in the colour of the second one"."""
    return [] if message.has("more", "rejecting") else [kind for kind in message.topics if not message.of_kind(kind)]


def _asks_for_others(message: Message, is_pointed: bool) -> bool:
    if message.has("more"):
        return True
    changes_filters = message.wanted or message.prices or message.has("cheapest", "dearest")
    is_likeness = message.has("like") and (is_pointed or message.has_pronoun)
    return (message.has("rejecting") or is_likeness) and not changes_filters


def _asks_for_its_like(message: Message) -> bool:
    """As "more like the second" and "the first one in blue" do, and "cheaper than the first" does not."""
    if message.of_kind(CATEGORY):
        return False
    if message.has("like"):
        return True
    return not message.has("rejecting", "cheaper", "dearer") and bool(
        message.has("more") or message.wanted or message.text
    )
