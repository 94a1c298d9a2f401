"""Keyword search, which needs no model."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor

from mmdialog import Corpus, Index, Query, Retriever
from mmdialog_plugins.retrievers.bm25 import KeywordIndex, fit_term_weights

_TERM_WEIGHTS = "keyword weights"
_EXAMPLES_FITTED_ON = 100_000
_ARRAYS = ("terms", "starts", "rows", "scores")


class KeywordRetriever(Retriever):
    """BM25 over a product's title, narrowest category, attribute values, tags and details, with English stems.

    Query words are weighted by how often they matched the right product in any training dialogs.
    """

    class Options(Retriever.Options):
        type: Literal["keywords"] = "keywords"

    @classmethod
    def fit(cls, corpus: Corpus) -> dict[str, Any]:
        return {_TERM_WEIGHTS: fit_term_weights(islice(corpus.examples("train"), _EXAMPLES_FITTED_ON))}

    def index(self) -> Index:
        return {name: torch.from_numpy(each) for name, each in vars(KeywordIndex.of(self.catalog.products())).items()}

    def scores(self, index: Index, queries: Sequence[Query]) -> Tensor:
        matches = self.matches(index, queries)
        return matches.where(matches > 0, -torch.inf)

    def matches(self, index: Index, queries: Sequence[Query]) -> Tensor:
        """(queries, products): 0 where no word matches."""
        keywords = KeywordIndex(*(index[name].numpy() for name in _ARRAYS))
        weights = self.resources.assets.get(_TERM_WEIGHTS, {})
        rows = [keywords.match(query.request.text, weights, len(self.catalog)) for query in queries]
        return torch.from_numpy(np.stack(rows))
