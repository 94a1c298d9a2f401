"""Which of the shown products a message means: by place, by a value, or by name."""

from collections.abc import Collection
from dataclasses import replace

from mmdialog import CATEGORY, CatalogWords, Item, Request
from mmdialog.data import word_keys
from mmdialog_plugins.parsers.rules.messages import Message
from mmdialog_plugins.parsers.rules.vocabulary import Mention

_MOST_TITLES_WITH_A_NAME = 12
_SPANS = {
    "last": slice(-1, None),
    "last but one": slice(-2, -1),
    "first two": slice(2),
    "first three": slice(3),
    "last two": slice(-2, None),
}


class Shown:
    def __init__(self, words: CatalogWords) -> None:
        self._words = words
        self.last: list[Item] = []
        """The latest list."""
        self.in_focus: list[Item] = []
        """What "it" or "they" stands for: the products last pointed at, or else the latest list."""
        self._earlier: list[Item] = []

    def add(self, products: list[Item], request: Request) -> None:
        """After "the cheapest" or a product's name, "it" is the first of the list."""
        if products:
            self._earlier, self.last = [*self.last, *self._earlier], products
            keys, own = word_keys(request.text), word_keys(products[0].title)
            is_named = "".join(word_keys(products[0].id)) == "".join(keys) or any(
                key in own
                and not any(key in word_keys(each.title) for each in products if each.title != products[0].title)
                for key in filter(self._is_name, keys)
            )
            self.in_focus = products[:1] if is_named or request.order != "relevance" else products

    def tells_apart(self, keys: Collection[str]) -> bool:
        """Whether some of the latest products have all of these words, and some do not."""
        texts = (" ".join([each.description, each.details]) for each in self.last)
        return {{*keys} <= {*word_keys(text)} for text in texts} == {True, False}

    def pointed_at(self, message: Message) -> tuple[list[Item], Message]:
        """The products, and the message without the words that point."""
        if message.has("plural_pronoun", "more") and len(self.in_focus) == 1 and not message.has("pronoun"):
            self.in_focus = self.last
        pointed = [product for place in message.places for product in self._at(place)]
        for mention in message.singled_out:
            if own := [each for each in self.last if _has(each, mention)]:
                pointed += [] if message.places else own
                message = replace(message, wanted=[pair for pair in message.wanted if pair[0] != mention])
        if message.is_question or message.has("like", "comparing"):
            named, message = self._named(message)
            pointed += named
        meant = pointed or (self.in_focus if message.has("pronoun", "plural_pronoun") else [])
        # In "how much is the second hoodie?", the category asks for nothing.
        if meant and all(_has(each, one) for each in meant for one in message.of_kind(CATEGORY)):
            own_keys = set.intersection(*(set(word_keys(each.title)) for each in meant))
            words = [each for each in message.words if each not in own_keys or not pointed or message.has("yes_or_no")]
            wanted = [pair for pair in message.wanted if pair[0].kind != CATEGORY]
            text = " ".join(each for each in message.text.split() if set(word_keys(each)) & set(words))
            message = replace(message, wanted=wanted, words=words, text=text)
        pointed = list({each.id: each for each in pointed}.values())
        self.in_focus = pointed or self.in_focus
        return pointed, message

    def _at(self, place: str) -> list[Item]:
        number = (len(self.last) + 1) // 2 if place == "middle" else int(place) if place.isdigit() else 0
        return self.last[number - 1 : number] if number else self.last[_SPANS.get(place, slice(0))]

    def _is_name(self, key: str) -> bool:
        return 0 < len(self._words.titled([key])) <= _MOST_TITLES_WITH_A_NAME

    def _named(self, message: Message) -> tuple[list[Item], Message]:
        names = filter(self._is_name, message.words)
        found: dict[str, Item] = {}
        for name in names if message.has("question", "yes_or_no", "like", "comparing") else ():
            holders = [each for each in [*self.last, *self._earlier] if name in word_keys(each.title)]
            if holders and len({each.title for each in holders}) == 1:
                found[name] = holders[0]
        if not found or (message.has("asking") and not message.has("like")):
            return [], message
        own = {key for each in found.values() for key in word_keys(each.title)}
        words = [each for each in message.words if each not in own]
        if words and message.topics:  # "The Pro Max" is not the Pro that was shown.
            return [], message
        return list(found.values()), replace(message, words=words)


def _has(product: Item, mention: Mention) -> bool:
    if mention.values:
        return any({*product.values_of(key)} & {*values} for key, values in mention.values.items())
    return bool({*mention.categories} & {*product.taxonomy}) or word_keys(mention.name)[-1] in word_keys(product.title)
