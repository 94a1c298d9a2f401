"""A split's examples, and the order in which batches take them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby, islice
from random import Random
from typing import overload

import numpy as np
from numpy.typing import NDArray

from mmdialog.core.dialog import Dialog, Example, Item, examples_of
from mmdialog.data.records import Records


def batched[Element](elements: Iterable[Element], size: int) -> Iterator[list[Element]]:
    iterator = iter(elements)
    while batch := list(islice(iterator, size)):
        yield batch


class Examples(Sequence[Example]):
    """Reads dialogs from disk as they are needed, and keeps each one's replies together."""

    def __init__(self, dialogs: Records, reply_counts: NDArray[np.int64], catalog: Mapping[str, Item]) -> None:
        self._dialogs, self._reply_counts, self._catalog = dialogs, reply_counts, catalog

    def __len__(self) -> int:
        return int(self._starts[-1])

    @overload
    def __getitem__(self, index: int) -> Example: ...

    @overload
    def __getitem__(self, index: slice) -> list[Example]: ...

    def __getitem__(self, index: int | slice) -> Example | list[Example]:
        try:
            places = range(len(self))[index]
        except IndexError:
            raise IndexError(f"there is no example {index} among these {len(self):,}") from None
        return list(self._at(places)) if isinstance(places, range) else next(self._at([places]))

    def __iter__(self) -> Iterator[Example]:
        for row in range(len(self._dialogs)):
            yield from self._of_dialog(row)

    def last_of_each_dialog(self) -> Iterator[Example]:
        for row in range(len(self._dialogs)):
            yield from self._of_dialog(row)[-1:]

    def at_most(self, count: int) -> Iterator[Example]:
        """All of them, or those of a fixed random sample of the dialogs."""
        return iter(self) if len(self) <= count else islice(self.shuffled(0, 0), count)

    def shuffled(self, seed: int, epoch: int, skip: int = 0) -> Iterator[Example]:
        """An epoch's examples, less the first `skip`. Their order, and that of each one's negatives, is random.

        Both follow from the seed and the epoch alone, so a resumed epoch draws what an unbroken one would.
        """
        for row in np.random.default_rng([seed, epoch]).permutation(len(self._dialogs)).tolist():
            if skip < self._reply_counts[row]:
                for example in self._of_dialog(row)[skip:]:
                    yield _with_shuffled_candidates(example, f"{seed} {epoch} {row} {len(example.turns)}")
            skip = max(0, skip - self._reply_counts[row])

    @cached_property
    def _starts(self) -> NDArray[np.int64]:
        """The place of each dialog's first example, and last their total."""
        return np.concatenate([[0], self._reply_counts.cumsum()])

    def _at(self, places: Iterable[int]) -> Iterator[Example]:
        for row, within in groupby(places, lambda place: int(self._starts.searchsorted(place, side="right")) - 1):
            examples = self._of_dialog(row)
            yield from (examples[place - self._starts[row]] for place in within)

    def _of_dialog(self, row: int) -> list[Example]:
        return list(examples_of(Dialog.model_validate_json(self._dialogs[row]), self._catalog))


def _with_shuffled_candidates(example: Example, key: str) -> Example:
    """A ranker trains on the first few of each kind, which are then a fresh sample in each epoch."""
    if not (target := example.target) or not (target.negatives or target.negative_texts or target.relevance):
        return example
    random, negatives, texts = Random(key), list(dict.fromkeys(target.negatives)), list(target.negative_texts)
    random.shuffle(negatives)
    random.shuffle(texts)
    # A product comes first in proportion to its grade.
    graded = sorted(target.relevance.items(), key=lambda pair: random.expovariate(1) / (pair[1] or 1))
    shuffled = {"negatives": tuple(negatives), "negative_texts": tuple(texts), "relevance": dict(graded)}
    return replace(example, target=target.model_copy(update=shuffled))
