"""The interfaces of a reply's three steps: a parser understands, a retriever finds, and a writer writes."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from mmdialog.assistant.catalog_words import CatalogWords
from mmdialog.assistant.facets import Facets
from mmdialog.assistant.trained_model import Query, TrainedModel
from mmdialog.core.decoders import DecodeOptions
from mmdialog.core.dialog import Example, Item
from mmdialog.core.options import Block, Component
from mmdialog.core.recipe import ParserOptions, RetrieverOptions, WriterOptions
from mmdialog.core.registry import Registry
from mmdialog.core.request import Request
from mmdialog.core.setup import Corpus
from mmdialog.data.catalog import Catalog

Index = dict[str, Tensor]


def with_prefix(name: str, part: Index) -> Index:
    """One of several indexes that are saved as one."""
    return {f"{name}/{key}": each for key, each in part.items()}


def part_of(index: Index, name: str) -> Index:
    return {key.removeprefix(f"{name}/"): each for key, each in index.items() if key.startswith(f"{name}/")}


@dataclass(frozen=True)
class Resources:
    """What a step may use."""

    registry: Registry
    catalog: Catalog
    decode: DecodeOptions
    assets: Mapping[str, Any]
    """The JSON values that were fitted on the training data."""
    model: TrainedModel | None = None
    faq: Mapping[str, str] = field(default_factory=dict)
    """The shop's answers, by their questions."""
    device: torch.device = field(default_factory=lambda: torch.device("cpu"))

    @cached_property
    def words(self) -> CatalogWords:
        return CatalogWords(self.catalog)

    @cached_property
    def facets(self) -> Facets:
        return Facets(self.words)

    def build(self, options: Block) -> Any:
        """Another parser, retriever or writer, for a step that is made of others."""
        return self.registry.build(options, self)


class Step(Component):
    def __init__(self, options: Block, resources: Resources) -> None:
        self.options: Any = options
        self.resources, self.catalog = resources, resources.catalog


class Parser(Step, ABC):
    """Reads the whole dialog into a `Request`."""

    class Options(ParserOptions):
        pass

    reads_removals = False
    """Whether it obeys `REMOVAL` followed by one of the `filter_labels`. A page then lets users remove filters."""

    most_characters: int | None = None
    """Of a message, if it reads only its start."""

    @abstractmethod
    def parse(self, example: Example) -> Request: ...


class Retriever(Step, ABC):
    """Scores the catalog's products. Filters, the products already shown and the best k are left to the search."""

    class Options(RetrieverOptions):
        pass

    reads_photos = False
    """Whether `chat` and the page should let users attach photos for it."""

    spreads_variants = True
    """Whether rows that differ only in their attributes, as a product's colours do, give way to other products."""

    def fit(self, corpus: Corpus) -> dict[str, Any]:
        """JSON values by name, which are saved with the run and come back as `resources.assets`."""
        return {}

    def index(self) -> Index:
        """Whatever is computed once for the catalog. It is saved with the run."""
        return {}

    def update(self, earlier: Index, scratch: Path | None) -> Index:
        """`index`, for a retriever that can reuse part of an earlier catalog's.

        It may keep finished work in the folder `scratch`, if there is one. That outlasts a kill.
        """
        return self.index()

    def index_stamp(self) -> object:
        """A value that changes when the index must be made again, as when a model is trained further."""
        return None

    @abstractmethod
    def scores(self, index: Index, queries: Sequence[Query]) -> Tensor:
        """(queries, products), in the catalog's order. Higher is better, and -inf is no match at all."""

    def scores_among(self, queries: Sequence[Query], products: Sequence[Item]) -> Tensor | None:
        """(queries, these products), if it can score given candidates without an index of the whole catalog."""
        return None


class Writer(Step, ABC):
    """Writes a reply's words, knowing the request and what was found."""

    class Options(WriterOptions):
        pass

    @abstractmethod
    def write(self, queries: Sequence[Query], found: Sequence[Sequence[Item]]) -> list[str]:
        """A text for each query. `found` has the products that its reply shows, best first."""

    def suggest(self, query: Query, found: Sequence[Item]) -> list[str]:
        """A few messages that the user might send next."""
        return []
