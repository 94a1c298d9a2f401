"""`DialogModel`: utterances to a context, grounding beside it, and decoders that read both."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import torch
from accelerate.utils import recursively_apply
from torch import Tensor, nn

from mmdialog.core.decoders import ItemDecoder, ItemTargets, TextDecoder
from mmdialog.core.dialog import Example, Item, Utterance
from mmdialog.core.encoded import Encoded, Loss, Memory, sum_losses
from mmdialog.core.layers import Context, Preparable
from mmdialog.core.recipe import ModelOptions
from mmdialog.core.registry import Registry
from mmdialog.core.setup import Corpus, Setup
from mmdialog.data.history import history_of
from mmdialog.model.candidates import right_elsewhere, training_candidates, with_graded_items
from mmdialog.model.section import Distinct, GroundingSection, Lookup, Source, UtteranceSection
from mmdialog.nn.padding import Padded, pad_ids
from mmdialog.nn.standardise import StandardiseOutput


class Inputs(NamedTuple):
    """All that comes before the replies. Each distinct text, item, utterance and history is here once."""

    utterances: list[Lookup]
    histories: Padded
    """Rows of `utterances`, for each distinct history."""
    history_of_reply: Tensor
    grounding: list[Lookup]


class Texts(NamedTuple):
    replies: Tensor
    """The replies that have a text to learn."""
    collated: Any


class Rankings(NamedTuple):
    shows_items: Tensor
    replies: Tensor
    """The replies that have candidates."""
    candidates: Padded
    """Rows of `own_utterances` if the ranker has its own section, else of the inputs' utterances."""
    also_right: Tensor
    own_utterances: list[Lookup]


class Batch(NamedTuple):
    inputs: Inputs
    texts: Texts | None
    rankings: Rankings | None


