"""A writer that states only what the catalog says."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Literal

from mmdialog import Item, Query, Request, Writer
from mmdialog.data import search_terms

_SMALL_TALK = {
    "greeting": "Hello! Tell me what you are looking for.",
    "thanks": "You are welcome.",
    "farewell": "Goodbye, and thank you for visiting.",
}
_OTHER_SMALL_TALK = "Tell me if you are looking for anything else."
_NOTHING_FOUND = "I found nothing for that. Tell me what you are looking for, in other words."
_UNKNOWN = "I am sorry, I do not know that. I can help you find products."
_PRODUCTS_SAMPLED = 2000
_PRESENTING = re.compile(
    r"\b(here (is|are)|here's|how about|i found|(a )?look at|we have these|this one looks)\b", re.I
)


class FactsWriter(Writer):
    """Words its reply from the products found, in English.

    With no products to show and no question about them, a trained decoder answers. Its words are dropped if they
    present products, or name a category or a value that none of the dialog's products has.
    """

    class Options(Writer.Options):
        type: Literal["facts"] = "facts"

    def write(self, queries: Sequence[Query], found: Sequence[Sequence[Item]]) -> list[str]:
        texts = {query.row: _stated(query, products) for query, products in zip(queries, found, strict=True)}
        unanswered = [query for query in queries if not texts[query.row]]
        if model := self.resources.model:
            for query, decoded in zip(unanswered, model.decode(unanswered), strict=True):
                texts[query.row] = "" if model.module.items and self._invents(decoded.text, query) else decoded.text
        return [texts[each.row] or (_NOTHING_FOUND if each.request.wants_products else _UNKNOWN) for each in queries]

    def _invents(self, text: str, query: Query) -> bool:
        shown = (query.example.product(each) for turn in query.example.turns for each in turn.items)
        words = set(search_terms(text))
        return bool(_PRESENTING.search(text)) or any(map(words.issuperset, self._catalog_labels - _labels(shown)))

    @cached_property
    def _catalog_labels(self) -> set[frozenset[str]]:
        """A decoder has learned only the common ones, so a sample will do."""
        rows = range(0, len(self.catalog), len(self.catalog) // _PRODUCTS_SAMPLED + 1)
        return _labels(map(self.catalog.at, rows))


def _labels(products: Iterable[Item]) -> set[frozenset[str]]:
    """Their categories and values, each as its words."""
    labels = {label for each in products for label in (*each.taxonomy, *(value for _, value in each.labels()))}
    return {frozenset(terms) for label in labels if (terms := search_terms(label))}


def _stated(query: Query, found: Sequence[Item]) -> str:
    """Empty when there are no facts to state."""
    request = query.request
    if request.intent == "small_talk":
        return next(filter(None, map(_SMALL_TALK.get, request.topics)), _OTHER_SMALL_TALK)
    if request.intent == "product_question":
        return " ".join(_fact(query.example.product(each), key) for each in request.points_at for key in request.topics)
    return _presented(found, request) if found else ""


def _presented(found: Sequence[Item], request: Request) -> str:
    """Of several products, it says only what holds for them all."""
    first = found[0]
    named = f"{_name(first)}, at {first.price}" if first.price else _name(first)
    if len(found) == 1:
        return f"I found {named}."
    categories = [each for each in first.taxonomy if all(each in product.taxonomy for product in found)]
    asked = set(search_terms(request.text))
    shared = [
        f"{key} {value}"
        for key, value in first.labels()
        if asked.issuperset(search_terms(value) or [""]) and all(value in each.values_of(key) for each in found)
    ]
    place = f" in the category {categories[-1]}" if categories else ""
    alike = f", all with {' and '.join(shared)}" if shared else ""
    return f"I found {len(found)} products{place}{alike}. The first is {named}."


def _fact(product: Item, key: str) -> str:
    if value := product.attributes.get(key) or (product.price if key == "price" else ""):
        return f"The {key} of {_name(product)} is {value}."
    return f"The catalog does not give the {key} of {_name(product)}."


def _name(product: Item) -> str:
    return product.title.rstrip(".") or f"product {product.id}"
