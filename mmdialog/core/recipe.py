"""The recipe: everything that decides what a run does."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from mmdialog.core.decoders import DecodeOptions, Decoder, ItemDecoder, Precision, Reranker
from mmdialog.core.dialog import MAX_NEGATIVES
from mmdialog.core.layers import Context
from mmdialog.core.options import Block, Options, RecipePath, refuse
from mmdialog.core.reader import Reader
from mmdialog.core.scoring import Metric
from mmdialog.core.sections import SectionOptions, check_names
from mmdialog.core.setup import WordOptions


class HistoryOptions(Options):
    """The view of the dialog that the context reads."""

    unit: Literal["turn", "pair", "flat"] = "turn"
    """An utterance for each turn and item; for each user turn with its answer; or one for all the text."""
    window: PositiveInt | None = None
    """How many of the latest turns, after one speaker's consecutive turns are merged. Default: all."""
    include_last: bool = True
    """False leaves out the user's last turn, for a model that reads it as `question`."""
    first: str | None = None
    """One of the dialog's texts, such as `caption`, to put before the turns."""
    keep_shown: bool = False
    """Products stay in view: a reply that shows none is read as still showing the last ones."""


class DecodersOptions(Options):
    text: Decoder.Options | None = None
    items: Decoder.Options | None = None

    @model_validator(mode="after")
    def _fit_their_slots(self) -> Self:
        if self.text is None and self.items is None:
            raise ValueError("a model needs a `text` decoder, an `items` decoder or both.")
        if isinstance(self.text, ItemDecoder.Options):
            raise refuse(f"'{self.text.type}' chooses items; it cannot write text.", "text", "type")
        if self.items and not isinstance(self.items, ItemDecoder.Options):
            raise refuse(f"'{self.items.type}' writes text; it cannot choose items.", "items", "type")
        return self


class ModelOptions(Options):
    words: WordOptions = WordOptions()
    history: HistoryOptions = HistoryOptions()
    utterance: SectionOptions | None = None
    context: Context.Options | None = None
    grounding: SectionOptions | None = None
    decoders: DecodersOptions
    reranker: Reranker.Options | None = None
    standardise: bool = True
    """Batch-normalise the output of each encoder, fusion and context. Without it, a ranker often stays at chance."""

    @model_validator(mode="after")
    def _is_wired(self) -> Self:
        memory = ["context"] if self.context else []
        if self.utterance:
            self.utterance.check_wiring((), "utterance")
        elif self.context:
            raise refuse("a context reads utterances, so it needs an `utterance` section.", "context")
        if self.grounding:
            self.grounding.check_wiring(memory, "grounding")
            memory += ["grounding", *self.grounding.encoders]
        for slot, decoder in self.decoders:
            check_names(decoder.inputs if decoder else (), memory, "decoders", slot, "inputs")
        if isinstance(ranker := self.decoders.items, ItemDecoder.Options):
            if ranker.utterance:
                ranker.utterance.check_wiring((), "decoders", "items", "utterance")
            elif not self.utterance:
                raise refuse("it needs an `utterance` section, its own or the model's.", "decoders", "items")
        if self.reranker and not self.decoders.text:
            raise refuse("a reranker needs a `text` decoder.", "reranker")
        return self


class Phase(Options):
    """A further stage of training, which starts from the best weights of the one before."""

    name: str
    overrides: dict[str, Any]
    """Such as `{train.epochs: 1}`. They may change `train`, learning rates, and weightless decoder options."""

    @model_validator(mode="after")
    def _keeps_the_model(self) -> Self:
        for key in self.overrides:
            is_open = key.startswith(("train.", "model.decoders.")) or key.endswith(".learning_rate")
            if not is_open or key.startswith(("train.phases", "train.init_from")):
                raise refuse("a phase may override train.KEY, model.decoders.KEY and learning rates.", "overrides", key)
            if key == "train.epochs" and self.overrides[key] == 0:
                raise refuse("a phase trains for at least one epoch. Remove it instead.", "overrides", key)
        return self


