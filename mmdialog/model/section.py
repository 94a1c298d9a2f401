"""A section: encoders that each see a distinct value once, and the fusion that joins them."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from mmdialog.core.dialog import Example, Utterance
from mmdialog.core.encoded import Encoded, Memory
from mmdialog.core.errors import UserError
from mmdialog.core.layers import Encoder, Fusion
from mmdialog.core.sections import SectionOptions
from mmdialog.core.setup import Setup
from mmdialog.data.history import question_of
from mmdialog.nn.standardise import StandardiseOutput


class Distinct[Value: Hashable](dict[Value, int]):
    """Numbers values in the order in which they first appear."""

    def number(self, values: Iterable[Value]) -> list[int]:
        return [self.setdefault(value, len(self)) for value in values]


class Lookup(NamedTuple):
    """One encoder's share of a batch."""

    table: Any
    """Its collated distinct values; None when no row has one."""
    present: Tensor
    """(uses,): the rows that have a value."""
    table_rows: Tensor
    """(uses,): where in the table each of those values is."""
    rows: int


class Source(NamedTuple):
    """A text or stream that dialogs must bring, and the recipe key that asks for it."""

    kind: Literal["text", "stream"]
    name: str
    place: str


class Slot(nn.Module):
    """An encoder, and the learned vector that stands in where its input is missing."""

    def __init__(self, encoder: Encoder, source: str, query: str | None) -> None:
        super().__init__()
        self.encoder, self.source, self.query = encoder, source, query
        self.absent = nn.Parameter(torch.randn(encoder.width) * 0.1)

    def collate(self, values: Sequence[Hashable]) -> Lookup:
        present = [row for row, value in enumerate(values) if value]
        distinct: Distinct[Hashable] = Distinct()
        table_rows = distinct.number(values[row] for row in present)
        table = self.encoder.collate(list(distinct)) if distinct else None
        return Lookup(table, torch.tensor(present), torch.tensor(table_rows), len(values))

    def forward(self, lookup: Lookup, earlier: Memory) -> Encoded:
        absent = self.absent.expand(lookup.rows, -1)
        # As a set, a missing input is the absent vector alone.
        only_absent = torch.ones(lookup.rows, 1, dtype=torch.bool, device=absent.device)
        if lookup.table is None:
            return Encoded(absent, absent[:, None], only_absent)
        query = earlier[self.query].vector.index_select(0, lookup.present) if self.query else None
        read = self.encoder.read(self.encoder.encode(lookup.table), lookup.table_rows, query)
        if len(lookup.present) == lookup.rows:
            return read

        def placed(part: Tensor | None, filler: Tensor) -> Tensor | None:
            if part is None:
                return None
            filler = pad(filler.to(part.dtype), (0, 0) * (part.ndim - 2) + (0, part.shape[1] - 1))
            return filler.index_copy(0, lookup.present, part)

        return Encoded(
            absent.to(read.vector.dtype).index_copy(0, lookup.present, read.vector),
            placed(read.states, absent[:, None]),
            placed(read.mask, only_absent),
            placed(read.weights, ~only_absent),
            read.losses,
        )


