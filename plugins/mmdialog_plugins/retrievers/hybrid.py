"""A weighted sum of other retrievers' scores."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import torch
from pydantic import Field, PositiveFloat, model_validator
from torch import Tensor

from mmdialog import Corpus, Index, Query, Resources, Retriever, RetrieverOptions, did_you_mean, part_of, with_prefix
from mmdialog_plugins.retrievers.unsold import doubt

_EVIDENCE = 0.7
"""With this score from another retriever, such as most of the keywords or an id, the shop has something like it."""


class HybridRetriever(Retriever):
    """Adds up the scores of other retrievers. One that finds no match in a product adds nothing."""

    class Options(Retriever.Options):
        type: Literal["hybrid"] = "hybrid"
        of: dict[str, RetrieverOptions | None]
        """The retrievers, under names of your choice. `null` takes out one that a recipe inherits."""
        weights: dict[str, PositiveFloat] = {}
        """By those names. Default: 1."""
        tail: float = Field(default=0.0, ge=0, le=1)
        """A product that scores less than this share of the best is no match."""
        floors: dict[str, float] = {}
        """By name. If the catalog has no word for the thing asked for, and no product reaches this, it is not sold."""

        @model_validator(mode="after")
        def _names_its_parts(self) -> Self:
            if not any(self.of.values()):
                raise ValueError("name at least one retriever under `of`.")
            for name in {*self.weights, *self.floors} - {*self.of}:
                raise ValueError(f"`of` has no retriever named '{name}'. {did_you_mean(name, self.of)}")
            return self

    def __init__(self, options: Options, resources: Resources) -> None:
        super().__init__(options, resources)
        self.parts: dict[str, Retriever] = {name: resources.build(each) for name, each in options.of.items() if each}

    @property
    def reads_photos(self) -> bool:  # type: ignore[override]
        return any(part.reads_photos for part in self.parts.values())

    def fit(self, corpus: Corpus) -> dict[str, Any]:
        return {name: each for part in self.parts.values() for name, each in part.fit(corpus).items()}

    def index(self) -> Index:
        return self.update({}, None)

    def update(self, earlier: Index, scratch: Path | None) -> Index:
        index: Index = {}
        for number, (name, part) in enumerate(self.parts.items()):
            index |= with_prefix(name, part.update(part_of(earlier, name), scratch and scratch / str(number)))
        return index

    def index_stamp(self) -> object:
        return [part.index_stamp() for part in self.parts.values()]

    def scores(self, index: Index, queries: Sequence[Query]) -> Tensor:
        parts = {name: part.scores(part_of(index, name), queries).cpu() for name, part in self.parts.items()}
        rows = enumerate(queries)
        return torch.stack([self._sum({name: each[row] for name, each in parts.items()}, query) for row, query in rows])

    def _sum(self, parts: dict[str, Tensor], query: Query) -> Tensor:
        bests = {name: each.numpy().max() for name, each in parts.items()}
        if self._is_not_sold(bests, query):
            return torch.full((len(self.catalog),), -torch.inf)
        total, unmatched = np.zeros(len(self.catalog), np.float32), np.ones(len(self.catalog), bool)
        for name, own in ((name, each.numpy()) for name, each in parts.items() if bests[name] > -np.inf):
            matched = own > -np.inf
            np.add(total, own * np.float32(self.options.weights.get(name, 1)), out=total, where=matched)
            unmatched &= ~matched
        if (best := total.max()) > 0:
            unmatched |= total < self.options.tail * best
        total[unmatched] = -np.inf
        return torch.from_numpy(total)

    def _is_not_sold(self, bests: dict[str, float], query: Query) -> bool:
        floors = {
            name: floor for name, floor in self.options.floors.items() if -np.inf < bests.get(name, floor) < floor
        }
        if not floors or any(best >= _EVIDENCE for name, best in bests.items() if name not in floors):
            return False
        share = doubt(query.request, self.resources.words)
        return any(max(bests[name], 0) < share * floor for name, floor in floors.items())
