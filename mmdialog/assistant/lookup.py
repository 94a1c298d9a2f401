"""The base of what is worked out once from a whole catalog, and then saved with a run's index."""

import json
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mmdialog.data.catalog import Catalog

Arrays = dict[str, NDArray[Any]]


class Lookup(ABC):
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog

    @abstractmethod
    def build(self) -> Arrays: ...

    @cached_property
    def arrays(self) -> Arrays:
        """Built on first use, unless the saved ones were put here."""
        return self.build()


def as_array(value: object) -> NDArray[np.uint8]:
    """A JSON value as bytes, since an index holds only arrays."""
    return np.frombuffer(bytearray(json.dumps(value), "ascii"), dtype=np.uint8)


def from_array(saved: NDArray[np.uint8]) -> Any:
    return json.loads(saved.tobytes())
