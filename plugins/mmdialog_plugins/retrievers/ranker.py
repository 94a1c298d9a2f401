"""Search with a trained model's item decoder."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor

from mmdialog import Corpus, Index, Item, Query, Resources, Retriever, UserError
from mmdialog.data import batched, progress
from mmdialog.nn import inference, weights_stamp
from mmdialog_plugins.retrievers.bm25 import KeywordIndex
from mmdialog_plugins.retrievers.learned_keywords import fit_term_weights, index_stems, match_stems

_TERM_WEIGHTS = "keyword weights"
_EXAMPLES_FITTED_ON = 100_000
_NAMES_A_PRODUCT = 0.35
"""The keyword score of one rare word of a title."""
_PRODUCTS_FOR_EACH_REPLY = 4
"""Products cost less to encode than dialogs, so a batch of them can be larger."""


class RankerRetriever(Retriever):
    """The model's own ranker, plus `decode.keywords` times a product's BM25 score.

    The model's gate decides whether a reply shows products. Given candidates are ordered by the ranker alone.
    """

    class Options(Retriever.Options):
        type: Literal["ranker"] = "ranker"

    spreads_variants = False  # It was trained to put the one right row first.

    def __init__(self, options: Options, resources: Resources) -> None:
        super().__init__(options, resources)
        if not (resources.model and resources.model.module.items):
            raise UserError("assistant.retriever: 'ranker' needs model.decoders.items. Add one, or use 'keywords'.")
        self.trained, self.model, self.ranker = resources.model, resources.model.module, resources.model.module.items
        self._weights = [*self.model.item_section.parameters(), *self.ranker.parameters()]

    def fit(self, corpus: Corpus) -> dict[str, Any]:
        return {_TERM_WEIGHTS: fit_term_weights(islice(corpus.examples("train"), _EXAMPLES_FITTED_ON))}

    def index(self) -> Index:
        vectors, decode = [], self.resources.decode
        indexing = progress("Indexing products", len(self.catalog))
        # In fp32 whatever `decode.precision` is, as the index is saved.
        with self.trained.computing(), inference(self.model.device), indexing as advance:
            for products in batched(self.catalog.products(), _PRODUCTS_FOR_EACH_REPLY * decode.batch_size):
                vectors.append(self.model.embed_products(products).float())
                advance(len(products))
        return {"vectors": torch.cat(vectors)} | (self._keyword_index() if decode.keywords else {})

    def index_stamp(self) -> object:
        return weights_stamp(self._weights)

    def scores(self, index: Index, queries: Sequence[Query]) -> Tensor:
        with self.trained.computing():
            memory = self.trained.memory(queries)
            # With no text decoder, products are the only reply that there is.
            wanted = (self.ranker.gate(memory) > 0) | (self.model.text is None)
            embedded = self.ranker.embed_query(memory).float()
        vectors = index["vectors"] = index["vectors"].to(embedded.device)
        bonus = None
        if weight := self.resources.decode.keywords:
            index |= {} if "terms" in index else self._keyword_index()  # The run was indexed without keywords.
            keywords, weights = KeywordIndex.within(index), self.resources.assets.get(_TERM_WEIGHTS, {})
            rows = [match_stems(keywords, query.request.text, weights, len(self.catalog)) for query in queries]
            matches = torch.from_numpy(np.stack(rows)).to(embedded.device)
            # The model cannot know a name that entered the catalog after training.
            wanted |= matches.amax(dim=1) >= _NAMES_A_PRODUCT
            bonus = matches.mul_(weight)
        with inference(embedded.device):
            # A lone query, as in chat, needs only a matrix-vector product.
            scores = (vectors @ embedded[0])[None] if len(queries) == 1 else embedded @ vectors.T
        scores[~wanted] = -torch.inf
        return scores if bonus is None else scores.add_(bonus)

    def scores_among(self, queries: Sequence[Query], products: Sequence[Item]) -> Tensor:
        with self.trained.computing():
            embedded = self.ranker.embed_query(self.trained.memory(queries))
            return embedded.double() @ self.model.embed_products(products).double().T

    def _keyword_index(self) -> Index:
        return index_stems(self.catalog.products()).tensors()
