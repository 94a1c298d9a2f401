"""Finds a reply's products in the whole catalog."""

from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path

import torch
from torch import Tensor

from mmdialog.core.decoders import DecodeOptions
from mmdialog.core.dialog import Item
from mmdialog.core.progress import progress
from mmdialog.data.catalog import Catalog
from mmdialog.data.examples import batched
from mmdialog.data.keywords import KeywordIndex
from mmdialog.model.devices import memory_advice
from mmdialog.model.skeleton import DialogModel
from mmdialog.nn.precision import evaluating, inference
from mmdialog.nn.tensors import load_tensors, save_tensors

TERM_WEIGHTS = "keyword weights"
"""The run's asset that says how far each word of a request counts."""
_NAMES_A_PRODUCT = 0.35
"""The keyword score of one rare word of a title."""
_PRODUCTS_FOR_EACH_REPLY = 4
"""Products cost less to encode than dialogs, so a batch of them can be larger."""


class ProductSearch:
    """A product's score is its vector's product with the model's query, plus `decode.keywords` times its BM25."""

    def __init__(self, model: DialogModel, catalog: Catalog, options: DecodeOptions) -> None:
        self.model, self.catalog, self.options = model, catalog, options
        self._saved: dict[str, Tensor] = {}
        self._made_by = model.product_weights_stamp()

    def follow_weights(self) -> None:
        """Forget the vectors if the model has been trained or moved since they were made."""
        if (stamp := self.model.product_weights_stamp()) != self._made_by:
            self._made_by = stamp
            self._saved.pop("vectors", None)
            vars(self).pop("vectors", None)

    def restore(self, file: Path, weights_digest: str) -> None:
        """Take up what `save` wrote, unless other weights made it."""
        tensors, made_by = load_tensors(file)
        if made_by.get("weights", weights_digest) == weights_digest and len(tensors["vectors"]) == len(self.catalog):
            self._saved = tensors

    def save(self, file: Path, weights_digest: str) -> None:
        arrays = vars(self.keywords) if self.options.keywords else {}
        tensors = {"vectors": self.vectors} | {name: torch.from_numpy(array) for name, array in arrays.items()}
        save_tensors(file, tensors, {"weights": weights_digest})

    @cached_property
    def vectors(self) -> Tensor:
        """(products, width), in the catalog's order."""
        if "vectors" in self._saved:
            return self._saved["vectors"].to(self.model.device)
        vectors = []
        advice = memory_advice("Lower decode.batch_size.")
        indexing = progress("Indexing products", len(self.catalog))
        with advice, evaluating(self.model), inference(self.model.device), indexing as advance:
            for products in batched(self.catalog.products(), _PRODUCTS_FOR_EACH_REPLY * self.options.batch_size):
                vectors.append(self.model.embed_products(products).float())
                advance(len(products))
        return torch.cat(vectors)

    @cached_property
    def keywords(self) -> KeywordIndex:
        arrays = {name: tensor.numpy() for name, tensor in self._saved.items() if name != "vectors"}
        return KeywordIndex(**arrays) if arrays else KeywordIndex.of(self.catalog.products())

    def find(self, query: Tensor, request: str, wanted: bool, shown: Collection[str]) -> Iterator[tuple[Item, float]]:
        """At least `decode.items` of the best products not yet `shown`, if they are `wanted` or one is named."""
        bonus: Tensor | float = 0.0
        if self.options.keywords:
            matches = self.keywords.match(request, self.model.assets.get(TERM_WEIGHTS, {}), len(self.catalog))
            # The model cannot know a name that entered the catalog after training.
            wanted |= bool(matches.max() >= _NAMES_A_PRODUCT)
            bonus = self.options.keywords * torch.from_numpy(matches).to(query.device)
        if wanted:
            with inference(query.device):
                best = (self.vectors @ query + bonus).topk(min(self.options.items + len(shown), len(self.catalog)))
            for row, score in zip(best.indices.tolist(), best.values.tolist(), strict=True):
                if (product := self.catalog.at(row)).id not in shown:
                    yield product, score
