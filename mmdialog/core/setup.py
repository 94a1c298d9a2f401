"""What a model's components are handed while they are built and prepared."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, Protocol, Self

from numpy.typing import NDArray
from pydantic import PositiveInt

from mmdialog.core.dialog import Dialog, Example, Item, Split
from mmdialog.core.errors import UserError
from mmdialog.core.findings import Findings
from mmdialog.core.options import Options, PartOptions, RecipePath
from mmdialog.core.registry import Registry

if TYPE_CHECKING:
    from torch import nn

PhotoFunction = Callable[[Sequence[str]], NDArray[Any]]
"""Maps photo files to an array with one row for each."""


class WordOptions(Options):
    """The vocabulary and embedding that word-level components share. Others ignore it."""

    embedding: PositiveInt = 300
    vectors: RecipePath | None = None
    """A GloVe text file, as wide as `embedding`, to start the embedding from."""
    min_count: PositiveInt = 4
    """Words seen less often in training are unknown."""
    max_length: PositiveInt = 30
    """Words read from one text."""
    split: Literal["words", "whitespace"] = "words"
    """`words` parts punctuation from words; `whitespace` suits text that is already tokenised."""


class Corpus(Protocol):
    """Prepared data, as components see it."""

    findings: Findings

    def dialogs(self, split: Split) -> Iterator[Dialog]: ...

    def examples(self, split: Split) -> Iterable[Example]: ...

    def training_products(self) -> Iterator[Item]:
        """Each product that a training dialog names, once."""

    def require(self, kind: Literal["text", "stream"], name: str, place: str) -> None:
        """Refuse a text or stream that no dialog has, and note the dialogs that lack it."""

    def cache_fit(self, settings: object, fit: Callable[["Corpus"], Any]) -> Any:
        """The JSON value of `fit(self)`, kept on disk under JSON-like `settings` and the source of `fit`."""

    def cache_photos(self, settings: object, compute: PhotoFunction) -> PhotoFunction:
        """`compute`, with its rows for this corpus's photos cached under their content and JSON-like `settings`."""


@dataclass(frozen=True)
class Part:
    """A component that was built for a model."""

    options: PartOptions
    modules: dict[str, "nn.Module"]
    """The component under "", and any that the skeleton keeps for it, such as its output's statistics."""
    assets: set[str]
    """The names of those that its weights depend on."""


@dataclass(frozen=True)
class Setup:
    """A component's access to the registry, to assets and to modules that it shares with others."""

    registry: Registry
    words: WordOptions = field(default_factory=WordOptions)
    corpus: Corpus | None = None
    """None when a saved run is loaded."""
    assets: dict[str, Any] = field(default_factory=dict)
    modules: dict[str, Any] = field(default_factory=dict)
    place: str = "model"
    """The component's key in the recipe, which makes a good name for an asset of its own."""
    parts: dict[str, Part] = field(default_factory=dict)
    """What has been built, by place. A part comes before the one that holds it."""
    restored: Container[str] = ()
    """The places whose weights will come from `train.init_from`."""
    _assets_used: set[str] = field(default_factory=set)

    @property
    def pretrained(self) -> bool:
        """Whether to fetch pretrained weights. A saved run brings its own."""
        return self.corpus is not None and self.place not in self.restored

    def at(self, key: str) -> Self:
        return replace(self, place=f"{self.place}.{key}")

    def asset[Value](self, name: str, fit: Callable[[Corpus], Value], settings: object = None) -> Value:
        """A JSON value that is fitted once from the training data, and saved with the run.

        Given JSON-like `settings` that hold all else that it depends on, it is also cached for other runs.
        """
        self._assets_used.add(name)
        return self.fitted(name, fit, settings)

    def fitted[Value](self, name: str, fit: Callable[[Corpus], Value], settings: object = None) -> Value:
        """An asset that no weight depends on, so that a run which starts from another fits it anew."""
        if name not in self.assets:
            if self.corpus is None:
                raise UserError(f"The run has no asset '{name}'. Its folder is incomplete: train it again.")
            self.assets[name] = fit(self.corpus) if settings is None else self.corpus.cache_fit([name, settings], fit)
        value: Value = self.assets[name]
        return value

    def shared[Value](self, name: str, make: Callable[[], Value]) -> Value:
        """The one object of this name in the model, made on first request."""
        if name not in self.modules:
            self.modules[name] = make()
        module: Value = self.modules[name]
        return module

    def build(self, key: str, options: PartOptions, *widths: Any) -> Any:
        """Construct the model component that stands at `key` below this place."""
        below = replace(self.at(key), _assets_used=set())
        component = self.registry.build(options, below, *widths)
        self.parts[below.place] = Part(options, {"": component}, below._assets_used)
        return component
