"""A short conversation, and what its last reply must satisfy. The checks read the table, and never the request."""

import re
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """A product as its table has it. Values are in lower case, and a list is a set."""

    id: str
    title: str
    categories: frozenset
    price: float | None
    values: dict

    def has(self, column, *values):
        return not self.values[column].isdisjoint(values)


@dataclass(frozen=True)
class Outcome:
    table: list
    lists: list
    """The rows that each reply showed."""
    text: str
    suggestions: list

    @property
    def found(self):
        return self.lists[-1]

    @property
    def before(self):
        """The latest list before the last reply."""
        return next(each for each in reversed(self.lists[:-1]) if each)

    def says(self, *phrases):
        """Whether the reply has all of them as whole words. A number may have zeros after it."""
        patterns = (rf"{each:g}(\.?0*)" if isinstance(each, float) else re.escape(each) for each in phrases)
        return all(re.search(rf"(?<!\w){each}(?!\w)", self.text, re.I) for each in patterns)


@dataclass(frozen=True)
class Conversation:
    catalog: str
    messages: list
    holds: Callable[[Outcome], object]

    def __str__(self):
        return f"{self.catalog}: {' / '.join(self.messages)}"


def every(test):
    """There are products, and each passes."""
    return lambda outcome: outcome.found and all(map(test, outcome.found))


def first(test):
    return lambda outcome: outcome.found and test(outcome.found[0])


def nothing(outcome):
    return outcome.text and not outcome.found


def outcome_of(conversation, assistant, table):
    rows, turns, lists = {row.id: row for row in table}, [], []
    for message in conversation.messages:
        turns.append({"speaker": "user", "text": message})
        reply = assistant.reply(turns)
        turns.append({"speaker": "system", "text": reply.text, "items": [each.id for each in reply.items]})
        lists.append([rows[each.id] for each in reply.items])
    return Outcome(table, lists, reply.text, reply.suggestions)
