"""Search by looks, with a model such as SigLIP (Zhai et al. 2023) that embeds photos and words in one space."""

import os
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any, Literal

import numpy as np
import torch
from pydantic import NonNegativeFloat
from torch import Tensor
from torch.nn.functional import interpolate, normalize

from mmdialog import Index, Item, Query, Resources, UserError
from mmdialog.data import batched, file_digest, open_photo, plain_characters, read_json
from mmdialog.nn import ModelName
from mmdialog_plugins.retrievers.embedding import EmbeddingRetriever

_PHOTOS_IN_A_BATCH = {"cpu": 4, "cuda": 64}
_RECENT = 256
_MARGIN, _WEIGHT_OF_THE_MIDDLE = 0.15, 0.5


class PhotoEmbeddingRetriever(EmbeddingRetriever):
    """Compares the user's photos with each product's photo and caption, and the user's words with its photo.

    For "more like the second one", that product's photo is the user's. A catalog with no photos loads no model.
    """

    class Options(EmbeddingRetriever.Options):
        type: Literal["photo_embedding"] = "photo_embedding"
        model: ModelName = "google/siglip-base-patch16-224"
        """A SigLIP or CLIP model: a name on the Hugging Face hub, or a folder."""
        captions: NonNegativeFloat = 0.5
        """The weight of a user's photo's cosine with a product's colour and title."""
        words: NonNegativeFloat = 1.0
        """The weight of the words' cosine with a product's photo. At 0, a request without a photo costs nothing."""

    label = "Embedding photos"
    query_options = {"captions", "words"}
    products_in_a_step = 64
    is_cached = True

    def __init__(self, options: Options, resources: Resources) -> None:
        super().__init__(options, resources)
        # A dialog brings its photos and its words again with each turn.
        self._recent_photos: dict[str, Tensor] = {}
        self._words_vector = lru_cache(_RECENT)(lambda text: self._embed_texts([text])[0])

    @cached_property
    def reads_photos(self) -> bool:  # type: ignore[override]
        return self.resources.facets.has_photos

    def content(self, product: Item) -> tuple[str, ...]:
        has_photo = product.photo and os.path.isfile(product.photo)
        return (file_digest(product.photo), _caption(product)) if has_photo else ()

    def embed_products(self, products: Sequence[Item]) -> Tensor:
        """Each photo's vector, and then its caption's."""
        size = _PHOTOS_IN_A_BATCH[self.resources.device.type]
        photos = [self._embed_pixels(self._pixels([each.photo for each in batch])) for batch in batched(products, size)]
        captions = [self._embed_texts([*map(_caption, batch)]) for batch in batched(products, 3 * size)]
        return torch.cat([torch.cat(photos), torch.cat(captions)], dim=1)

    def scores(self, index: Index, queries: Sequence[Query]) -> Tensor:
        return torch.stack([self._scores(index, query) if index else self.unmatched() for query in queries])

    def _scores(self, index: Index, query: Query) -> Tensor:
        request, width = query.request, index["vectors"].shape[1] // 2
        photos = [
            *map(self._photo_vector, request.photos),
            *index["vectors"][self.rows_of(request.points_at), :width].float(),
        ]
        has_words = request.text and self.options.words
        if not (photos or has_words):
            return self.unmatched()
        looks = normalize(sum(photos, torch.zeros(width)), dim=0)
        words = self.options.words * self._words_vector(request.text) if has_words else 0
        return self.cosines(index, torch.cat([looks + words, self.options.captions * looks]))

    def _photo_vector(self, file: str) -> Tensor:
        """A shopper's photo is seldom framed as the shop's is, so its middle counts again."""
        if (digest := file_digest(file)) not in self._recent_photos:
            pixels = self._pixels([file])
            margin = round(_MARGIN * pixels.shape[-1])
            middle = interpolate(pixels[..., margin:-margin, margin:-margin], pixels.shape[-2:], mode="bicubic")
            whole, part = self._embed_pixels(torch.cat([pixels, middle]))
            self._recent_photos = dict(list(self._recent_photos.items())[-_RECENT:])
            self._recent_photos[digest] = normalize(whole + _WEIGHT_OF_THE_MIDDLE * part, dim=0)
        return self._recent_photos[digest]

    def _pixels(self, files: Sequence[str]) -> Tensor:
        """(photos, 3, size, size), as the model takes them."""
        size = self._towers.config.vision_config.image_size
        pixels = torch.from_numpy(np.stack([np.array(open_photo(file, size, stretched=True)) for file in files]))
        mean, deviation = self._statistics[0], self._statistics[1]
        return ((pixels / 255 - mean) / deviation).permute(0, 3, 1, 2)

    @torch.inference_mode()
    def _embed_pixels(self, pixels: Tensor) -> Tensor:
        outputs = self._towers.get_image_features(pixel_values=pixels.to(self._towers.device, self._towers.dtype))
        return normalize(outputs.pooler_output.float()).cpu()

    @torch.inference_mode()
    def _embed_texts(self, texts: Sequence[str]) -> Tensor:
        # SigLIP reads the last position, so it needs the padding that it was trained with.
        length = self._towers.config.text_config.max_position_embeddings
        plain = list(map(plain_characters, texts))
        ids = self._tokenizer(plain, padding="max_length", truncation=True, max_length=length)["input_ids"]
        outputs = self._towers.get_text_features(input_ids=torch.tensor(ids, device=self._towers.device))
        return normalize(outputs.pooler_output.float()).cpu()

    @cached_property
    def _towers(self) -> Any:
        if not all(hasattr(self.network, name) for name in ("get_image_features", "get_text_features")):
            raise UserError(f"assistant.retriever: '{self.options.model}' does not embed both photos and words.")
        return self.network

    @cached_property
    def _tokenizer(self) -> Any:
        return self.shared("tokenizer", lambda: self.files.load("PreTrainedTokenizerFast"))

    @cached_property
    def _statistics(self) -> Tensor:
        settings = read_json(self.files.folder / "preprocessor_config.json")
        return torch.tensor([settings["image_mean"], settings["image_std"]])


def _caption(product: Item) -> str:
    colours = [value for key, value in product.attributes.items() if key.endswith(("colour", "color"))]
    return " ".join([*(each for each in colours if ", " not in each), product.title or " ".join(product.taxonomy[-1:])])
