"""What a shopper is after, as it builds up over a dialog."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product as combinations

import numpy as np

from mmdialog import CATEGORY, PRICE, SALE, STOCK, Filters, Item, Order, Request, Resources
from mmdialog.data import word_keys
from mmdialog_plugins.parsers.rules.messages import Message
from mmdialog_plugins.parsers.rules.prices import CENT
from mmdialog_plugins.parsers.rules.vocabulary import AUDIENCE, SIZE, Mention, Vocabulary

_SHARE_TITLED_WITH_BOTH = 0.03


@dataclass
class Wish:
    resources: Resources
    vocabulary: Vocabulary
    texts: list[str] = field(default_factory=list)
    head: str = ""
    has_plain_words: bool = False
    photos: tuple[str, ...] = ()
    alike: tuple[str, ...] = ()
    """Ids of the products that it should resemble."""
    wanted: dict[str, list[tuple[Mention, str]]] = field(default_factory=dict)
    """By kind. Any one of a kind will do."""
    unwanted: list[Mention] = field(default_factory=list)
    unwanted_words: list[str] = field(default_factory=list)
    min_price: float | None = None
    max_price: float | None = None
    order: Order = "relevance"
    flags: set[str] = field(default_factory=set)

    def __bool__(self) -> bool:
        return bool(self.texts or self.photos or self.wanted)

    def is_left_by(self, message: Message, answers_a_question: bool) -> bool:
        """Whether the message changes the subject."""
        if message.has("restarting"):
            return True
        categories, before = (
            {*(name for each in own for name in each.categories)}
            for own in (message.of_kind(CATEGORY), self._mentions(CATEGORY))
        )
        if categories and before:
            return not any(categories & {*path} and before & {*path} for path in self.resources.facets.paths)
        if not (self.texts and message.text) or self.head in word_keys(message.text):
            return False
        if not categories and (answers_a_question or message.has("refining", "pronoun", "plural_pronoun", "like")):
            return False
        if not message.head:
            return message.has("asking", "switching") and len(message.words) <= 3
        if not categories and before:
            # A word that describes some products of the category narrows it.
            inside = self.resources.facets.allowed(Filters(categories=tuple(before)))
            return not inside[self.resources.words.titled([message.head])].any()
        old, new = (self.resources.words.titled([each]) for each in (self.head, message.head))
        return len(np.intersect1d(old, new, assume_unique=True)) <= _SHARE_TITLED_WITH_BOTH * min(len(old), len(new))

    def left_for(self, message: Message) -> "Wish":
        """The wish after a change of subject. "What about jackets?" is still for the same person and budget."""
        new = Wish(self.resources, self.vocabulary)
        if message.has("continuing") and not message.has("restarting"):
            new.min_price, new.max_price, new.flags = self.min_price, self.max_price, self.flags
            new.unwanted = [each for each in self.unwanted if each.kind != CATEGORY]
            new.wanted = {
                kind: own
                for kind, own in self.wanted.items()
                if kind == AUDIENCE or (message.has("same") and kind != CATEGORY)
            }
            trial = Wish(
                self.resources,
                self.vocabulary,
                wanted=new.wanted | {CATEGORY: [(each, "") for each in message.of_kind(CATEGORY)]},
            )
            if not self.resources.facets.allowed(trial.filters()).any():
                new.wanted.pop(AUDIENCE, None)
        return new

    def take(self, message: Message, compared: Sequence[Item]) -> None:
        """`compared` are the products that "cheaper" and "the same colour" refer to."""
        self._take_words(message)
        self._take_values(message)
        self._take_prices(message, [amount for each in compared if (amount := each.amount) is not None])
        if message.has("same", "pronoun") or message.places:
            for kind in message.topics:
                self._take_from(compared, kind) if not message.of_kind(kind) else None

    def resemble(self, products: Sequence[Item]) -> None:
        own = {key for each in products for key in word_keys(" ".join(each.attributes.values()))}
        titles = [[word for word in each.title.split() if not own.issuperset(word_keys(word))] for each in products]
        self.texts, self.photos = [" ".join(words) for words in titles if words], ()
        self.alike, self.order = tuple(each.id for each in products), "relevance"
        if steps := tuple(dict.fromkeys(each.taxonomy[-1] for each in products if each.taxonomy)):
            self.wanted[CATEGORY] = [(Mention(CATEGORY, steps[0], categories=steps), "")]
        self.has_plain_words = not steps

    def request(self) -> Request:
        # A value that no attribute holds can still be found in a title.
        loose = [typed for own in self.wanted.values() for each, typed in own if not each.as_filters()]
        return Request(
            text=" ".join(dict.fromkeys([*loose, *self.texts])),
            photos=self.photos,
            filters=self.filters(),
            order=self.order,
            points_at=self.alike,
            filters_suffice=bool(self.wanted) and not (loose or self.has_plain_words),
        )

    def filters(self) -> Filters:
        wanted: dict[str, tuple[str, ...]] = {}
        for kind in self.wanted:
            mentions = self._mentions(kind)
            if keys := [key for each in mentions for key in each.values]:
                wanted[keys[0]] = tuple(
                    dict.fromkeys(value for each in mentions for value in each.values.get(keys[0], ()))
                )
            elif kind == SIZE:
                wanted[SIZE] = tuple(each.name for each in mentions)
        unwanted: dict[str, tuple[str, ...]] = {}
        for key, values in (pair for each in self.unwanted for pair in each.values.items()):
            unwanted[key] = tuple(dict.fromkeys([*unwanted.get(key, ()), *values]))
        groups = [
            steps
            for kind in (AUDIENCE, CATEGORY)
            if (steps := [step for each in self._mentions(kind) for step in each.categories])
        ]
        titled = [each.name for each in self.unwanted if each.kind not in (CATEGORY, SIZE)]
        return Filters(
            self.min_price,
            self.max_price,
            wanted,
            unwanted,
            categories=tuple(" > ".join(each) for each in combinations(*groups)) if groups else (),
            unwanted_categories=tuple(step for each in self.unwanted for step in each.categories),
            unwanted_words=tuple(dict.fromkeys([*self.unwanted_words, *titled])),
            in_stock=STOCK in self.flags,
            on_sale=SALE in self.flags,
        )

    def _mentions(self, kind: str) -> list[Mention]:
        return [mention for mention, _ in self.wanted.get(kind, ())]

    def _take_words(self, message: Message) -> None:
        ruled_out = {
            key
            for each in [*message.unwanted_words, *(one.name for one in message.unwanted)]
            for key in word_keys(each)
        }
        if message.of_kind(CATEGORY):  # It takes the place of the earlier one.
            ruled_out |= {key for _, typed in self.wanted.get(CATEGORY, ()) for key in word_keys(typed)}
        kept = (" ".join(word for word in text.split() if not ruled_out & set(word_keys(word))) for text in self.texts)
        self.texts = [each for each in [*kept, message.text] if each]
        self.head = self.head if self.head and self.head not in ruled_out else message.head
        self.has_plain_words |= bool(message.words)
        self.unwanted_words = [each for each in self.unwanted_words if not set(word_keys(each)) & set(message.words)]
        self.unwanted_words += message.unwanted_words

    def _take_values(self, message: Message) -> None:
        for kind in message.released:
            self.wanted.pop(kind, None)
            self.unwanted = [each for each in self.unwanted if each.kind != kind]
        for kind in dict.fromkeys(mention.kind for mention, _ in message.wanted):
            stated = [pair for pair in message.wanted if pair[0].kind == kind]
            is_added = message.has("adding") and len(stated) == 1 and kind != CATEGORY
            self.wanted[kind] = [*(self.wanted.get(kind, []) if is_added else []), *stated]
        allowed = [*message.tolerated, *(mention for mention, _ in message.wanted)]
        self.unwanted = [each for each in self.unwanted if each not in allowed] + message.unwanted
        self.wanted = {
            kind: own
            for kind, pairs in self.wanted.items()
            if (own := [pair for pair in pairs if pair[0] not in message.unwanted])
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

    def _take_from(self, products: Sequence[Item], kind: str) -> None:
        for key in self.vocabulary.keys_of(kind):
            if values := tuple(dict.fromkeys(value for each in products for value in each.values_of(key))):
                self.wanted[kind] = [(Mention(kind, values[0], {key: values}), "")]
