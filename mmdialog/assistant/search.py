"""Finds a reply's products with a retriever: in the whole catalog, or among given candidates."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from torch import Tensor

from mmdialog.assistant.filters import FilterMasks
from mmdialog.assistant.steps import Index, Retriever
from mmdialog.assistant.trained_model import Query
from mmdialog.core.dialog import Item
from mmdialog.core.errors import UserError
from mmdialog.core.request import Filters
from mmdialog.data.cache import digest
from mmdialog.data.examples import batched
from mmdialog.nn.tensors import load_tensors, save_tensors
from mmdialog.runs.migrations import index_origin

Found = list[tuple[Item, float]]
"""Products with their scores, best first."""
_SCORES_AT_ONCE = 2**24
_NO_MATCH = -1e9
"""A candidate is always ranked, and JSON has no infinity."""


class CatalogSearch:
    def __init__(self, retriever: Retriever) -> None:
        self.retriever, self.catalog = retriever, retriever.catalog
        self._masks = FilterMasks(self.catalog)
        self._index: Index | None = None
        self._stamp: object = None

    def index(self) -> Index:
        """The retriever's index, which is made on first use and again when it has gone stale."""
        if (stamp := self.retriever.index_stamp()) != self._stamp or self._index is None:
            self._index, self._stamp = self.retriever.index(), stamp
        return self._index

    def save(self, file: Path, weights_digest: str) -> None:
        save_tensors(file, self.index(), self._origin(weights_digest))

    def restore(self, file: Path, weights_digest: str) -> None:
        """Take up what `save` wrote, unless another retriever, other weights or another catalog made it."""
        index, saved = load_tensors(file)
        if index_origin(saved, index, weights_digest) == self._origin(weights_digest):
            self._index, self._stamp = index, self.retriever.index_stamp()

    def find(self, queries: Sequence[Query], count: int) -> list[Found]:
        """For each request that wants products, the best that pass its filters and have not been shown yet."""
        found: dict[int, Found] = {}
        for query, scores in self._catalog_scores([each for each in queries if each.request.wants_products]):
            shown = (self.catalog.row_of(each) for turn in query.example.turns for each in turn.items)
            excluded = {row for row in shown if row is not None}
            rows = [row for row in _best_rows(scores, count + len(excluded)) if row not in excluded][:count]
            found[query.row] = list(zip(map(self.catalog.at, rows), scores[rows].tolist(), strict=True))
        return [found.get(query.row, []) for query in queries]

    def rank(self, queries: Sequence[Query], among: Sequence[Sequence[str]]) -> list[Found]:
        """Each query's candidates, all of them. One that the catalog lacks has no features."""
        products = {id_: query.example.product(id_) for query, ids in zip(queries, among, strict=True) for id_ in ids}
        if not products:
            return [[] for _ in queries]
        if (table := self.retriever.scores_among(queries, list(products.values()))) is None:
            rows = torch.tensor([-1 if (row := self.catalog.row_of(each)) is None else row for each in products])
            table = torch.stack([each.cpu()[rows] for _, each in self._catalog_scores(queries)])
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
            for query, scores in zip(batch, table, strict=True):
                if (filters := query.request.filters) != Filters():
                    allowed = torch.from_numpy(self._masks.allowed(filters)).to(scores.device)
                    scores = scores.where(allowed, -torch.inf)
                yield query, scores

    def _origin(self, weights_digest: str) -> dict[str, str]:
        retriever = digest(self.retriever.options.as_data())
        return {"retriever": retriever, "weights": weights_digest, "products": str(len(self.catalog))}


def _best_rows(scores: Tensor, count: int) -> list[int]:
    """Ties go by the catalog's order, so a longer list starts with the shorter one."""
    values, rows = (each.tolist() for each in scores.topk(min(count + 1, len(scores))))
    best = sorted((-value, row) for value, row in zip(values, rows, strict=True) if value > -torch.inf)
    if len(best) > count and best[-1][0] == best[-2][0]:  # `topk` chose among those that tie for the last place.
        tied = (scores == values[-1]).nonzero()[:count, 0].tolist()
        return [*(row for value, row in best if value < best[-1][0]), *tied][:count]
    return [row for _, row in best[:count]]
