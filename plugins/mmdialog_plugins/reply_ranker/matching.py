"""Counts what a candidate reply has in common with the dialog and its products, word for word.

An encoder's one vector cannot tell "$143" from "$134". These counts can, and the ranker learns when each one matters.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from mmdialog import Corpus, Example, Item
from mmdialog.data import last_user_turns, singular

_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|\w+(?:'\w+)?")
_MOST_FIELDS, _MOST_VALUES, _LONGEST_VALUE = 16, 5000, 4
_TEXTS_REMEMBERED = 2**16
_WORD_SOURCES = ("question", "last reply", "earlier turns", "products in view")
_VALUE_SOURCES = ("in view", "shown earlier", "said", "unfounded")
NUMBER = "any number"


class Terms(NamedTuple):
    words: dict[str, float]
    """Each with its rarity."""
    values: list[tuple[str, int]]
    """The phrases that are a number or some product's value, each with its field's position."""


class Matcher:
    def __init__(self, fitted: dict[str, Any]) -> None:
        self._fitted = fitted
        self._rarities: dict[str, float] = fitted["rarities"]
        self._fields = [NUMBER, *fitted["values"]]
        self._fields_of: defaultdict[str, list[int]] = defaultdict(list)
        for position, values in enumerate(fitted["values"].values(), 1):
            for value in values:
                self._fields_of[value].append(position)
        self.features = len(_WORD_SOURCES) + len(_VALUE_SOURCES) * len(self._fields)
        self.terms = lru_cache(_TEXTS_REMEMBERED)(self._terms)

    def __reduce__(self) -> tuple[Any, ...]:
        return Matcher, (self._fitted,)

    def counts(self, examples: Sequence[Example], texts: Sequence[str]) -> Tensor:
        """(examples, texts, features): the shared words by source, and then the values by field and source."""
        words, values = defaultdict(list), defaultdict(list)
        for column, terms in enumerate(map(self.terms, texts)):
            for word in terms.words:
                words[word].append(column)
            for value, field in terms.values:
                values[value].append((column, len(_WORD_SOURCES) + field * len(_VALUE_SOURCES)))
        counts = np.zeros((len(examples), len(texts), self.features), np.float32)
        for own, example in zip(counts, examples, strict=True):
            in_view, earlier = _products_of(example)
            for source, said in enumerate(self._words_of(example, in_view)):
                for word in filter(words.__contains__, said):  # A set's order would change the sum's rounding.
                    own[words[word], source] += said[word]
            said_values = {value for turn in example.turns for value, _ in self.terms(turn.text).values}
            sources = _values_of(in_view), _values_of(earlier), said_values
            for value, places in values.items():
                source = next((number for number, held in enumerate(sources) if value in held), len(sources))
                for column, first in places:
                    own[column, first + source] += 1
        return torch.from_numpy(np.log1p(counts))

    def unfounded(self, counts: Tensor) -> Tensor:
        """True where a text states a number or a value that neither the dialog nor its products have."""
        step = len(_VALUE_SOURCES)
        return counts[..., len(_WORD_SOURCES) + step - 1 :: step].any(dim=-1)

    def _words_of(self, example: Example, in_view: Sequence[Item]) -> list[dict[str, float]]:
        question = [turn.text for turn in last_user_turns(example)]
        before = [turn.text for turn in example.turns[: len(example.turns) - len(question)]]
        described = [" ".join([each.title, *each.taxonomy, *each.attributes.values()]) for each in in_view]
        groups = question, before[-1:], [*before[:-1], *example.texts.values()], described
        return [{word: rarity for text in texts for word, rarity in self.terms(text).words.items()} for texts in groups]

    def _terms(self, text: str) -> Terms:
        tokens = _tokens(text)
        spans = (
            tokens[at : at + size] for size in range(1, _LONGEST_VALUE + 1) for at in range(len(tokens) - size + 1)
        )
        values = [
            (each, field) for each in dict.fromkeys(map(" ".join, spans)) for field in self._fields_of.get(each, ())
        ]
        values += [(each, 0) for each in dict.fromkeys(tokens) if each[0].isdigit()]
        return Terms({each: self._rarities.get(each, 1.0) for each in tokens}, values)


def fit_matcher(corpus: Corpus) -> dict[str, Any]:
    """How rare each word of the training turns is, from 0 to 1, and the commonest values of the commonest fields."""
    texts = [turn.text for dialog in corpus.dialogs("train") for turn in dialog.turns if turn.text]
    holders = Counter(word for text in texts for word in dict.fromkeys(_tokens(text)))
    # In the order of first use, the words would spell out the training dialogs to whoever gets a pack.
    rarities = {
        word: round(1 - math.log(count) / math.log(len(texts) + 1), 3)
        for word, count in sorted(holders.items())
        if count > 1
    }
    values: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for field, value in chain.from_iterable(map(_labels, corpus.training_products())):
        values[field][value] += 1
    fields = sorted(values, key=lambda field: -values[field].total())[:_MOST_FIELDS]
    return {
        "rarities": rarities,
        "values": {key: [each for each, _ in values[key].most_common(_MOST_VALUES)] for key in fields},
    }


def _tokens(text: str) -> list[str]:
    return [
        each if each[0].isdigit() else singular(each)
        for each in _TOKEN.findall(text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
    ]


@lru_cache(_TEXTS_REMEMBERED)
def _phrase(value: str) -> str:
    return " ".join(_tokens(value))


def _labels(product: Item) -> list[tuple[str, str]]:
    labels = [*product.labels(), ("price", product.price), *(("category", each) for each in product.taxonomy)]
    return [(field, phrase) for field, value in labels if (phrase := _phrase(value))]


def _values_of(products: Iterable[Item]) -> set[str]:
    phrases = {phrase for product in products for _, phrase in [*_labels(product), ("", _phrase(product.title))]}
    return phrases | {word for phrase in phrases for word in phrase.split() if word[0].isdigit()}


def _products_of(example: Example) -> tuple[list[Item], list[Item]]:
    """Those of the latest turn that has any, and all the others."""
    *earlier, latest = [turn.items for turn in example.turns if turn.items] or [()]
    return list(map(example.product, latest)), list(map(example.product, dict.fromkeys(chain(*earlier))))
