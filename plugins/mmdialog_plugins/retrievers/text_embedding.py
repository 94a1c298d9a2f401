"""Search by meaning, with a sentence-transformers model (Reimers and Gurevych 2019)."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import Any, Literal

import torch
from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor
from torch.nn.functional import normalize

from mmdialog import Index, Item, Query, Request
from mmdialog.data import batched
from mmdialog.nn import ModelName
from mmdialog_plugins.retrievers.embedding import EmbeddingRetriever

_TOKENS_IN_A_BATCH = {"cpu": 768, "cuda": 32_768}
_MOST_CHARACTERS_IN_A_TOKEN = 12


class TextEmbeddingRetriever(EmbeddingRetriever):
    """The cosine between the request's words and a product's title, category, values and description."""

    class Options(EmbeddingRetriever.Options):
        type: Literal["text_embedding"] = "text_embedding"
        model: ModelName = "sentence-transformers/all-MiniLM-L6-v2"
        """A name on the Hugging Face hub, or a folder. It needs safetensors weights."""
        details: NonNegativeFloat = 0.5
        """The weight of the description's vector. That of the title, category and values is 1."""
        wording: NonNegativeFloat = 1.5
        """In a follow-up, the weight of the user's own messages. That of the search words is 1."""
        feedback: NonNegativeFloat = 1.5
        """In a follow-up, the weight of a product's cosine with those last shown (Rocchio 1971)."""
        max_length: PositiveInt = 96
        """Tokens of a text that are read."""
        query_prefix: str = ""
        """What the model expects before a request, such as "query: " for E5."""
        product_prefix: str = ""
        """The same before a product, such as "passage: "."""

    label = "Embedding texts"
    query_options = {"feedback", "query_prefix", "wording"}
    products_in_a_step = 4096

    def content(self, product: Item) -> tuple[str, ...]:
        values = [each for each in product.attributes.values() if each.count(", ") < 3]  # Not a list of all sizes.
        name = ", ".join(filter(None, [product.title, *product.taxonomy[-1:], *values]))
        details = product.details if self.options.details else ""
        return (name or details, details if name else "") if name or details else ()

    def embed_products(self, products: Sequence[Item]) -> Tensor:
        contents = list(map(self.content, products))
        rows = {text: row for row, text in enumerate(dict.fromkeys(text for each in contents for text in each if text))}
        vectors = self.embed([self.options.product_prefix + text for text in rows])
        vectors = torch.cat([vectors, torch.zeros_like(vectors[:1])])
        names, details = torch.tensor([[rows.get(text, -1) for text in each] for each in contents]).T
        return normalize(vectors[names] + self.options.details * vectors[details])

    def scores(self, index: Index, queries: Sequence[Query]) -> Tensor:
        if not index:
            return torch.stack([self.unmatched() for _ in queries])
        requests = [query.request for query in queries]
        texts = list(
            dict.fromkeys(text for each in requests if each.text for text in (each.text, each.wording) if text)
        )
        # In floating point a vector depends a little on its batch, and a reply must not.
        batches = batched(texts, len(queries) * 2 if self.precision() == "int8" else 1)
        embedded = (self.embed([self.options.query_prefix + text for text in batch]) for batch in batches)
        vectors = dict(zip(texts, chain.from_iterable(embedded), strict=True))
        return torch.stack([self._scores(index, request, vectors) for request in requests])

    def _scores(self, index: Index, request: Request, vectors: dict[str, Tensor]) -> Tensor:
        if not request.text:
            return self.unmatched()
        vector, options = vectors[request.text], self.options
        if request.wording:
            vector = vector + options.wording * vectors[request.wording]
        shown = normalize(index["vectors"][self.rows_of(request.follows)].float().sum(dim=0), dim=0)
        return self.cosines(index, vector + options.feedback * shown)

    @torch.inference_mode()
    def embed(self, texts: Sequence[str]) -> Tensor:
        """(texts, width). Texts of one length form a batch, so nothing is padded."""
        longest, device = self.options.max_length * _MOST_CHARACTERS_IN_A_TOKEN, self.resources.device
        encodings = self._tokenizer.encode_batch_fast([text[:longest] for text in texts])
        rows_by_length = defaultdict(list)
        for row, encoding in enumerate(encodings):
            rows_by_length[len(encoding)].append(row)
        vectors = torch.empty(len(texts), self.network.config.hidden_size)
        for length, rows in rows_by_length.items():
            for batch in batched(rows, max(1, _TOKENS_IN_A_BATCH[device.type] // length)):
                ids = torch.tensor([encodings[row].ids for row in batch], device=device)
                states = self.network(input_ids=ids).last_hidden_state.float()
                vectors[batch] = (states[:, 0] if self._pools_first_token else states.mean(dim=1)).cpu()
        return normalize(vectors)

    def precision(self) -> str:
        chosen = super().precision()
        is_slow = self.options.precision == "auto" and chosen == "fp32"
        return "int8" if is_slow and torch.cpu._is_vnni_supported() else chosen

    @cached_property
    def _tokenizer(self) -> Any:
        tokenizer = self.files.load("PreTrainedTokenizerFast").backend_tokenizer
        tokenizer.no_padding()
        tokenizer.enable_truncation(self.options.max_length)
        return tokenizer

    @cached_property
    def _pools_first_token(self) -> bool:
        return self.files.pools_first_token()
