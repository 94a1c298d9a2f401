"""The words that a catalog uses: which titles hold a phrase, and what a mistyped word was meant to be."""

from array import array
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from mmdialog.assistant.lookup import Arrays, Lookup, as_array, from_array
from mmdialog.data.catalog import Catalog
from mmdialog.data.words import singular, word_keys

_END_OF_TITLE = -1
_SHORTEST_CORRECTED, _SHORTEST_WITH_TWO_TYPOS, _LONGEST_CORRECTED = 4, 7, 40


class CatalogWords(Lookup):
    def __init__(self, catalog: Catalog) -> None:
        super().__init__(catalog)
        self._positions, self._mended = lru_cache(256)(self._positions_of), lru_cache(4096)(self._mend)
        self._near = lru_cache(4096)(lambda key: nearest_spellings(key, self._plain_words))

    def build(self) -> Arrays:
        numbers: dict[str, int] = {}
        titles, labels, others = array("i"), set[str](), set[str]()
        for product in self.catalog.products():
            titles.extend([numbers.setdefault(key, len(numbers)) for key in word_keys(product.title)])
            titles.append(_END_OF_TITLE)
            labels.update(product.taxonomy, product.attributes.values(), product.tags)
            others.update(product.details.split())
        for key in sorted({key for label in labels for key in word_keys(label)}):
            numbers.setdefault(key, len(numbers))
        described = {key for word in others for key in word_keys(word)} - numbers.keys()
        return {"titles": np.asarray(titles), "named": as_array(list(numbers)), "others": as_array(sorted(described))}

    def knows(self, key: str) -> bool:
        """Whether any product has the word, which `word_keys` made, if only in its description."""
        return key in self._numbers or key in self._described

    def titled(self, keys: Sequence[str]) -> NDArray[np.intp]:
        """The rows of the products whose title has these words in a row."""
        if not keys or not all(key in self._numbers for key in keys):
            return np.zeros(0, dtype=np.intp)
        titles, positions = self.arrays["titles"], self._positions(keys[0])
        for offset, key in enumerate(keys[1:], 1):
            positions = positions[titles[positions + offset] == self._numbers[key]]
        return np.unique(self._ends.searchsorted(positions))

    def names(self, key: str) -> bool:
        """Whether a title, a category, a value or a tag has the word."""
        return key in self._numbers

    def respelled(self, words: Sequence[str]) -> list[str]:
        """The `spellings` of a text, less their slips: "lantren" is a lantern, and "walllamp" is two words.

        What the catalog has is never changed. An English word is changed only to fit its neighbour, as the second of
        "weather striping" is.
        """
        return [each for meant in self._meant(words) for each in meant]

    def unknown(self, words: Sequence[str]) -> list[str]:
        """Those that no product has, in any spelling."""
        joined, meant = self._joined(words), self._meant(words)
        return [word for at, word in enumerate(words) if at not in joined and not self.knows(singular(meant[at][0]))]

    def _meant(self, words: Sequence[str]) -> list[tuple[str, ...]]:
        joined = self._joined(words)
        meant = [(word,) if at in joined else self._mended(word) for at, word in enumerate(words)]
        keys = ["", *(singular(each[-1]) for each in meant), ""]
        for at, (before, key, after) in enumerate(zip(keys, keys[1:], keys[2:], strict=False)):
            if at not in joined and len(key) > _SHORTEST_CORRECTED and not self.knows(key):
                near = self._near(key) if self.names(before) or self.names(after) else []
                fitting = (each for each in near if len(self.titled([before, each])) or len(self.titled([each, after])))
                meant[at] = (next((each for each in fitting if OSA.distance(key, each) == 1), words[at]),)
        return meant

    def _joined(self, words: Sequence[str]) -> set[int]:
        """The places of the words that the catalog has as one with a neighbour."""
        firsts = [at for at, pair in enumerate(pairwise(words)) if self.knows(singular("".join(pair)))]
        return {*firsts, *(at + 1 for at in firsts)}

    def _mend(self, spelling: str) -> tuple[str, ...]:
        key = singular(spelling)
        if self.knows(key) or not key.isalpha() or not _SHORTEST_CORRECTED <= len(spelling) <= _LONGEST_CORRECTED:
            return (spelling,)
        halves = [(spelling[:at], spelling[at:]) for at in range(1, len(spelling))]
        halves = [pair for pair in halves if all(singular(half) in self._numbers for half in pair)]
        if titled := [pair for pair in halves if len(self.titled([*map(singular, pair)]))]:
            return titled[0]
        if is_english(spelling):
            return (spelling,)
        near = self._near(key)
        halves = [pair for pair in halves if min(map(len, pair)) >= 3]
        if halves and not (near and OSA.distance(key, near[0]) == 1):
            return halves[0]
        return (max(near, key=lambda each: len(self._positions(each))),) if near else (spelling,)

    def _positions_of(self, key: str) -> NDArray[np.intp]:
        return np.flatnonzero(self.arrays["titles"] == self._numbers[key])

    @cached_property
    def _ends(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.arrays["titles"] == _END_OF_TITLE)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {key: number for number, key in enumerate(from_array(self.arrays["named"]))}

    @cached_property
    def _described(self) -> frozenset[str]:
        return frozenset(from_array(self.arrays["others"]))

    @cached_property
    def _plain_words(self) -> list[str]:
        return [key for key in self._numbers if key.isalpha()]


def nearest_spellings(word: str, known: Sequence[str]) -> list[str]:
    """Those that the fewest typos turn into the word: one, or two in a long word."""
    most = 1 if len(word) < _SHORTEST_WITH_TWO_TYPOS else 2
    found = process.extract(word, known, scorer=OSA.distance, score_cutoff=most, limit=8)
    return [each for each, typos, _ in found if typos == found[0][1]]


def is_english(word: str) -> bool:
    return word in _dictionary()


@cache
def _dictionary() -> Any:
    from spellchecker import SpellChecker

    return SpellChecker()