class Section[Row](nn.Module):
    """Returns each encoder's output by its name, and the joined output by the section's own `name`."""

    name: str
    accepts: tuple[str, ...]
    has_sources = False

    def __init__(
        self,
        options: SectionOptions,
        setup: Setup,
        outside_widths: Mapping[str, int],
        standardise: bool,
        read_directly: Collection[str] = (),
    ) -> None:
        super().__init__()
        self.place = setup.place
        self.widths = dict(outside_widths)
        self.names = list(options.encoders)
        slots = []
        for name, block in options.encoders.items():
            self._check_query(block, f"encoders.{name}", setup)
            if block.source and not self.has_sources:
                raise UserError(f"{self.place}.encoders.{name}.source: only grounding has sources. Remove it.")
            source = block.source or name
            located = block.model_copy(update={"source": source})
            encoder: Encoder = setup.build(f"encoders.{name}", located, self.widths.get(block.query or ""))
            if encoder.reads not in self.accepts:
                raise UserError(f"{self.place}.encoders.{name}: this section has no {encoder.reads} for it to read.")
            slots.append(Slot(encoder, source, block.query))
            setup.parts[f"{self.place}.encoders.{name}"].modules["slot"] = slots[-1]
            self.widths[name] = encoder.width
        self.slots = slots
        self.encoders = nn.ModuleList(slots)
        unread = [name for name in self.names if name not in read_directly]
        self.fused = list((options.fusion and options.fusion.inputs) or unread or self.names)
        self.fusion_query = options.fusion.query if options.fusion else None
        self.fusion: Fusion | None = None
        widths = [self.widths[name] for name in self.fused]
        if options.fusion:
            self._check_query(options.fusion, "fusion", setup)
            self.fusion = setup.build("fusion", options.fusion, widths, self.widths.get(self.fusion_query or ""))
        self.width = self.widths[self.name] = self.fusion.width if self.fusion else sum(widths)
        outputs = [*self.names, self.name] if self.fusion else self.names
        self.standardise = nn.ModuleList(StandardiseOutput(self.widths[name], standardise) for name in outputs)
        for key, layer in zip([*(f"encoders.{name}" for name in self.names), "fusion"], self.standardise, strict=False):
            setup.parts[f"{self.place}.{key}"].modules["standardise"] = layer

    def value(self, row: Row, slot: Slot) -> Hashable:
        raise NotImplementedError

    def collate(self, rows: Sequence[Row]) -> list[Lookup]:
        return [slot.collate([self.value(row, slot) for row in rows]) for slot in self.slots]

    def forward(self, lookups: Sequence[Lookup], outside: Memory) -> dict[str, Encoded]:
        outputs = dict(outside)
        for name, slot, lookup, standardise in zip(self.names, self.slots, lookups, self.standardise, strict=False):
            outputs[name] = standardise(slot(lookup, outputs))
        vectors = [outputs[name].vector for name in self.fused]
        if self.fusion:
            query = outputs[self.fusion_query].vector if self.fusion_query else None
            outputs[self.name] = self.standardise[-1](self.fusion(vectors, query))
        elif len(vectors) == 1:
            outputs[self.name] = replace(outputs[self.fused[0]], weights=None, losses={})
        else:
            outputs[self.name] = Encoded(torch.cat(vectors, dim=-1))
        return outputs

    def _check_query(self, block: Encoder.Options | Fusion.Options, key: str, setup: Setup) -> None:
        component: Any = setup.registry.find(block.kind, block.type)
        if component.takes_query == ("never" if block.query else "always"):
            fix = "takes no query. Remove it" if block.query else "needs a query. Name an earlier encoder"
            raise UserError(f"{self.place}.{key}.query: '{block.type}' {fix}.")


class UtteranceSection(Section[Utterance]):
    name = "utterance"
    accepts = ("text", "item")

    def value(self, row: Utterance, slot: Slot) -> Hashable:
        return row.text if slot.encoder.reads == "text" else row.item


class GroundingSection(Section[Example]):
    name = "grounding"
    accepts = ("text", "stream")
    has_sources = True

    def value(self, row: Example, slot: Slot) -> Hashable:
        if slot.encoder.reads == "stream":
            return row.streams.get(slot.source)
        return question_of(row) if slot.source == "question" else row.texts.get(slot.source)

    def sources(self) -> Iterator[Source]:
        for name, slot in zip(self.names, self.slots, strict=True):
            if slot.encoder.reads == "stream":
                yield Source("stream", slot.source, f"{self.place}.encoders.{name}")
            elif slot.source != "question":
                yield Source("text", slot.source, f"{self.place}.encoders.{name}")