class TrainOptions(Options):
    epochs: NonNegativeInt = 10
    """With 0, the model is scored as it starts."""
    optional: bool = False
    """With no training dialogs, keep the model as it starts. Otherwise they are required."""
    init_from: RecipePath | None = None
    """A run to start from. Its weights are taken wherever they fit, and the rest start afresh."""
    max_steps: PositiveInt | None = None
    """Stop after this many optimiser steps, even within an epoch."""
    batch_size: PositiveInt = 64
    """Examples in one optimiser step."""
    accumulation: PositiveInt = 1
    """Run each batch in this many parts, to save memory."""
    optimizer: Literal["adam", "muon"] = "adam"
    """`muon` steps the hidden matrices with Muon, and the rest with Adam."""
    muon_momentum: float = Field(default=0.95, ge=0, lt=1)
    """A short training learns sooner with less."""
    learning_rate: PositiveFloat = 1e-3
    schedule: Literal["constant", "linear", "cosine"] = "constant"
    """How the learning rate falls to zero over the run."""
    warmup_steps: NonNegativeInt = 0
    weight_decay: NonNegativeFloat = 0.0
    clip_norm: PositiveFloat | None = 5.0
    patience: PositiveInt | None = 3
    """Stop after this many epochs without a better validation loss."""
    checkpoint_minutes: NonNegativeFloat = 10.0
    """The time between checkpoints within an epoch."""
    precision: Precision = "auto"
    seed: int = Field(default=1, ge=0, lt=2**32)
    device: Literal["auto", "cpu", "cuda"] = "auto"
    keep_photos: bool = True
    """Keep small copies of the products' photos in the run, so that it answers on any machine."""
    phases: tuple[Phase, ...] = ()
    trackers: tuple[str, ...] = ()
    """Trackers of accelerate, such as `tensorboard`, that get each epoch's losses."""


def _name_means_type(block: Any) -> Any:
    return {"type": block} if isinstance(block, str) else block


MetricBlock = Annotated[Metric.Options, BeforeValidator(_name_means_type)]


class ParserOptions(Block):
    kind = "parser"


class RetrieverOptions(Block):
    kind = "retriever"


class WriterOptions(Block):
    kind = "writer"


class ScoreOptions(Options):
    split: Literal["test", "valid"] = "test"
    """The split to score. Use `valid` while you choose settings."""
    metrics: tuple[MetricBlock, ...] = ()
    """Metrics to report besides the protocol's."""
    negative_texts: int = Field(default=0, ge=0, le=MAX_NEGATIVES)
    """For reply ranking, a turn that lists no wrong replies gets so many from the split's other dialogs."""
    shuffle: str | None = None
    """A control: swap `contexts`, users' `photos`, raw `clips` or a named stream at random between test examples."""
    baseline: RetrieverOptions | None = None
    """A simpler retriever, whose search is scored beside the assistant's."""


class Answered(Options):
    question: str = Field(min_length=1)
    answer: str = Field(min_length=1)


def _answers_by_question(faq: Any) -> Any:
    return [{"question": key, "answer": each} for key, each in faq.items()] if isinstance(faq, dict) else faq


class AssistantOptions(Options):
    """The three steps of a reply: understand, find, then write."""

    parser: ParserOptions | None = None
    """Default: the last turn as it is."""
    retriever: RetrieverOptions | None = None
    """Default: the model's ranker, if it has one."""
    writer: WriterOptions | None = None
    """Default: the model's text decoder; with no model, `facts`."""
    faq: Annotated[tuple[Answered, ...], BeforeValidator(_answers_by_question)] = ()
    """The shop's own questions and answers: `question: answer`, or a list of `{question, answer}`."""
    name: str = Field(default="Assistant", min_length=1)
    """The title of the chat page and of the widget."""
    greeting: str = ""
    """What they show before the first message."""
    examples: tuple[Annotated[str, Field(min_length=1)], ...] | None = None
    """First messages to offer. Default: a few that this run can answer."""


class Recipe(Options):
    data: Reader.Options
    model: ModelOptions | None = None
    """Without one there is no training, and `assistant` names the steps."""
    assistant: AssistantOptions = AssistantOptions()
    train: TrainOptions = TrainOptions()
    decode: DecodeOptions = DecodeOptions()
    test: ScoreOptions = ScoreOptions()

    @model_validator(mode="before")
    @classmethod
    def _data_is_optional_without_training(cls, tree: Any) -> Any:
        if not isinstance(tree, dict):
            return tree
        is_untrained = isinstance(train := tree.get("train"), dict) and train.get("epochs") == 0
        if is_untrained or (tree.get("assistant") and not tree.get("model")):
            data = tree.get("data") or {}
            return tree | {"data": {"type": "jsonl"} | data if isinstance(data, dict) else data}
        return tree

    @model_validator(mode="after")
    def _can_reply(self) -> Self:
        if not (self.model or self.assistant.retriever or self.assistant.writer):
            raise refuse("this key is required, unless `assistant` names a retriever or a writer.", "model")
        return self

    @property
    def scores_texts(self) -> bool:
        """A test scores the words of the model's decoder or, with no model, those of the writer."""
        return not self.model or bool(self.model.decoders.text)

    @property
    def searches(self) -> bool:
        return bool(self.assistant.retriever or (self.model and self.model.decoders.items))

    @property
    def reranker(self) -> Reranker.Options | None:
        return self.model.reranker if self.model else None
