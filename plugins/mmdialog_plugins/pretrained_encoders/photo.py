"""Photos through a pretrained vision model."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field, field_validator
from torch import Tensor

from mmdialog import Corpus, Encoded, Encoder, Item, Setup, UserError
from mmdialog.data import file_digest, photo_pixels
from mmdialog.nn import ModelName, PretrainedFiles, evaluating, inference, weights_digest
from mmdialog_plugins.pretrained_encoders.tower import PretrainedOptions, Tower

RowsOf = Callable[[Sequence[str]], NDArray[Any]]
_IMAGENET = {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}


class Photos(NamedTuple):
    rows: Tensor | None
    """(photos, size, size, 3) pixels, or (photos, width) if a frozen model has already run."""
    with_photo: Tensor
    """(photos,): the items that they belong to."""
    items: int


class PhotoTower(Tower):
    within = "vision_model"

    def describe(self, files: PretrainedFiles, whole: Any, has_pooler: bool) -> dict[str, Any]:
        network = self._part_of(whole)
        if network.main_input_name != "pixel_values":
            raise files.refusal("does not read photos")
        if timm := getattr(whole.config, "pretrained_cfg", None):
            return {"keeps_pooler": True, "mean": timm["mean"], "std": timm["std"], "size": timm["input_size"][-1]}
        stated = _IMAGENET | files.settings("preprocessor_config.json")
        # DINOv2's configuration has the size that it was pretrained at, and its preprocessor the usual one.
        crop = stated.get("crop_size") if stated.get("do_center_crop", True) else None
        size = (crop["height"] if isinstance(crop, dict) else crop) or getattr(network.config, "image_size", 224)
        return {"keeps_pooler": has_pooler, "mean": stated["image_mean"], "std": stated["image_std"], "size": size}

    def forward(self, pixels: Tensor) -> Tensor:
        mean, deviation = (torch.tensor(self.description[key], device=pixels.device) for key in ("mean", "std"))
        outputs = self.network(pixel_values=((pixels / 255 - mean) / deviation).permute(0, 3, 1, 2))
        pooled: Tensor | None = outputs.get("pooler_output")
        return outputs.last_hidden_state[:, 0] if pooled is None else pooled.flatten(1)


class PretrainedPhoto(Encoder):
    """An item as a pretrained model's pooled features of its photo. One with no photo is a vector of zeros."""

    class Options(PretrainedOptions):
        type: Literal["pretrained_photo"] = "pretrained_photo"
        model: ModelName = "facebook/dinov2-small"
        """A model of transformers or timm: its name on the Hugging Face hub or in timm, or a folder."""
        size: int | None = Field(default=None, ge=8, le=1024)
        """Photos are scaled to fit a square of this many pixels. Default: the model's own size."""

        @field_validator("model")
        @classmethod
        def _spelt_one_way(cls, name: str) -> str:
            """So that `train.init_from` and resuming see one model in both of its names."""
            return _on_the_hub(name)

    reads = "item"

    def __init__(self, options: Options, setup: Setup, query_width: int | None) -> None:
        super().__init__(options, setup, query_width)
        self.tower, self.is_always_frozen = PhotoTower.of(options, options.model, setup), options.frozen
        self.size = options.size or self.tower.description["size"]
        try:
            self.width = self._features(np.zeros((1, self.size, self.size, 3), np.uint8)).shape[1]
        except (AssertionError, RuntimeError, ValueError):
            raise UserError(
                f"{setup.place}.size: '{options.model}' cannot read photos of {self.size} pixels."
            ) from None
        self._pixels_of: RowsOf = self._pixels
        self._features_of: RowsOf = self._remembered_features

    def prepare(self, corpus: Corpus) -> None:
        if self.is_always_frozen:
            settings = [self.size, self.tower.description, weights_digest(self.tower)]
            self._features_of = corpus.cache_photos(settings, self._computed_features)
        else:
            self._pixels_of = corpus.cache_photos([self.size], self._pixels)

    def collate(self, values: Sequence[Item]) -> Photos:
        with_photo = [row for row, item in enumerate(values) if item.photo]
        rows_of = self._features_of if self.tower.is_frozen() else self._pixels_of
        rows = torch.from_numpy(rows_of([values[row].photo for row in with_photo])) if with_photo else None
        return Photos(rows, torch.tensor(with_photo), len(values))

    def encode(self, table: Photos) -> Encoded:
        vectors = torch.zeros(table.items, self.width, device=table.with_photo.device)
        if table.rows is None:
            return Encoded(vectors)
        seen = self.tower(table.rows) if table.rows.dtype == torch.uint8 else table.rows
        return Encoded(vectors.to(seen.dtype).index_copy(0, table.with_photo, seen))

    def _pixels(self, files: Sequence[str]) -> NDArray[Any]:
        return photo_pixels(files, self.size)

    def _features(self, pixels: NDArray[np.uint8]) -> NDArray[Any]:
        with evaluating(self.tower.modules()), inference(device := next(self.tower.parameters()).device):
            features: NDArray[Any] = self.tower(torch.from_numpy(pixels).to(device)).cpu().numpy()
        return features

    def _computed_features(self, files: Sequence[str]) -> NDArray[Any]:
        return self._features(self._pixels_of(files))

    def _remembered_features(self, files: Sequence[str]) -> NDArray[Any]:
        keys = {file: (file_digest(file), self.size) for file in files}
        known = {file: each for file, key in keys.items() if (each := self.tower.recall(key)) is not None}
        if new := [file for file in keys if file not in known]:
            for file, features in zip(new, torch.from_numpy(self._computed_features(new)), strict=True):
                known[file] = self.tower.remember(keys[file], features)
        return torch.stack([known[file] for file in files]).numpy()


def _on_the_hub(name: str) -> str:
    """A name of timm's, such as `resnet50`, stands for its repository, which transformers can load."""
    if "/" in name or Path(name).is_dir():
        return name
    import timm

    config = timm.get_pretrained_cfg(name) if name in timm.list_pretrained() or timm.is_model(name) else None
    return (config and config.hf_hub_id) or name
