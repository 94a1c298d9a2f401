"""The interfaces of the layers that read a dialog: encoders, fusions and contexts."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Literal

from pydantic import PositiveInt
from torch import Tensor, nn

from mmdialog.core.encoded import Encoded
from mmdialog.core.options import Component, PartOptions
from mmdialog.core.setup import Corpus, Setup


class Preparable(nn.Module):
    """A module that may look at the data before it is trained or tested."""

    def prepare(self, corpus: Corpus) -> None:
        """Check the data, or fill a cache. Results must be the same when this was never called."""


class Encoder(Component, Preparable, ABC):
    """Turns texts, items or streams into vectors.

    A batch holds each distinct value once. `encode` runs per value, and `read` per use of a value.
    Missing values never arrive here: the section puts a learned vector in their place.
    """

    class Options(PartOptions):
        kind = "encoder"
        source: str | None = None
        """In `grounding`: `question`, or one of the dialog's texts or streams. Default: the encoder's name."""
        query: str | None = None
        """An earlier encoder (or, in `grounding`, `context`) whose output steers the attention."""

    reads: ClassVar[Literal["text", "item", "stream"]]
    """Whether `collate` gets strings, `Item`s or the names of `.npy` files."""
    takes_query: ClassVar[Literal["never", "optional", "always"]] = "never"
    width: int

    def __init__(self, options: Options, setup: Setup, query_width: int | None) -> None:
        super().__init__()

    @abstractmethod
    def collate(self, values: Sequence[Any]) -> Any:
        """One or more distinct values as a table: CPU tensors, alone or in (named) tuples."""

    @abstractmethod
    def encode(self, table: Any) -> Any:
        """Everything that needs no query, for each row of the table."""

    def read(self, rows: Any, index: Tensor, query: Tensor | None) -> Encoded:
        """One output per use: `index` (uses,) picks rows, and `query` is (uses, query width).

        The default suits an encoder whose `encode` already returns an `Encoded`.
        """
        encoded: Encoded = rows
        return encoded.select(index)

    def cut(self, value: Any) -> str | None:
        """If it reads only part of this value, a phrase that names the limit. `check` and `run` count those."""
        return None

    def labels(self, value: Any) -> Sequence[str] | None:
        """A name for each member of the set that `weights` is over, for one value. Reports show them."""
        return None


class Fusion(Component, Preparable, ABC):
    """Joins several vectors into one of `options.width`."""

    class Options(PartOptions):
        kind = "fusion"
        width: PositiveInt = 256
        """The output width. It stays when an override changes `type`."""
        inputs: tuple[str, ...] | None = None
        """The encoders to join. Default: the section's, in order, less those that a decoder reads directly."""
        query: str | None = None
        """An encoder (or, in `grounding`, `context`) whose output steers the attention."""

    takes_query: ClassVar[Literal["never", "optional", "always"]] = "never"

    def __init__(self, options: Options, setup: Setup, widths: Sequence[int], query_width: int | None) -> None:
        super().__init__()
        self.width = options.width

    @abstractmethod
    def forward(self, inputs: Sequence[Tensor], query: Tensor | None = None) -> Encoded:
        """Each input is (..., its width). Leading dimensions may need broadcasting against each other."""


class Context(Component, Preparable, ABC):
    """Sums up the utterances of a history in a vector of `options.width`."""

    class Options(PartOptions):
        kind = "context"
        width: PositiveInt = 256
        """The output width. It stays when an override changes `type`."""

    def __init__(self, options: Options, setup: Setup, utterance_width: int) -> None:
        super().__init__()
        self.width = options.width

    @abstractmethod
    def forward(self, utterances: Encoded, index: Tensor, mask: Tensor) -> Encoded:
        """`index` (histories, steps) picks rows of `utterances`, oldest first.

        `mask` is True at real steps. Padding follows them, and each history has at least one.
        """
