"""The interfaces that make a reply: text decoders, item decoders and rerankers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

import torch
from numpy.typing import NDArray
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor

from mmdialog.core.dialog import Example
from mmdialog.core.encoded import Loss, Memory
from mmdialog.core.layers import Preparable
from mmdialog.core.options import Block, Component, Options, PartOptions
from mmdialog.core.sections import SectionOptions
from mmdialog.core.setup import Setup

Precision = Literal["auto", "fp32", "bf16", "fp16"]


class DecodeOptions(Options):
    """How replies are made."""

    beam: int = Field(default=1, ge=1, le=1000)
    """1 is greedy decoding."""
    length_bonus: float = 0.0
    """Added to a reply's log-probability for each token."""
    max_length: PositiveInt = 30
    """The longest reply, in tokens."""
    temperature: NonNegativeFloat = 0.0
    """Above 0, replies are sampled, and `beam` and `length_bonus` are not used. 1 keeps the model's probabilities."""
    top_k: PositiveInt = 50
    """Sample only among so many of the likeliest tokens."""
    top_p: float = Field(default=1.0, gt=0, le=1)
    """Sample only among the likeliest tokens that together have this probability."""
    epsilon: float = Field(default=0.0, ge=0, lt=1)
    """Sample no token that is less likely than this, unless it is the likeliest."""
    seed: int = Field(default=1, ge=0, lt=2**32)
    """For sampling. The same seed and dialog give the same reply."""
    items: PositiveInt = 5
    """How many products a catalog search returns."""
    keywords: NonNegativeFloat = 0.0
    """The weight in that search of how well a product's words match the user's last turn."""
    batch_size: PositiveInt = 128
    precision: Precision = "fp32"


class Hypothesis(NamedTuple):
    text: str
    score: float


OnText = Callable[[str], None]
"""Gets a reply's whole text so far, each time that it changes."""


class Decoder(Component, Preparable, ABC):
    """Reads the memory to make one part of a reply. Subclass `TextDecoder` or `ItemDecoder`."""

    class Options(PartOptions):
        kind = "decoder"
        inputs: tuple[str, ...] = Field(default=("context",), min_length=1)
        """What it reads: `context`, `grounding`, or grounding encoders by name."""
        weight: PositiveFloat = 1.0
        """The factor of its losses in training."""

    def __init__(self, options: Options, setup: Setup, widths: Mapping[str, int]) -> None:
        """`widths` has the width of every entry of the memory."""
        super().__init__()
        self.inputs = options.inputs
        self.input_width = sum(widths[name] for name in options.inputs)

    def joined_inputs(self, memory: Memory) -> Tensor:
        """(replies, input_width): the vectors of the declared inputs, side by side."""
        return torch.cat([memory[name].vector for name in self.inputs], dim=-1)


class TextDecoder(Decoder):
    """Writes a reply's text, in whatever tokens it likes."""

    texts: tuple[str, ...] = ()
    """The dialog's named texts that it reads by itself."""
    reads_photos = False
    """Whether it opens users' photos by itself."""
    reads_clips = False
    """Whether it opens the dialog's clip by itself."""

    @abstractmethod
    def collate(self, examples: Sequence[Example]) -> Any:
        """CPU tensors for `loss` and `log_prob`; or, when the examples have no target, for `generate`."""

    @abstractmethod
    def loss(self, memory: Memory, collated: Any) -> dict[str, Loss]: ...

    @abstractmethod
    def log_prob(self, memory: Memory, collated: Any) -> Tensor:
        """(replies,): the log-probability of each target text, summed over its tokens."""

    @abstractmethod
    def generate(self, memory: Memory, collated: Any, options: DecodeOptions, n_best: int) -> list[list[Hypothesis]]:
        """For each reply, from one to `n_best` hypotheses, best first."""

    def stream(self, memory: Memory, collated: Any, options: DecodeOptions, on_text: OnText) -> list[Hypothesis]:
        """`generate` for a batch of one reply. A slow decoder should pass its words to `on_text` as they come."""
        return self.generate(memory, collated, options, 1)[0]

    def preload(self, example: Example) -> None:
        """Open the files that it will read for this example, so that a bad one is refused at once."""

    def cuts(self, example: Example) -> Sequence[str]:
        """What it reads only in part: the user's "message", the "conversation", or named texts."""
        return ()

    def score_replies(
        self, memory: Memory, examples: Sequence[Example], candidates: Sequence[Sequence[str]]
    ) -> list[list[float]] | None:
        """A score for each of each example's candidate replies. By default they are ranked by `log_prob`."""
        return None


