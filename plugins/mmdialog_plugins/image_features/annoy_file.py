"""MMD's ready-made photo features: an Annoy index, and a pickled map from URL to row."""

import pickle
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from mmdialog import UserError

_NODE_HEADER = 4
"""A Euclidean node starts with four 32-bit fields: its count of descendants, an offset and two children."""


class _PlainData(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it asks for {module}.{name}, and only plain data is loaded")


class AnnoyFeatures:
    """An index's first nodes are its items, in order, so the vectors can be mapped without the library."""

    def __init__(self, folder: Path, width: int) -> None:
        self.rows = _read_rows(folder / "ImageUrlToIndex.pkl")
        file, node_width = folder / "annoy.ann", _NODE_HEADER + width
        count, rest = divmod(file.stat().st_size, 4 * node_width)
        if rest or count <= max(self.rows.values()):
            raise UserError(f"{file}: this is not a whole Euclidean index of {width}-wide vectors for that URL map.")
        self._nodes = np.memmap(file, dtype="<f4", mode="r", shape=(count, node_width))

    def vectors(self, urls: Sequence[str]) -> NDArray[np.float32]:
        return np.asarray(self._nodes[[self.rows[url] for url in urls], _NODE_HEADER:])


def _read_rows(file: Path) -> dict[str, int]:
    with file.open("rb") as opened:
        try:
            rows = _PlainData(opened, encoding="utf-8", errors="replace").load()
        except Exception as error:  # A damaged pickle can raise anything.
            raise UserError(f"{file} cannot be read: {error}.") from None
    if not isinstance(rows, dict) or not rows or not all(isinstance(row, int) and row >= 0 for row in rows.values()):
        raise UserError(f"{file}: this should map each image URL to its row in annoy.ann.")
    return rows
