"""Extractors on disk: beside a stream's features, and in every run that is trained on them."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
from pydantic import BaseModel, ValidationError

from mmdialog.core.errors import UserError, describe
from mmdialog.core.extractor import Extracted, Extractor
from mmdialog.core.files import read_versioned, replacing, write_json, write_text
from mmdialog.core.registry import Registry
from mmdialog.data.records import save_array

_FORMAT = 1
"""Raise this when the same settings would give other features."""


class _Saved(BaseModel):
    format: int = _FORMAT
    settings: dict[str, Any]
    """The extractor's options, with its `type` under the key `kind`."""


class ExtractorFile:
    """An extractor's options as JSON, with any weights beside them."""

    def __init__(self, path: Path) -> None:
        self.path, self.weights = path, path.with_suffix(".safetensors")

    @classmethod
    def of_features(cls, stream_folder: Path) -> "ExtractorFile":
        return cls(stream_folder / "extractor.json")

    @classmethod
    def of_run(cls, folder: Path, stream: str) -> "ExtractorFile":
        return cls(folder / f"{quote(stream, safe='')}.json")

    def read(self, registry: Registry) -> Extractor.Options:
        settings = read_versioned(self.path, _Saved, _FORMAT).settings
        try:
            return Extractor.Options.model_validate({"type": settings.pop("kind", "")} | settings, context=registry)
        except ValidationError as error:
            raise UserError(f"{self.path}: {describe(error)}") from None

    def write(self, options: Extractor.Options) -> None:
        settings = options.as_data()
        write_json(self.path, _Saved(settings={"kind": settings.pop("type")} | settings).model_dump())

    def keep(self, options: Extractor.Options, weights: Path) -> None:
        if weights.is_file():
            shutil.copyfile(weights, self.weights)
        self.write(options)

    def load(self, registry: Registry, device: str = "cpu") -> Extractor:
        extractor: Extractor = registry.build(self.read(registry), self.weights, device)
        return extractor


def keep_extractors(streams: Mapping[str, str], folder: Path) -> None:
    """Copy into `folder` what made each stream's `.npy` file, where that is known."""
    for name, file in streams.items():
        source, target = ExtractorFile.of_features(Path(file).parent), ExtractorFile.of_run(folder, name)
        for old, new in (source.weights, target.weights), (source.path, target.path):
            if file and source.path.is_file() and old.is_file():
                shutil.copyfile(old, new)


def save_extracted(stem: Path, extracted: Extracted) -> Path:
    """A stream as `.npy`, or a text as `.txt`."""
    if isinstance(extracted, str):
        write_text(file := stem.with_name(f"{stem.name}.txt"), extracted + "\n")
    else:
        with replacing(file := stem.with_name(f"{stem.name}.npy")) as partial:
            save_array(partial, np.asarray(extracted))
    return file


def extract_streams(extractors: Mapping[str, Extractor], clip: Path) -> dict[str, Extracted]:
    """By name, each stream or text that the clip has."""
    done: dict[str, Extracted | None] = {}
    while waiting := {name: each for name, each in extractors.items() if name not in done}:
        done.update(next(iter(waiting.values())).extract_among(waiting, clip))
    return {name: rows for name in extractors if (rows := done[name]) is not None}