class ItemTargets(NamedTuple):
    """What an item decoder learns from."""

    shows_items: Tensor
    """(replies,): True where the true turn shows products."""
    ranked: Tensor
    """(rankings,): the replies that have candidates."""
    candidates: Tensor
    """(rankings, candidates, item width): utterance vectors, the right one first."""
    mask: Tensor
    """(rankings, candidates): True at real candidates, False at padding."""
    also_right: Tensor | None = None
    """(rankings, rankings * candidates): True where another ranking's candidate is one that this reply shows."""


class ItemDecoder(Decoder):
    """Chooses a reply's products. A product's score is the dot product of two embeddings."""

    class Options(Decoder.Options):
        negatives: PositiveInt = 4
        """The most negatives that one training example uses. Each epoch draws them anew from the turn's."""
        utterance: SectionOptions | None = None
        """A section of its own to encode products with. Default: the model's."""

    def __init__(self, options: Options, setup: Setup, widths: Mapping[str, int], item_width: int) -> None:
        super().__init__(options, setup, widths)

    @abstractmethod
    def loss(self, memory: Memory, targets: ItemTargets) -> dict[str, Loss]: ...

    @abstractmethod
    def embed_query(self, memory: Memory) -> Tensor:
        """(replies, width)"""

    @abstractmethod
    def embed_items(self, utterances: Tensor) -> Tensor:
        """(..., item width) to (..., width)"""

    @abstractmethod
    def gate(self, memory: Memory) -> Tensor:
        """(replies,): logits that are positive where the reply should show products."""


LogProbs = Callable[[Sequence[Example]], list[float]]
"""A trained model: the log-probability of each example's target text."""
Transform = Callable[[Example], Example]


@dataclass(frozen=True)
class NBestLists:
    """The validation split, decoded once."""

    examples: Sequence[Example]
    hypotheses: Sequence[Sequence[Hypothesis]]
    score: Callable[[Sequence[int]], float]
    """What it earns, in the reranker's `metric`, to choose each example's hypothesis at the given position."""


class Curve(NamedTuple):
    """A validation score at each value of something that a reranker tuned."""

    setting: str
    score: str
    points: Sequence[tuple[float, float]]
    chosen: float


class Utility(Protocol):
    """A reranker's `metric`, with the run's protocol, as a measure of how well one reply matches another."""

    def word_weights(self, references: Sequence[Sequence[str]]) -> Any:
        """A JSON value: what the metric learns from many examples' references, such as which words are rare."""

    def pairwise(self, word_weights: Any) -> Callable[[Sequence[str]], NDArray[Any]]:
        """A function from texts to (texts, texts): each row's score, with the column as its only reference."""


class Reranker(Component, ABC):
    """Reorders a text decoder's hypotheses."""

    class Options(Block):
        kind = "reranker"
        n_best: PositiveInt = 20
        """How many hypotheses it gets for each reply."""
        metric: str = "cider"
        """The validation score to tune for."""
        fit_on: PositiveInt | None = None
        """The most validation replies to decode for that, drawn at random. Default: all."""

    utility: Utility
    """Set before `fit` or `restore` is called."""
    uses_utility = False
    """If so, a metric that cannot serve as one is refused before training."""

    def __init__(self, options: Options) -> None:
        """Subclasses read their options here."""

    @abstractmethod
    def fit(self, train: Callable[[str, Transform], LogProbs], validation: NBestLists) -> dict[str, Any]:
        """Learn, and return JSON values that are saved with the run. Results leave out the keys that start with `_`.

        `train(name, transform)` trains the recipe's model again on transformed examples, in a subfolder.
        """

    @abstractmethod
    def restore(self, fitted: Mapping[str, Any], load: Callable[[str], LogProbs]) -> None:
        """Take up what `fit` returned. `load(name)` gives a model that it trained."""

    @abstractmethod
    def rerank(self, examples: Sequence[Example], hypotheses: Sequence[Sequence[Hypothesis]]) -> list[list[Hypothesis]]:
        """The same lists, rescored and best first. The examples have no target."""

    def curve(self, fitted: Mapping[str, Any]) -> Curve | None:
        """What the report should draw of what `fit` returned."""
        return None
