"""Chooses what kind of reply a request gets."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Literal

from mmdialog import Item, Query, Writer
from mmdialog.data import search_terms
from mmdialog_plugins.writers.facts.answers import answer
from mmdialog_plugins.writers.facts.narrowing import narrowing_question
from mmdialog_plugins.writers.facts.results import nothing_found, presented

_SMALL_TALK = {
    "greeting": "Hello! Tell me what you are looking for.",
    "introduction": "I am this shop's automatic assistant. I find products, and answer questions about them.",
    "thanks": "You are welcome.",
    "farewell": "Goodbye, and thank you for visiting.",
    "cleared": "No filter is left. Tell me what you are looking for.",
}
_OTHER_SMALL_TALK = "Tell me if you are looking for anything else."
_NOT_SOLD = "I am sorry, we don't have it. Try other words, or ask for something else."
_UNKNOWN = "I am sorry, I do not know that. I can help you find products."
_GONE = "That product is no longer in our catalog."
_WHICH = "Which product do you mean?"
_PRODUCTS_SAMPLED = 2000
_PRESENTING = re.compile(
    r"\b(here (is|are)|here's|how about|i found|(a )?look at|we have these|this one looks)\b", re.I
)


class FactsWriter(Writer):
    """Words its reply from the catalog and `assistant.faq`, in English. After a broad search it asks one question.

    With no facts to state, a trained decoder answers. Its words are dropped if they present products, or name a
    category or a value that none of the dialog's products has.
    """

    class Options(Writer.Options):
        type: Literal["facts"] = "facts"

    def write(self, queries: Sequence[Query], found: Sequence[Sequence[Item]]) -> list[str]:
        texts = {query.row: self._stated(query, products) for query, products in zip(queries, found, strict=True)}
        unanswered = [query for query in queries if not texts[query.row]]
        if model := self.resources.model:
            for query, decoded in zip(unanswered, model.decode(unanswered), strict=True):
                texts[query.row] = "" if model.module.items and self._invents(decoded.text, query) else decoded.text
        return [texts[each.row] or (_NOT_SOLD if each.request.wants_products else _UNKNOWN) for each in queries]

    def suggest(self, query: Query, found: Sequence[Item]) -> list[str]:
        if not found:
            return ["Yes, show me"] if query.result.nearest else []
        if question := narrowing_question(query, self.resources):
            return question.answers
        has_more = len(query.result.good_rows) > len(found)
        offers = {
            "Show me more": has_more,
            "Something cheaper": has_more and found[0].price and query.request.order != "cheapest",
        }
        return [*filter(offers.get, offers), "Tell me about the first one"]

    def _stated(self, query: Query, found: Sequence[Item]) -> str:
        """Empty when there are no facts to state."""
        request, resources = query.request, self.resources
        if request.intent == "small_talk":
            return next(filter(None, map(_SMALL_TALK.get, request.topics)), _OTHER_SMALL_TALK)
        if request.intent == "shop_question":
            return " ".join(filter(None, map(resources.faq.get, request.topics)))
        if request.intent == "product_question":
            products = list(map(query.example.product, request.points_at))
            return answer(request, products, resources) if products else _WHICH
        if request.points_at and not any(each in self.catalog for each in request.points_at):
            return _GONE + (f" {presented(query, found, resources)}" if found else "")
        if not found:
            return nothing_found(query, resources)
        question = narrowing_question(query, self.resources)
        return presented(query, found, resources) + (f" {question.text}" if question else "")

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
