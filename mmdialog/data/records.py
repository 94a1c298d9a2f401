"""Memory-mapped lists of byte strings, with optional look-up by key."""

import hashlib
import mmap
from array import array
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from numpy.typing import ArrayLike

from mmdialog.core.files import file_digest


def key_hash(key: str) -> int:
    return int.from_bytes(hashlib.blake2b(key.encode(errors="surrogatepass"), digest_size=8).digest())


def save_array(file: Path, values: ArrayLike) -> None:
    """`np.save`, through Python's own file. On a full disk, NumPy's writing loses the error or its cause."""
    with file.open("wb") as opened:
        np.save(SimpleNamespace(write=opened.write), values)


def write_records(stem: Path, records: Iterable[tuple[str, bytes]]) -> None:
    """Store (key, record) pairs, one at a time, in files that start with `stem`."""
    offsets, hashes = array("Q", [0]), array("Q")
    with stem.with_suffix(".bin").open("wb") as blob:
        for key, record in records:
            offsets.append(offsets[-1] + blob.write(record))
            hashes.append(key_hash(key))
        blob.write(b"\n")  # An empty file cannot be mapped.
    order = np.argsort(hashes, kind="stable").astype(np.uint64)
    save_array(stem.with_suffix(".offsets.npy"), offsets)
    save_array(stem.with_suffix(".keys.npy"), np.stack([np.asarray(hashes)[order], order]))


def records_digest(stem: Path) -> str:
    return " ".join(file_digest(stem.with_suffix(each), "sha256") for each in (".bin", ".offsets.npy", ".keys.npy"))


class Records:
    """What `write_records` stored. Only the pages that are read take up memory."""

    def __init__(self, stem: Path) -> None:
        self.stem = stem.absolute()
        with stem.with_suffix(".bin").open("rb") as blob:
            self._blob = mmap.mmap(blob.fileno(), 0, access=mmap.ACCESS_READ)
        self._offsets = np.asarray(np.load(stem.with_suffix(".offsets.npy"), mmap_mode="r"))
        self._hashes, self._rows = np.asarray(np.load(stem.with_suffix(".keys.npy"), mmap_mode="r"))
        if len(self._offsets) != len(self._rows) + 1 or self._offsets[-1] + 1 != len(self._blob):
            raise ValueError(f"the three files of {stem.name} do not belong together")

    def __reduce__(self) -> tuple[type["Records"], tuple[Path]]:
        """Another process, such as a DataLoader's worker, maps the files for itself."""
        return Records, (self.stem,)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, row: int) -> bytes:
        return self._blob[self._offsets[row] : self._offsets[row + 1]]

    def __iter__(self) -> Iterator[bytes]:
        return map(self.__getitem__, range(len(self)))

    def row_of(self, key: str) -> int | None:
        hashed = np.uint64(key_hash(key))
        position = self._hashes.searchsorted(hashed)
        return int(self._rows[position]) if position < len(self) and self._hashes[position] == hashed else None
