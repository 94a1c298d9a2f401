"""The prepared store: a data set on disk, memory-mapped, and keyed by its files and settings."""

import os
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from pathlib import Path
from typing import Any, Literal

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from mmdialog.core.dialog import Dialog, Item, Split
from mmdialog.core.errors import UserError, did_you_mean
from mmdialog.core.files import read_json, write_json
from mmdialog.core.findings import Findings
from mmdialog.core.progress import progress
from mmdialog.core.reader import Reader
from mmdialog.core.registry import Registry
from mmdialog.core.setup import Corpus, PhotoFunction
from mmdialog.data.cache import build_once, build_whole, cache_root, code_stamp, digest, require_space, stamp
from mmdialog.data.catalog import Catalog
from mmdialog.data.clip_texts import ClipText
from mmdialog.data.examples import Examples, batched
from mmdialog.data.photo_cache import CachedRows
from mmdialog.data.preparing import Manifest, StoreWriter
from mmdialog.data.records import Records

_PHOTOS_AT_ONCE = 64


class _CachedPhotos:
    """A `PhotoFunction` that looks its rows up, and computes those of photos that the store does not have."""

    def __init__(self, store: Path, settings: object, compute: PhotoFunction) -> None:
        self._store, self._settings, self._compute = store, settings, compute
        self._photos = Records(store / "photos")
        self._rows = CachedRows(settings, compute, np.load(store / "photo_keys.npy"), self._computed)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process maps the files for itself."""
        return _CachedPhotos, (self._store, self._settings, self._compute)

    def __call__(self, files: Sequence[str]) -> NDArray[Any]:
        rows = [row for file in files if (row := self._photos.row_of(file)) is not None]
        return self._rows[rows] if len(rows) == len(files) else self._compute(files)

    def _computed(self, rows: list[int]) -> Iterator[NDArray[Any]]:
        with progress("Preparing photos", len(rows)) as advance:
            for batch in batched(rows, _PHOTOS_AT_ONCE):
                yield self._compute([os.fsdecode(self._photos[row]) for row in batch])
                advance(len(batch))


class Store:
    """A prepared data set. It is the `Corpus` that components see."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest = Manifest.model_validate_json((folder / "manifest.json").read_bytes())
        self.findings = self.manifest.findings
        self.catalog = Catalog(folder)
        self.photos = Records(folder / "photos")

    def is_fresh(self) -> bool:
        """Whether every photo and stream is as it was when the store was written."""
        return stamp(map(os.fsdecode, Records(self.folder / "files"))) == self.manifest.files_stamp

    def examples(self, split: Split) -> Examples:
        if split not in self.manifest.splits:
            raise UserError(f"There is no split '{split}'. {did_you_mean(split, self.manifest.splits)}")
        reply_counts = np.load(self.folder / f"{split}.replies.npy")
        return Examples(Records(self.folder / split), reply_counts, self.catalog)

    def dialogs(self, split: Split) -> Iterator[Dialog]:
        return map(Dialog.model_validate_json, Records(self.folder / split))

    def content_hashes(self, split: Split) -> NDArray[np.uint64]:
        """One for each dialog, which its duplicates share."""
        return np.asarray(np.load(self.folder / f"{split}.hashes.npy"))

    def training_products(self) -> Iterator[Item]:
        return map(self.catalog.at, np.load(self.folder / "training_products.npy"))

    def require(self, kind: Literal["text", "stream"], name: str, place: str) -> None:
        known = {each for split in self.manifest.splits.values() for each in split.sources[kind]}
        if name not in known and any(split.dialogs for split in self.manifest.splits.values()):
            raise UserError(f"{place}: no dialog in the data has a {kind} named '{name}'. {did_you_mean(name, known)}")
        for split, summary in self.manifest.splits.items():
            if lacking := summary.dialogs - summary.sources[kind][name]:
                self.findings.note(f"{lacking:,} of {summary.dialogs:,} {split} dialogs have no '{name}' {kind}.")

    def cache_fit(self, settings: object, fit: Callable[[Corpus], Any]) -> Any:
        def build(folder: Path) -> None:
            corpus = copy(self)
            corpus.findings = Findings()
            write_json(folder / "fit.json", [fit(corpus), corpus.findings.model_dump()])

        folder = build_once(self.folder / f"fit-{digest([settings, code_stamp(fit)])}", build)
        value, findings = read_json(folder / "fit.json")
        self.findings.include(Findings.model_validate(findings))
        return value

    def cache_photos(self, settings: object, compute: PhotoFunction) -> PhotoFunction:
        return _CachedPhotos(self.folder, settings, compute) if len(self.photos) else compute


def open_store(options: Reader.Options, registry: Registry) -> Store:
    """The store for a recipe's `data`, which is prepared first unless a fresh one is cached."""
    reader: Reader = registry.build(options, Findings())
    reader.registry = registry
    clip_texts = {name: ClipText(name, each, registry) for name, each in options.clip_texts.items()}
    settings = {key: value for key, value in options.as_data().items() if key != "protocol"}
    formats = [
        registry.find(kind, name) for kind in ("catalog_format", "dialog_format") for name in registry.names(kind)
    ]
    key = digest([settings, stamp(reader.files()), *map(code_stamp, [Store, reader, *formats])])
    versions = cache_root() / "stores" / f"{options.type}-{key}"
    versions.mkdir(parents=True, exist_ok=True)
    with FileLock(versions / "lock"):
        # A stale version stays, because another process may still be training on it.
        latest = max((int(each.name) for each in versions.iterdir() if each.name.isdigit()), default=0)
        if latest and (store := Store(versions / str(latest))).is_fresh():
            return store
        # A store holds the text of its files, and little else.
        require_space(
            sum(os.path.getsize(each) for each in reader.files() if os.path.isfile(each)), "Preparing the data"
        )
        build_whole(versions / str(latest + 1), lambda folder: StoreWriter(reader, folder, clip_texts).write())
        return Store(versions / str(latest + 1))
