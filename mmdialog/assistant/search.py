"""Finds a reply's products with a retriever: in the whole catalog, or among given candidates."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from torch import Tensor

from mmdialog.assistant.selecting import Found, SearchResult, Selection
from mmdialog.assistant.steps import Index, Retriever, part_of, with_prefix
from mmdialog.assistant.trained_model import Query
from mmdialog.core.errors import UserError
from mmdialog.core.options import Options
from mmdialog.data.cache import digest
from mmdialog.data.examples import batched
from mmdialog.nn.tensors import load_tensors, save_tensors
from mmdialog.runs.migrations import index_origin

_SCORES_AT_ONCE = 2**24
_NO_MATCH = -1e9
"""A candidate is always ranked, and JSON has no infinity."""


class CatalogSearch:
    def __init__(self, retriever: Retriever) -> None:
        self.retriever, self.catalog = retriever, retriever.catalog
        self._lookups = {"@words": retriever.resources.words, "@facets": retriever.resources.facets}
        self._index: Index | None = None
        self._stamp: object = None
        self.earlier: Path | None = None
        """A saved index of another catalog, of which a part may still hold."""

    def index(self, scratch: Path | None = None) -> Index:
        """The retriever's index, which is made on first use and again when it has gone stale."""
        if (stamp := self.retriever.index_stamp()) != self._stamp or self._index is None:
            earlier = load_tensors(self.earlier)[0] if self.earlier and self.earlier.exists() else {}
            self._index, self._stamp = self.retriever.update(earlier, scratch), stamp
        return self._index

    def save(self, file: Path, weights_digest: str) -> None:
        tensors = dict(self.index())
        for name, lookup in self._lookups.items():
            tensors |= with_prefix(name, {key: torch.from_numpy(each) for key, each in lookup.arrays.items()})
        save_tensors(file, tensors, self._origin(weights_digest, file))

    def restore(self, file: Path, weights_digest: str) -> None:
        """Take up what `save` wrote. An index that another retriever or other weights made is passed over."""
        tensors, saved = load_tensors(file)
        index = {name: each for name, each in tensors.items() if not name.startswith("@")}
        origin = index_origin(saved, index, weights_digest)
        if origin == self._origin(weights_digest, file):
            self._index, self._stamp = index, self.retriever.index_stamp()
        for name, lookup in self._lookups.items():
            if origin["products"] == str(len(self.catalog)) and (arrays := part_of(tensors, name)):
                lookup.arrays = {key: each.numpy() for key, each in arrays.items()}

    def find(self, queries: Sequence[Query], count: int) -> list[SearchResult]:
        """For each request that wants products, the best that pass its filters."""
        results, facets = {}, self.retriever.resources.facets
        for query, scores in self._catalog_scores([each for each in queries if each.request.wants_products]):
            rows = (self.catalog.row_of(each) for turn in query.example.turns for each in turn.items)
            shown = [row for row in rows if row is not None]
            selection = Selection(scores.float().numpy(), query.request, facets)
            results[query.row] = selection.result(shown, count, self.retriever.spreads_variants)
        return [results.get(query.row, SearchResult()) for query in queries]

    def rank(self, queries: Sequence[Query], among: Sequence[Sequence[str]]) -> list[Found]:
        """Each query's candidates, all of them. One that the catalog lacks has no features."""
        products = {id_: query.example.product(id_) for query, ids in zip(queries, among, strict=True) for id_ in ids}
        if not products:
            return [[] for _ in queries]
        if (table := self.retriever.scores_among(queries, list(products.values()))) is None:
            rows = torch.tensor([-1 if (row := self.catalog.row_of(each)) is None else row for each in products])
            table = torch.stack([each[rows] for _, each in self._catalog_scores(queries)])
            table[:, rows < 0] = _NO_MATCH
        columns = {item_id: column for column, item_id in enumerate(products)}
        # Ties go by id, never by the order given, which may have the right product first.
        return [
            [(products[id_], scores[columns[id_]]) for id_ in sorted(ids, key=lambda id_: (-scores[columns[id_]], id_))]
            for ids, scores in zip(among, table.double().clamp(min=_NO_MATCH).tolist(), strict=True)
        ]

    def _catalog_scores(self, queries: Sequence[Query]) -> Iterator[tuple[Query, Tensor]]:
        for batch in batched(queries, max(1, _SCORES_AT_ONCE // len(self.catalog))) if len(self.catalog) else ():
            table, shape = self.retriever.scores(self.index(), batch), (len(batch), len(self.catalog))
            if table.shape != shape:
                raise UserError(
                    f"assistant.retriever: its scores must have the shape (queries, products), here {shape}."
                )
            yield from zip(batch, table.detach().cpu(), strict=True)

    def _origin(self, weights_digest: str, file: Path) -> dict[str, str]:
        retriever = retriever_digest(self.retriever.options, file.parent)
        return {"retriever": retriever, "weights": weights_digest, "products": str(len(self.catalog))}


def retriever_digest(options: Options, run: Path) -> str:
    """Files in the run's own folder count by their names there, so a run that is moved still knows its index."""
    within = json.dumps(os.path.join(run.resolve(), ""))[1:-1]
    return digest(json.loads(json.dumps(options.as_data()).replace(within, "")))
