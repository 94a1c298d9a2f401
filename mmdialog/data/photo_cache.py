"""What models compute from photos, kept on disk by content. It is the part of the cache that has a size limit."""

import hashlib
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray
from pydantic import NonNegativeFloat, TypeAdapter, ValidationError

from mmdialog.core.errors import UserError
from mmdialog.core.pixels import decode_photo
from mmdialog.data.cache import (
    build_once,
    cache_root,
    code_stamp,
    digest,
    entries_of,
    remove_entry,
    require_space,
    size_of,
)
from mmdialog.data.photos import open_photo
from mmdialog.data.records import save_array

PART = "encoded"
_LIMIT, _DEFAULT_LIMIT = "MMDIALOG_CACHE_GB", 10
Keys = NDArray[np.uint64]
Compute = Callable[[list[int]], Iterable[NDArray[Any]]]
"""Gets places in the keys, and yields their rows in that order, a batch at a time."""


@dataclass(eq=False)
class CacheEntry:
    """A folder of the photo cache. This process does not remove it while the object lives."""

    name: str

    def __post_init__(self) -> None:
        self.folder = cache_root() / PART / self.name
        _IN_USE.add(self)
        with suppress(OSError):  # It may be new, or another account's.
            os.utime(self.folder)


_IN_USE: WeakSet[CacheEntry] = WeakSet()


class CachedRows:
    """An array with a row for each key. Only the rows that no earlier call has cached are computed.

    `settings` is JSON-like, and holds all else that a row depends on. `code` is what computes it.
    """

    def __init__(self, settings: object, code: object, keys: Keys, compute: Compute) -> None:
        self._prefix = digest([settings, *map(code_stamp, (code, open_photo, decode_photo))])
        self._keys = keys
        self._tables: list[tuple[CacheEntry, NDArray[Any]]] = []
        self._table_of, self._row_of = np.full(len(keys), -1), np.zeros(len(keys), np.int64)
        for folder in sorted((cache_root() / PART).glob(f"{self._prefix}-{'?' * len(self._prefix)}")):
            if self._table_of.min(initial=0) >= 0:
                break
            with suppress(FileNotFoundError):  # Another process has just removed it.
                self._take_from(folder)
        if len(missing := np.flatnonzero(self._table_of < 0)):
            places = missing[np.sort(np.unique(keys[missing], return_index=True)[1])]
            name = f"{self._prefix}-{digest(hashlib.sha256(keys[places]).hexdigest())}"
            self._take_from(
                build_once(cache_root() / PART / name, partial(_fill, keys[places], compute(places.tolist())))
            )

    def __getitem__(self, places: Sequence[int]) -> NDArray[Any]:
        tables, rows, first = self._table_of[places], self._row_of[places], self._tables[0][1]
        if len(self._tables) == 1:
            return np.asarray(first[rows])
        gathered = np.empty((len(rows), *first.shape[1:]), first.dtype)
        for number in set(tables.tolist()):
            gathered[tables == number] = self._tables[number][1][rows[tables == number]]
        return gathered

    def _take_from(self, folder: Path) -> None:
        missing = np.flatnonzero(self._table_of < 0)
        order = (own := np.load(folder / "keys.npy")).argsort()
        rows = order[own.searchsorted(self._keys[missing], sorter=order) % len(own)]
        if (found := own[rows] == self._keys[missing]).any():
            self._tables.append((CacheEntry(folder.name), np.load(folder / "rows.npy", mmap_mode="r")))
            self._table_of[missing[found]], self._row_of[missing[found]] = len(self._tables) - 1, rows[found]


def _fill(keys: Keys, batches: Iterable[NDArray[Any]], folder: Path) -> None:
    first = next(batches := iter(batches))
    make_room(size := len(keys) * first[0].nbytes)
    require_space(size, f"The cache of {len(keys):,} photos")
    save_array(folder / "keys.npy", keys)
    with (folder / "rows.npy").open("wb") as table:
        header = {"descr": first.dtype.str, "fortran_order": False, "shape": (len(keys), *first.shape[1:])}
        np.lib.format.write_array_header_1_0(table, header)
        for batch in chain([first], batches):
            table.write(batch.tobytes())


def size_limit() -> float:
    """In bytes."""
    try:
        return 1e9 * TypeAdapter(NonNegativeFloat).validate_python(os.environ.get(_LIMIT) or _DEFAULT_LIMIT)
    except ValidationError:
        raise UserError(f"The environment variable {_LIMIT} must be a number of gigabytes, such as 20.") from None


def make_room(size: int = 0) -> None:
    """Remove the entries that were used longest ago, until `size` more bytes fit within the limit."""
    entries = []
    for folder in entries_of(PART):
        with suppress(FileNotFoundError):
            entries.append((folder.stat().st_mtime, size_of(folder), folder))
    excess = size + sum(own for _, own, _ in entries) - size_limit()
    in_use = {each.folder for each in _IN_USE}
    for _, own, folder in sorted(entries):
        if excess > 0 and folder not in in_use and remove_entry(folder):
            excess -= own
