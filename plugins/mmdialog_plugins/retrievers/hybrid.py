"""A weighted sum of other retrievers' scores."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, Self

import torch
from pydantic import Field, PositiveFloat, model_validator
from torch import Tensor

from mmdialog import Corpus, Index, Query, Resources, Retriever, RetrieverOptions, did_you_mean, part_of, with_prefix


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
        floor: float = 0.0
        """The shop does not sell what is asked for if the request has a word that no product has, and scores less."""

        @model_validator(mode="after")
        def _names_its_parts(self) -> Self:
            if not any(self.of.values()):
                raise ValueError("name at least one retriever under `of`.")
            for name in self.weights.keys() - self.of.keys():
                raise ValueError(f"`weights` names '{name}', which `of` lacks. {did_you_mean(name, self.of)}")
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
        total = torch.zeros(len(queries), len(self.catalog))
        matched = torch.zeros_like(total, dtype=torch.bool)
        for name, part in self.parts.items():
            scores = part.scores(part_of(index, name), queries).cpu()
            matched |= scores > -torch.inf
            total.add_(scores.nan_to_num(neginf=0), alpha=self.options.weights.get(name, 1.0))
        for query, scores, is_match in zip(queries, total, matched, strict=True):
            best = scores.max().item()
            if best > 0:
                is_match &= scores >= self.options.tail * best
        return total.masked_fill_(~matched, -torch.inf)
