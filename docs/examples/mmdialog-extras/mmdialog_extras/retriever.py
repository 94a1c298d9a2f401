import re
import zlib
from collections.abc import Sequence
from typing import Literal

import torch
from pydantic import Field
from torch import Tensor

from mmdialog import Query, Retriever


class TrigramRetriever(Retriever):
    """The cosine of character trigrams, which forgives misspellings. Its index is dense, so it suits small shops."""

    class Options(Retriever.Options):
        type: Literal["trigrams"] = "trigrams"
        buckets: int = Field(4096, ge=1)
        """How many columns the trigrams are hashed into."""
        threshold: float = 0.15
        """The lowest cosine that is a match."""

    options: Options

    def index(self) -> dict[str, Tensor]:
        texts = [" ".join([item.title, *item.taxonomy, *item.attributes.values()]) for item in self.catalog.products()]
        return {"vectors": self._embed(texts)}

    def scores(self, index: dict[str, Tensor], queries: Sequence[Query]) -> Tensor:
        cosines = self._embed([query.request.text for query in queries]) @ index["vectors"].T
        return cosines.masked_fill(cosines < self.options.threshold, -torch.inf)

    def _embed(self, texts: Sequence[str]) -> Tensor:
        vectors = torch.zeros(len(texts), self.options.buckets)
        for vector, text in zip(vectors, texts, strict=True):
            grams = re.findall(r"(?=(.\w.))", f" {text.lower()} ")
            # Not hash(), which differs between the process that indexes and the one that searches.
            vector[[zlib.crc32(gram.encode()) % len(vector) for gram in grams]] = 1
        return torch.nn.functional.normalize(vectors, dim=1)
