"""The interface by which a raw clip becomes streams, texts and still frames."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from mmdialog.core.options import Block, Component

Rows = NDArray[np.float32]
"""(time, width)"""


class Stills(NamedTuple):
    """A few of a clip's frames."""

    pixels: NDArray[np.uint8]
    """(frames, height, width, 3)"""
    times: list[float]
    """The second at which each is on screen."""
    seconds: float
    """The clip's length."""


Extracted = Rows | str | Stills


class Extractor(Component, ABC):
    """Makes one thing from a clip. Its options and weights are saved with the features, and with runs on them."""

    class Options(Block):
        kind = "extractor"
        rate: float = Field(default=2, ge=0.1, le=30)
        """Rows for each second of the clip."""

    makes: ClassVar[Literal["stream", "text", "stills"]] = "stream"
    """What `extract` returns: `Rows`, a string or `Stills`."""

    def __init__(self, options: Options, weights: Path, device: str) -> None:
        """`weights` is the file that `save_weights` wrote, if it wrote one. Nothing may be downloaded here."""
        self.options: Any = options

    @classmethod
    def save_weights(cls, options: Any, file: Path) -> None:
        """Fetch any pretrained weights, and write them to the safetensors `file`."""

    @abstractmethod
    def extract(self, clip: Path) -> Extracted | None:
        """None if the clip lacks what this reads, such as sound."""

    def extract_among(self, waiting: Mapping[str, "Extractor"], clip: Path) -> Mapping[str, Extracted | None]:
        """Its own result by name, and those of any other `waiting` extractors that can share its pass over the clip."""
        return {name: self.extract(clip) for name, each in waiting.items() if each is self}
