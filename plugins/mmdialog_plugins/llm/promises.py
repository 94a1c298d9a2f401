"""Joins the model's filters with the fallback's. The model can add a filter, and never lift or loosen one."""

import re
from collections.abc import Iterable

from text_to_num import alpha2digit

from mmdialog import Filters, Item
from mmdialog.data import read_price
from mmdialog_plugins.llm.server import NoAnswer

_LANGUAGES = "en", "de", "es", "fr", "it", "nl", "pt"
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


def tightened(promised: Filters, added: Filters) -> Filters:
    """Where both name wanted values of one attribute, or categories, the promised ones stand."""
    return Filters(
        min_price=max(_stated(promised.min_price, added.min_price), default=None),
        max_price=min(_stated(promised.max_price, added.max_price), default=None),
        wanted={**added.wanted, **promised.wanted},
        unwanted={
            key: _union(promised.unwanted.get(key, ()), added.unwanted.get(key, ()))
            for key in _union(promised.unwanted, added.unwanted)
        },
        categories=promised.categories or added.categories,
        unwanted_categories=_union(promised.unwanted_categories, added.unwanted_categories),
        unwanted_words=_union(promised.unwanted_words, added.unwanted_words),
        in_stock=promised.in_stock or added.in_stock,
        on_sale=promised.on_sale or added.on_sale,
    )


def check_limits_are_stated(added: Filters, promised: Filters, messages: str, shown: Iterable[Item]) -> None:
    """A limit is within a cent of a number that the shopper wrote, of a shown price, or of a promised limit."""
    in_digits = " ".join(alpha2digit(messages, language, 0.0) for language in _LANGUAGES)
    written = (read_price(each)[0] for each in _NUMBER.findall(in_digits))
    stated = _stated(promised.min_price, promised.max_price, *written, *(each.amount for each in shown))
    for limit in _stated(added.min_price, added.max_price):
        if not any(abs(limit - each) < 0.011 for each in stated):
            raise NoAnswer("the model set a price limit that nobody stated")


def check_consistent(filters: Filters) -> None:
    """Filters that nothing could pass would have the shop say that it lacks what it may well have."""

    def is_ruled_out(category: str) -> bool:
        return any({*each.split(" > ")} <= {*category.split(" > ")} for each in filters.unwanted_categories)

    if (
        (filters.max_price is not None and (filters.min_price or 0) > filters.max_price)
        or any(values and {*values} <= {*filters.unwanted.get(key, ())} for key, values in filters.wanted.items())
        or (filters.categories and all(map(is_ruled_out, filters.categories)))
    ):
        raise NoAnswer("the model's filters contradict each other or the shopper's words")


def _stated(*limits: float | None) -> list[float]:
    return [each for each in limits if each is not None]


def _union(first: Iterable[str], second: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*first, *second]))
