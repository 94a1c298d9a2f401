"""Keyword search, which needs no model."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import NonNegativeFloat
from torch import Tensor

from mmdialog import Index, Item, Query, Retriever
from mmdialog.data import progress, singular, spellings
from mmdialog_plugins.retrievers.bm25 import KeywordIndex

_K1, _B = 0.3, 0.3  # In a title, repeating a word says little, and so does length.
_PREFIX = 4
_LONGEST_CODE = 6
_MOST_WORDS = 100
_CODE_BONUS = 2.0


class KeywordRetriever(Retriever):
    """BM25 over a product's words, its pairs of words and the words' first four letters. It corrects typos.

    A pair is written as one word, so "rain coat" finds "raincoat", and "tshirt" finds "T-Shirt". A product that has
    all of a request's words scores about 1, and one whose id or SKU is asked for comes first.
    """

    class Options(Retriever.Options):
        type: Literal["keywords"] = "keywords"
        title: NonNegativeFloat = 1.0
        """How much a word of the title counts."""
        labels: NonNegativeFloat = 0.6
        """The same for categories, attribute values and tags."""
        details: NonNegativeFloat = 0.15
        """The same for the description."""

    def index(self) -> Index:
        def counted() -> Iterator[dict[str, float]]:
            with progress("Indexing words", len(self.catalog)) as advance:
                for row, product in enumerate(self.catalog.products(), 1):
                    yield self._term_counts(product)
                    if row % 1000 == 0:
                        advance(1000)

        return KeywordIndex.of(counted(), _K1, _B).tensors()

    def scores(self, index: Index, queries: Sequence[Query]) -> Tensor:
        keywords = KeywordIndex.within(index)
        return torch.from_numpy(np.stack([self._match(keywords, query) for query in queries]))

    def _term_counts(self, product: Item) -> dict[str, float]:
        counts = dict.fromkeys(_codes_of(product), 1.0)
        labels = [*product.taxonomy, *(value for _, value in product.labels()), *product.tags]
        fields = [(_terms(spellings(each)), self.options.labels) for each in labels]
        fields.append((_terms(spellings(product.title)), self.options.title))
        if product.details:
            fields.append((list(set(_terms(spellings(product.details), pairs=False))), self.options.details))
        for terms, weight in fields:
            for term in terms if weight else ():
                counts[term] = counts.get(term, 0.0) + weight
        return counts

    def _match(self, keywords: KeywordIndex, query: Query) -> NDArray[np.float32]:
        typed, products = spellings(query.request.text)[:_MOST_WORDS], len(self.catalog)
        if not typed:
            return np.full(products, -np.inf if query.request.photos else 0, dtype=np.float32)
        words = self.resources.words
        terms = dict.fromkeys(_terms(words.respelled(typed)))
        # A word that no product has counts as missed, or its first four letters alone would be a full match.
        whole = sum(keywords.rarity(term, products) for term in terms) + len(words.unknown(typed)) or 1.0
        scores = keywords.match(dict.fromkeys(terms, (1 + _K1) / whole), products)
        for code in _codes_in(typed):
            scores[keywords.rows[keywords.span(code)]] += _CODE_BONUS
        scores[scores == 0] = -np.inf
        return scores


def _terms(words: list[str], pairs: bool = True) -> list[str]:
    keys = list(map(singular, words))
    joined = [singular(first + second) for first, second in pairwise(words)] if pairs else []
    return [*keys, *joined, *(f"{key[:_PREFIX]}*" for key in keys)]


def _codes_of(product: Item) -> Iterator[str]:
    """Its id and its variants' SKUs. "MH01-Black" is also found as "MH01"."""
    for code in product.id, *(each.id for each in product.variants):
        for part in {code, code.partition("-")[0]}:
            if any(map(str.isdigit, part)) and (part == code or not part.isdigit()):
                yield "#" + "".join(spellings(part))


def _codes_in(words: list[str]) -> set[str]:
    """A bare number is an id only when it stands alone, since "1000 watt" does not ask for product 1000."""
    runs = ("".join(words[at : at + size]) for at in range(len(words)) for size in range(2, _LONGEST_CODE + 1))
    return {f"#{run}" for run in ["".join(words), *(run for run in runs if not run.isdigit())]}
