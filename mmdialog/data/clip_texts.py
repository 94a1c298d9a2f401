"""Makes `data.clip_texts`, such as transcripts. Each is cached by its clip's content, as making it is slow."""

import os
from functools import cached_property
from pathlib import Path
from typing import cast

from mmdialog.core.errors import UserError
from mmdialog.core.extractor import Extractor
from mmdialog.core.files import read_json, write_json
from mmdialog.core.registry import Registry
from mmdialog.data.cache import build_once, cache_root, content_digest, digest, stamp


class ClipText:
    def __init__(self, name: str, options: Extractor.Options, registry: Registry) -> None:
        self.options, self._kind = options, cast(type[Extractor], registry.find("extractor", options.type))
        if self._kind.makes != "text":
            raise UserError(f"data.clip_texts.{name}: '{options.type}' makes no text. Choose another extractor.")
        settings = options.as_data()
        folders = [Path(each) for each in settings.values() if isinstance(each, str) and os.path.isabs(each)]
        files = sorted(file for folder in folders for file in folder.glob("*"))
        self._folder = cache_root() / "clip-texts" / digest([settings, stamp(files)])

    @cached_property
    def weights(self) -> Path:
        """Fetched when first asked for. An extractor that has none writes no file."""
        name = "model.safetensors"
        return build_once(self._folder / "weights", lambda to: self._kind.save_weights(self.options, to / name)) / name

    def of(self, clip: str) -> str:
        """Empty if the clip lacks what the extractor reads."""

        def build(folder: Path) -> None:
            write_json(folder / "text.json", self._extractor.extract(Path(clip)) or "")

        return str(read_json(build_once(self._folder / content_digest(clip), build) / "text.json"))

    @cached_property
    def _extractor(self) -> Extractor:
        return self._kind(self.options, self.weights, "cpu")
