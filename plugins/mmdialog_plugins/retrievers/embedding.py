"""The base of the retrievers that compare a pretrained model's vectors. Each product is embedded only once."""

import logging
from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal
from weakref import WeakValueDictionary

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from mmdialog import Corpus, Index, Item, Retriever, UserError, pick_precision
from mmdialog.data import CachedRows, batched, key_hash, progress, stamp
from mmdialog.nn import DTYPES, ModelName, PretrainedFiles, hub_revision, load_tensors, save_tensors
from mmdialog_plugins.retrievers.int8 import to_int8

logger = logging.getLogger("mmdialog")
_NOTHING = 0
"""The key of a product that has nothing to embed."""
_IN_USE: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()


class EmbeddingRetriever(Retriever):
    class Options(Retriever.Options):
        model: ModelName
        """A name on the Hugging Face hub, or a folder. It needs safetensors weights."""
        revision: str | None = None
        """Default: the latest when the run is made, which the run then keeps."""
        precision: Literal["auto", "fp32", "bf16", "fp16", "int8"] = "auto"
        """`auto` is the fastest that the hardware does natively."""

    label: ClassVar[str]
    query_options: ClassVar[set[str]]
    """Those that do not change a product's vector."""
    products_in_a_step: ClassVar[int]
    """A kill loses at most so many."""
    is_cached: ClassVar[bool] = False
    """Whether its vectors cost so much that other runs should find them in the photo cache."""

    @abstractmethod
    def content(self, product: Item) -> Hashable:
        """All that the product's vector depends on, or something false if it gets none."""

    @abstractmethod
    def embed_products(self, products: Sequence[Item]) -> Tensor:
        """(products, width)"""

    def fit(self, corpus: Corpus) -> dict[str, Any]:
        return {self._revision_asset: self.options.revision or hub_revision(self.options.model)}

    def index(self) -> Index:
        return self.update({}, None)

    def update(self, earlier: Index, scratch: Path | None) -> Index:
        attempts = [load_tensors(file)[0] for file in scratch.glob("*.safetensors")] if scratch else []
        known = [each for each in [earlier, *attempts] if "keys" in each]
        origin = repr((self.options.model_dump(exclude=self.query_options), self._revision))
        contents = map(self.content, self.catalog.products())
        keys = np.fromiter((key_hash(f"{origin}{each!r}") >> 1 if each else _NOTHING for each in contents), np.int64)
        distinct, rows = np.unique(keys, return_index=True)
        done = np.concatenate([[_NOTHING], *(each["keys"].numpy() for each in known)])
        missing = np.sort(rows[~np.isin(distinct, done)])
        if self.is_cached and scratch and len(missing):
            return _gathered(keys, [*known, self._through_the_cache(missing, keys, scratch)])
        return _gathered(keys, [*known, *self._embedded(missing.tolist(), keys, scratch)])

    def _through_the_cache(self, rows: NDArray[np.int64], keys: NDArray[np.int64], scratch: Path) -> Index:
        def compute(places: list[int]) -> Iterator[NDArray[Any]]:
            return (part["vectors"].numpy() for part in self._embedded(rows[places].tolist(), keys, scratch))

        settings = self._model_stamp(), self.precision(), self.resources.device.type
        cached = CachedRows(settings, type(self), keys[rows].astype(np.uint64), compute)
        return {"keys": torch.from_numpy(keys[rows]), "vectors": torch.from_numpy(cached[range(len(rows))])}

    def _embedded(self, rows: list[int], keys: NDArray[np.int64], scratch: Path | None) -> Iterator[Index]:
        if rows:
            logger.info("%s: %s of %s products need it.", self.label, f"{len(rows):,}", f"{len(keys):,}")
        with progress(self.label, len(rows)) as advance:
            for step in batched(rows, self.products_in_a_step):
                vectors = self.embed_products(list(map(self.catalog.at, step)))
                part = {"keys": torch.from_numpy(keys[step]), "vectors": vectors.half().cpu()}
                if scratch:
                    scratch.mkdir(parents=True, exist_ok=True)
                    save_tensors(scratch / f"{keys[step[0]]}.safetensors", part)
                yield part
                advance(len(step))

    def cosines(self, index: Index, vector: Tensor) -> Tensor:
        """(products,), with -inf for a product that has no vector."""
        return (index["vectors"] @ vector.half().cpu()).float().masked_fill_(index["keys"] == _NOTHING, -torch.inf)

    def rows_of(self, ids: Sequence[str]) -> list[int]:
        return [row for each in ids if (row := self.catalog.row_of(each)) is not None]

    def unmatched(self) -> Tensor:
        return torch.full((len(self.catalog),), -torch.inf)

    @cached_property
    def files(self) -> PretrainedFiles:
        return PretrainedFiles(self.options.model, self._revision, "assistant.retriever")

    @cached_property
    def network(self) -> Any:
        device, precision = self.resources.device, self.precision()
        if precision == "int8" and device.type != "cpu":
            raise UserError("assistant.retriever: the precision int8 is for a CPU. Use auto.")

        def loaded() -> Any:
            dtype = DTYPES.get(precision, torch.float32)
            network = self.files.network(dtype=dtype)
            if precision == "int8":
                to_int8(network)
            return network.to(device).eval()

        return self.shared(("network", precision, device), loaded)

    def shared(self, key: Hashable, make: Callable[[], Any]) -> Any:
        """What a living retriever has made from the same files, so that a server's catalog swap loads nothing."""
        key = key, self._model_stamp()
        if (made := _IN_USE.get(key)) is None:
            made = _IN_USE[key] = make()
        return made

    def _model_stamp(self) -> str:
        return stamp(sorted(self.files.folder.glob("*")))

    def precision(self) -> str:
        asked = self.options.precision
        return "int8" if asked == "int8" else pick_precision(asked, self.resources.device)

    @property
    def _revision_asset(self) -> str:
        return f"revision of {self.options.model}"

    @property
    def _revision(self) -> str | None:
        revision: str | None = self.options.revision or self.resources.assets.get(self._revision_asset)
        return revision


def _gathered(keys: NDArray[np.int64], parts: list[Index]) -> Index:
    """A vector for each key, from whichever part has it."""
    vectors = torch.zeros(len(keys), 0, dtype=torch.float16)
    order = keys.argsort()
    in_order = keys[order]
    for part in parts:
        own, sources = np.unique(part["keys"].numpy(), return_index=True)
        starts, ends = in_order.searchsorted(own), in_order.searchsorted(own, side="right")
        if (sizes := np.where(own == _NOTHING, 0, ends - starts)).any():
            rows = order[np.repeat(starts - sizes.cumsum() + sizes, sizes) + np.arange(sizes.sum())]
            vectors = vectors if vectors.numel() else vectors.new_zeros(len(keys), part["vectors"].shape[1])
            vectors[torch.from_numpy(rows)] = part["vectors"][torch.from_numpy(np.repeat(sources, sizes))]
    return {"keys": torch.from_numpy(keys), "vectors": vectors} if vectors.numel() else {}