class DialogModel(nn.Module):
    """A plain module: `model(model.collate(examples))` returns the losses."""

    def __init__(
        self,
        options: ModelOptions,
        registry: Registry,
        corpus: Corpus | None,
        assets: dict[str, Any] | None = None,
        restored: frozenset[str] = frozenset(),
    ) -> None:
        """With a `corpus`, fetch pretrained weights and fit the assets that are not given. A saved run has none.

        The parts at the `restored` places fetch nothing, as the caller has weights for them.
        """
        super().__init__()
        self.options, self.registry = options, registry
        self.assets = dict(assets or {})
        setup = Setup(registry, options.words, corpus, self.assets, restored=restored)
        self.parts = setup.parts
        standardise = options.standardise
        self.utterance = None
        if options.utterance:
            self.utterance = UtteranceSection(options.utterance, setup.at("utterance"), {}, standardise)
        self.context: Context | None = None
        widths: dict[str, int] = {}
        if options.context and self.utterance:
            self.context = setup.build("context", options.context, self.utterance.width)
            self.standardise_context = StandardiseOutput(self.context.width, standardise)
            self.parts["model.context"].modules["standardise"] = self.standardise_context
            widths["context"] = self.context.width
        self.grounding = None
        if options.grounding:
            read = [name for _, decoder in options.decoders if decoder for name in decoder.inputs]
            self.grounding = GroundingSection(options.grounding, setup.at("grounding"), widths, standardise, read)
            widths = self.grounding.widths
        text, items = options.decoders.text, options.decoders.items
        self.text: TextDecoder | None = setup.build("decoders.text", text, widths) if text else None
        self.items: ItemDecoder | None = None
        self.own_item_section = None
        if isinstance(items, ItemDecoder.Options):
            if items.utterance:
                place = setup.at("decoders.items.utterance")
                self.own_item_section = UtteranceSection(items.utterance, place, {}, standardise)
            self.items = setup.build("decoders.items", items, widths, self.item_section.width)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def trainable_parameters(self) -> int:
        return sum(each.numel() for each in self.parameters() if each.requires_grad)

    def sources(self) -> Iterator[Source]:
        if self.options.history.first:
            yield Source("text", self.options.history.first, "model.history.first")
        if self.grounding:
            yield from self.grounding.sources()
        if self.text:
            yield from (Source("text", name, "model.decoders.text.texts") for name in self.text.texts)

    def prepare(self, corpus: Corpus) -> None:
        """Let every component check the data and fill its caches."""
        for source in self.sources():
            corpus.require(*source)
        for module in self.modules():
            if isinstance(module, Preparable):
                module.prepare(corpus)

    def collate(self, examples: Sequence[Example], whole: Sequence[Example] | None = None) -> Batch:
        """A training batch, on the model's device. When `examples` are part of a larger batch, pass that as `whole`."""
        utterances: Distinct[Utterance] = Distinct()
        rankings = self._collate_rankings(examples, whole or examples, utterances)
        texts = None
        rows = [row for row, example in enumerate(examples) if example.target and example.target.text]
        if self.text and rows:
            texts = Texts(torch.tensor(rows), self.text.collate([examples[row] for row in rows]))
        batch: Batch = self.on_device(Batch(self._collate_inputs(examples, utterances), texts, rankings))
        return batch

    def forward(self, batch: Batch) -> dict[str, Loss]:
        """Each loss term by name, already multiplied by its decoder's weight."""
        utterances, memory = self._encode(batch.inputs)
        encoded = [*utterances.values(), *memory.values()]
        terms: list[tuple[str, Loss]] = []
        decoders = self.options.decoders
        if self.text and batch.texts and decoders.text:
            rows = batch.texts.replies
            with_text = {name: each.select(rows) for name, each in memory.items()}
            terms += _weighted(self.text.loss(with_text, batch.texts.collated), decoders.text.weight)
        if self.items and batch.rankings and decoders.items:
            shows_items, replies, (rows, mask), also_right, own_utterances = batch.rankings
            if self.own_item_section and own_utterances:
                utterances = self.own_item_section(own_utterances, {})
                encoded += utterances.values()
            if len(replies):
                candidates = utterances["utterance"].vector.index_select(0, rows.flatten()).unflatten(0, rows.shape)
            else:
                candidates = torch.zeros(*rows.shape, self.item_section.width, device=self.device)
            targets = ItemTargets(shows_items, replies, candidates, mask, also_right)
            terms += _weighted(self.items.loss(memory, targets), decoders.items.weight)
        return sum_losses([*terms, *(term for each in encoded for term in each.losses.items())])

    def remember(self, examples: Sequence[Example]) -> Memory:
        """What the decoders read for each example."""
        return self.read(examples)[2]

    def read(self, examples: Sequence[Example]) -> tuple[list[Utterance], Memory, Memory]:
        """The histories' distinct utterances, the utterance section's outputs for those, and the decoders' memory."""
        utterances: Distinct[Utterance] = Distinct()
        inputs = self.on_device(self._collate_inputs(examples, utterances))
        return list(utterances), *self._encode(inputs)

    def embed_products(self, products: Sequence[Item]) -> Tensor:
        """(products, width): the vectors that the item decoder's queries are multiplied with."""
        assert self.items
        lookups = self.item_section.collate([_as_candidate(product) for product in products])
        return self.items.embed_items(self.item_section(self.on_device(lookups), {})["utterance"].vector)

    def on_device(self, collated: Any) -> Any:
        if (device := self.device).type == "cpu":
            return collated
        # Only from pinned memory does a copy leave the host free to go on.
        pinned = recursively_apply(Tensor.pin_memory, collated) if device.type == "cuda" else collated
        return recursively_apply(Tensor.to, pinned, device, non_blocking=True)

    @property
    def item_section(self) -> UtteranceSection:
        section = self.own_item_section or self.utterance
        assert section
        return section

    def _collate_inputs(self, examples: Sequence[Example], utterances: Distinct[Utterance]) -> Inputs:
        examples = [example.without_target() for example in examples]
        histories: Distinct[tuple[int, ...]] = Distinct()
        history_of_reply = histories.number(
            tuple(utterances.number(history_of(example, self.options.history))) for example in examples if self.context
        )
        return Inputs(
            self.utterance.collate(list(utterances)) if self.utterance and utterances else [],
            pad_ids(list(histories)),
            torch.tensor(history_of_reply),
            self.grounding.collate(examples) if self.grounding else [],
        )

    def _collate_rankings(
        self, examples: Sequence[Example], whole: Sequence[Example], shared: Distinct[Utterance]
    ) -> Rankings | None:
        ranker = self.options.decoders.items
        if not isinstance(ranker, ItemDecoder.Options):
            return None
        utterances = Distinct() if self.own_item_section else shared
        examples, whole = (list(map(with_graded_items, each)) for each in (examples, whole))
        candidates = training_candidates(examples, ranker.negatives, whole)
        rows = pad_ids([utterances.number(map(_as_candidate, products)) for products in candidates.values()])
        return Rankings(
            torch.tensor([bool(example.target and example.target.items) for example in examples]),
            torch.tensor(list(candidates), dtype=torch.int64),
            rows,
            right_elsewhere(examples, candidates, rows.mask.shape[1]),
            self.own_item_section.collate(list(utterances)) if self.own_item_section and utterances else [],
        )

    def _encode(self, inputs: Inputs) -> tuple[Memory, Memory]:
        utterances = self.utterance(inputs.utterances, {}) if self.utterance and inputs.utterances else {}
        memory: dict[str, Encoded] = {}
        if self.context:
            joined = replace(utterances["utterance"], losses={})
            context = self.standardise_context(self.context(joined, *inputs.histories))
            memory["context"] = context.select(inputs.history_of_reply)
        return utterances, self.grounding(inputs.grounding, memory) if self.grounding else memory


def _weighted(losses: dict[str, Loss], weight: float) -> list[tuple[str, Loss]]:
    # The units are weighted too, so that a reported mean stays comparable between recipes.
    return [(name, Loss(total * weight, units * weight)) for name, (total, units) in losses.items()]


def _as_candidate(product: Item) -> Utterance:
    return Utterance(product.description, product)
