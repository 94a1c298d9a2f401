"""A tiny generated corpus, whose values differ in length so that batches of them hold padding."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from mmdialog.core.dialog import Dialog, Example, Item, Split, Turn, examples_of
from mmdialog.core.findings import Findings
from mmdialog.core.setup import Corpus, PhotoFunction

ROWS = 4
STREAM = "video"
TEXTS = ("a red coat with long sleeves and a wide warm collar please", "hello", "a blue boot", "is the red boot warm ?")


class Samples:
    """It is also a `Corpus`."""

    def __init__(self, folder: Path) -> None:
        random = np.random.default_rng(0)
        self.folder, self.findings = folder, Findings()
        photos = [str(folder / f"{row}.png") for row in range(ROWS)]
        self.streams = [str(folder / f"{row}.npy") for row in range(ROWS)]
        for photo, stream, frames in zip(photos, self.streams, (7, 1, 40, 3), strict=True):
            Image.fromarray(random.integers(256, size=(24, 32, 3), dtype=np.uint8)).save(photo)
            np.save(stream, random.normal(size=(frames, 6)).astype(np.float32))
        self.items = [
            Item("1", "Red coat", ("tops", "coat"), {"colour": "red", "fit": "slim"}, photos[0]),
            Item("2", "Blue boot", ("shoes", "boot"), {"colour": "blue"}),
            Item("3", "Gift card", ("gifts",), {}, photos[2]),
            Item(photo=photos[3]),
        ]
        self._catalog = {item.id: item for item in self.items if item.id}

    def dialogs(self, split: Split) -> Iterator[Dialog]:
        for row, (text, stream) in enumerate(zip(TEXTS, self.streams, strict=True)):
            shown, then = (list(self._catalog)[each % len(self._catalog)] for each in (row, row + 1))
            turns = (
                Turn(speaker="user", text=text),
                Turn(speaker="system", text=TEXTS[row - 1], items=(shown,)),
                Turn(speaker="user", text=TEXTS[row - 2]),
                Turn(speaker="system", text=text, items=(then,)),
            )
            yield Dialog(id=str(row), turns=turns, texts={"caption": text}, streams={STREAM: stream})

    def examples(self, split: Split) -> Iterable[Example]:
        """The last reply of each dialog."""
        return [list(examples_of(dialog, self._catalog))[-1] for dialog in self.dialogs(split)]

    def training_products(self) -> Iterator[Item]:
        return iter(self._catalog.values())

    def require(self, kind: str, name: str, place: str) -> None:
        """The samples stand in for whatever text or stream is asked for."""

    def cache_fit(self, settings: object, fit: Callable[[Corpus], Any]) -> Any:
        return fit(self)

    def cache_photos(self, settings: object, compute: PhotoFunction) -> PhotoFunction:
        return compute
