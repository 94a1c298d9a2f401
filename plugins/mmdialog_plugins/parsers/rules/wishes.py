"""What a shopper is after, as it builds up over a dialog."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import product as combinations

import numpy as np
from numpy.typing import NDArray

from mmdialog import CATEGORY, PRICE, SALE, STOCK, Filters, Item, Order, Request, Resources
from mmdialog.data import word_keys
from mmdialog_plugins.parsers.rules.measures import MEASUREMENT
from mmdialog_plugins.parsers.rules.messages import Message
from mmdialog_plugins.parsers.rules.pieces import LINKS
from mmdialog_plugins.parsers.rules.prices import CENT
from mmdialog_plugins.parsers.rules.vocabulary import AUDIENCE, COLOUR, SIZE, Mention, Vocabulary

_FEW_WORDS = 2


@dataclass
class Wish:
    resources: Resources
    vocabulary: Vocabulary
    texts: list[str] = field(default_factory=list)
    messages: list[str] = field(default_factory=list)
    head: str = ""
    has_plain_words: bool = False
    is_named: bool = False
    photos: tuple[str, ...] = ()
    alike: tuple[str, ...] = ()
    """Ids of the products that it should resemble."""
    shown: tuple[str, ...] = ()
    """Ids of those last shown for it."""
    wanted: dict[str, list[tuple[Mention, str]]] = field(default_factory=dict)
    """By kind. Any one of a kind will do."""
    unwanted: list[Mention] = field(default_factory=list)
    unwanted_words: list[str] = field(default_factory=list)
    min_price: float | None = None
    max_price: float | None = None
    order: Order = "relevance"
    flags: set[str] = field(default_factory=set)

    def __bool__(self) -> bool:
        return bool(self.texts or self.photos or self.wanted or self.unwanted)

    def take(self, message: Message, compared: Sequence[Item] = ()) -> None:
        """`compared` are the products that "cheaper" refers to."""
        self._take_words(message)
        self._take_values(message)
        self._take_prices(message, [amount for each in compared if (amount := each.amount) is not None])

    def borrow(self, kinds: Sequence[str], products: Sequence[Item]) -> None:
        """Want these products' values."""
        for key, kind in self.vocabulary.kinds.items():
            values = tuple(dict.fromkeys(value for each in products for value in each.values_of(key)))
            if values and kind in kinds:
                self.wanted[kind] = [(Mention(kind, values[0], {key: values}), "")]

    def lift(self, part: Filters) -> None:
        """Give up one of the conditions that `filter_labels` lists."""

        def states(mention: Mention, keys: Collection[str], steps: Collection[str]) -> bool:
            return not {*steps}.isdisjoint(mention.categories) or not {*keys}.isdisjoint(
                [mention.kind, *mention.values]
            )

        lifted = [kind for kind, own in self.wanted.items() if states(own[0][0], part.wanted, part.categories)]
        if CATEGORY in lifted:
            self._forget_category()
        self.wanted = {kind: own for kind, own in self.wanted.items() if kind not in lifted}
        self.unwanted = [each for each in self.unwanted if not states(each, part.unwanted, part.unwanted_categories)]
        self.unwanted_words = [each for each in self.unwanted_words if each not in part.unwanted_words]
        self.flags -= {*part.fields()}
        if PRICE in part.fields():
            self.min_price = self.max_price = None
        self.messages = []  # They would bring the condition back by its meaning.

    def subject_rows(self) -> NDArray[np.intp]:
        """The products of the kind that is wanted, whatever the other filters."""
        if steps := tuple(step for each in self.mentions(CATEGORY) for step in each.categories):
            return np.flatnonzero(self.resources.facets.allowed(Filters(categories=steps)))
        return self.resources.words.titled([self.head])

    def resemble(self, products: Sequence[Item]) -> None:
        own = {key for each in products for key in word_keys(" ".join(each.attributes.values()))}
        titles = [[word for word in each.title.split() if not own.issuperset(word_keys(word))] for each in products]
        self.texts, self.photos = [" ".join(words) for words in titles if words], ()
        self.alike, self.order = tuple(each.id for each in products), "relevance"
        if steps := tuple(dict.fromkeys(each.taxonomy[-1] for each in products if each.taxonomy)):
            self.wanted[CATEGORY] = [(Mention(CATEGORY, steps[0], categories=steps), "")]
        self.has_plain_words, self.head = not steps, self.head or next(iter(word_keys(products[0].title)[-1:]), "")

    def request(self) -> Request:
        # A value that no attribute holds can still be found in a title.
        loose = [typed for own in self.wanted.values() for each, typed in own if typed and not each.as_filters()]
        return Request(
            text=" ".join(dict.fromkeys([*loose, *self.texts])),
            wording=" ".join(self.messages) if len(self.messages) > 1 and not self.alike else "",
            photos=self.photos,
            filters=self.filters(),
            order=self.order,
            points_at=self.alike,
            follows=self.shown if self.order == "relevance" and not self.alike else (),
            only_describes=not self.is_named,
            filters_suffice=bool(self.wanted) and not (loose or self.has_plain_words),
        )

    def filters(self) -> Filters:
        wanted: dict[str, tuple[str, ...]] = {}
        for kind in self.wanted:
            mentions = self.mentions(kind)
            if keys := [key for each in mentions for key in each.values]:
                wanted[keys[0]] = tuple(
                    dict.fromkeys(value for each in mentions for value in each.values.get(keys[0], ()))
                )
            elif kind in (COLOUR, SIZE, MEASUREMENT):  # The search will say that the catalog lacks it.
                wanted[kind] = tuple(each.name for each in mentions)
        unwanted: dict[str, tuple[str, ...]] = {}
        for each in (each for each in self.unwanted if not each.categories):
            # Its own name is ruled out of titles, where no attribute has it.
            for key, values in (each.values or {each.kind: ()}).items():
                unwanted[key] = tuple(dict.fromkeys([*unwanted.get(key, ()), *values, each.name]))
        groups = [
            steps
            for kind in (AUDIENCE, CATEGORY)
            if (steps := [step for each in self.mentions(kind) for step in each.categories])
        ]
        return Filters(
            self.min_price,
            self.max_price,
            wanted,
            unwanted,
            categories=tuple(" > ".join(each) for each in combinations(*groups)) if groups else (),
            unwanted_categories=tuple(step for each in self.unwanted for step in each.categories),
            unwanted_words=tuple(dict.fromkeys(self.unwanted_words)),
            in_stock=STOCK in self.flags,
            on_sale=SALE in self.flags,
        )

    def mentions(self, kind: str) -> list[Mention]:
        return [mention for mention, _ in self.wanted.get(kind, ())]

    def _forget_category(self) -> None:
        """As a search word, or through a product to resemble, it would go on finding the same products."""
        names = set(word_keys(" ".join(f"{each.name} {typed}" for each, typed in self.wanted[CATEGORY])))
        self.texts = [each for text in self.texts if not self.alike and (each := _without(text, names))]
        self.head, self.alike, self.is_named, self.has_plain_words = "", (), False, bool(self.texts)

    def _take_words(self, message: Message) -> None:
        ruled_out = set(word_keys(" ".join([*message.unwanted_words, *(each.name for each in message.unwanted)])))
        if message.of_kind(CATEGORY):  # It takes the place of the earlier one.
            ruled_out.update(key for _, typed in self.wanted.get(CATEGORY, ()) for key in word_keys(typed))
        idle = self._idle_words(message)
        self.messages += [message.typed] if not ruled_out else []
        self.texts = [each for text in self.texts if (each := _without(text, ruled_out))]
        self.shown = () if ruled_out & {self.head} else self.shown
        self.texts += filter(None, [_without(message.text, idle | set(word_keys(" ".join(self.texts))))])
        self.head = self.head if self.head and self.head not in ruled_out else message.head
        self.is_named |= bool(message.text) and not message.only_describes
        self.has_plain_words |= bool({*message.words} - idle)
        self.unwanted_words = [each for each in self.unwanted_words if not {*word_keys(each)} & {*message.words}]
        self.unwanted_words += message.unwanted_words

    def _idle_words(self, message: Message) -> set[str]:
        """A follow-up is mostly talk. Its words count if they describe, or if products of the kind wanted have them."""
        if not (self.texts and (doubtful := {*message.words} - message.descriptive)):
            return set()
        words = self.resources.words
        related = [words.titled([key]) for key in word_keys(" ".join(self.texts)) if (key,) not in LINKS]
        subject = np.concatenate([self.subject_rows(), *related])
        is_wished = len(message.words) <= _FEW_WORDS or message.has("asking")

        def fits(key: str) -> bool:
            titled = words.titled([key])
            if is_wished or not (len(titled) and len(subject)):
                return words.knows(key)
            return bool(np.isin(titled, subject).any())

        return {key for key in doubtful if not fits(key)}

    def _take_values(self, message: Message) -> None:
        for kind in message.released:
            self.wanted.pop(kind, None)
            self.unwanted = [each for each in self.unwanted if each.kind != kind]
        for kind in dict.fromkeys(mention.kind for mention, _ in message.wanted):
            stated = [pair for pair in message.wanted if pair[0].kind == kind]
            is_added = message.has("adding") and len(stated) == 1 and kind != CATEGORY
            self.wanted[kind] = [*(self.wanted.get(kind, []) if is_added else []), *stated]
        allowed = [*message.tolerated, *(mention for mention, _ in message.wanted)]
        steps = {step for each in allowed for step in each.categories}
        self.unwanted = [each for each in self.unwanted if each not in allowed and steps.isdisjoint(each.categories)]
        self.unwanted += message.unwanted
        self.wanted = {
            kind: own
            for kind, pairs in self.wanted.items()
            if (own := [pair for pair in pairs if pair[0] not in [*message.unwanted, *message.tolerated]])
        }
        self.flags |= {flag for cue, flag in (("in_stock", STOCK), ("on_sale", SALE)) if message.has(cue)}

    def _take_prices(self, message: Message, amounts: list[float]) -> None:
        lowest, highest = message.prices.lowest, message.prices.highest
        if PRICE in message.released:
            self.min_price, self.max_price, self.order = None, None, "relevance"
        if message.has("cheapest", "dearest"):
            self.order = "cheapest" if message.has("cheapest") else "dearest"
        elif message.has("cheaper") and not message.prices:
            highest, self.order = (round(min(amounts) - CENT, 2), self.order) if amounts else (None, "cheapest")
        elif message.has("dearer") and not message.prices:
            lowest, self.order = (round(max(amounts) + CENT, 2), "relevance") if amounts else (None, "dearest")
        # A new limit that contradicts an old one replaces it.
        if lowest is not None:
            self.min_price, self.max_price = lowest, None if (self.max_price or 0) < lowest else self.max_price
        if highest is not None:
            self.max_price, self.min_price = highest, None if (self.min_price or 0) > highest else self.min_price


def _without(text: str, keys: set[str]) -> str:
    """The text less those words, and less any "for" or "and" that is then left at an end."""
    words = [word for word in text.split() if not keys.issuperset(word_keys(word) or [""])]
    ends = [at for at, word in enumerate(words) if word_keys(word) not in LINKS]
    return " ".join(words[ends[0] : ends[-1] + 1]) if len(words) < len(text.split()) and ends else " ".join(words)
