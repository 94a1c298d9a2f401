"""How each kind of model component is built, and run on some rows of the samples."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from mmdialog.core.decoders import DecodeOptions, ItemDecoder, ItemTargets
from mmdialog.core.encoded import Encoded, Loss
from mmdialog.core.options import Block
from mmdialog.core.setup import Setup
from mmdialog.nn.padding import pad_ids
from mmdialog.testing.samples import ROWS, STREAM, TEXTS, Samples

_WIDTH, _OTHER_WIDTH, _QUERY_WIDTH = 12, 7, 5
_HISTORIES = ([3, 1, 1, 2, 0], [2], [1, 3], [0, 2, 3])


class Harness(ABC):
    def __init__(self, options: Any, samples: Samples) -> None:
        self.options, self.samples = options, samples

    @abstractmethod
    def build(self, setup: Setup) -> Any: ...

    @abstractmethod
    def run(self, module: Any, rows: Sequence[int]) -> Encoded:
        """One vector for each row."""

    def width(self, module: Any) -> int | None:
        """What the component promises."""
        return int(module.width)

    def random(self, rows: Sequence[int], *shape: int) -> Tensor:
        """The same values for a row, whichever batch it is in."""
        return torch.randn(ROWS, *shape, generator=torch.Generator().manual_seed(sum(shape)))[list(rows)]


class _Queried(Harness):
    def query_width(self, setup: Setup) -> int | None:
        component: Any = setup.registry.find(self.options.kind, self.options.type)
        self.has_query = component.takes_query == "always" or bool(self.options.query)
        return _QUERY_WIDTH if self.has_query else None

    def query(self, rows: Sequence[int]) -> Tensor | None:
        return self.random(rows, _QUERY_WIDTH) if self.has_query else None


class _Encoder(_Queried):
    def build(self, setup: Setup) -> Any:
        return setup.build("encoder", self.options.model_copy(update={"source": STREAM}), self.query_width(setup))

    def run(self, module: Any, rows: Sequence[int]) -> Encoded:
        values: Any = {"text": TEXTS, "item": self.samples.items, "stream": self.samples.streams}[module.reads]
        distinct = sorted(set(rows))
        table = module.encode(module.collate([values[row] for row in distinct]))
        encoded: Encoded = module.read(table, torch.tensor([distinct.index(row) for row in rows]), self.query(rows))
        return encoded


class _Fusion(_Queried):
    def build(self, setup: Setup) -> Any:
        return setup.build("fusion", self.options, [_WIDTH, _OTHER_WIDTH], self.query_width(setup))

    def run(self, module: Any, rows: Sequence[int]) -> Encoded:
        encoded: Encoded = module([self.random(rows, _WIDTH), self.random(rows, _OTHER_WIDTH)], self.query(rows))
        return encoded


class _Context(Harness):
    def build(self, setup: Setup) -> Any:
        return setup.build("context", self.options, _WIDTH)

    def run(self, module: Any, rows: Sequence[int]) -> Encoded:
        encoded: Encoded = module(
            Encoded(self.random(range(ROWS), _WIDTH)), *pad_ids([_HISTORIES[row] for row in rows])
        )
        return encoded


class _Decoder(Harness):
    def width(self, module: Any) -> None:
        return None

    def memory(self, rows: Sequence[int]) -> dict[str, Encoded]:
        mask = pad_ids([_HISTORIES[row] for row in rows]).mask
        states = self.random(rows, len(_HISTORIES[0]), _WIDTH)[:, : mask.shape[1]]
        return {name: Encoded(self.random(rows, _WIDTH), states, mask) for name in self.options.inputs}


class _TextDecoder(_Decoder):
    def build(self, setup: Setup) -> Any:
        return setup.build("decoder", self.options, dict.fromkeys(self.options.inputs, _WIDTH))

    def run(self, module: Any, rows: Sequence[int]) -> Encoded:
        """The target's log-probability, and outside training the score of the decoder's own reply."""
        memory, every = self.memory(rows), list(self.samples.examples("train"))
        collated = module.collate([every[row] for row in rows])
        columns = [module.log_prob(memory, collated)]
        if not module.training:
            unanswered = module.collate([replace(every[row], target=None) for row in rows])
            lists = module.generate(memory, unanswered, DecodeOptions(beam=2, max_length=3), 2)
            assert all(1 <= len(each) <= 2 for each in lists), "widths: `generate` must give 1 to n_best hypotheses"
            columns.append(torch.tensor([each[0].score for each in lists]))
        return Encoded(torch.stack(columns, dim=1), losses=module.loss(memory, collated))


class _ItemDecoder(_Decoder):
    def build(self, setup: Setup) -> Any:
        return setup.build("decoder", self.options, dict.fromkeys(self.options.inputs, _WIDTH), _OTHER_WIDTH)

    def run(self, module: Any, rows: Sequence[int]) -> Encoded:
        """The candidates' scores, and the gate."""
        memory, candidates = self.memory(rows), self.random(rows, 3, _OTHER_WIDTH)
        scores = (module.embed_query(memory)[:, None] * module.embed_items(candidates)).sum(dim=-1)
        mask = torch.tensor([[True, True, row % 2 == 0] for row in rows])

        def losses_with_padding(value: float) -> dict[str, Loss]:
            padded = candidates.masked_fill(~mask[..., None], value)
            losses: dict[str, Loss] = module.loss(
                memory, ItemTargets(mask[:, 2], torch.arange(len(rows)), padded, mask)
            )
            return losses

        losses, others = losses_with_padding(1), losses_with_padding(-1)
        unmoved = all(torch.allclose(loss.total, others[name].total) for name, loss in losses.items())
        assert unmoved or module.training, "masks: a padded candidate changes the loss"
        return Encoded(torch.cat([scores, module.gate(memory)[:, None].to(scores)], dim=1), losses=losses)


def harness_for(options: Block, samples: Samples) -> Harness:
    if isinstance(options, ItemDecoder.Options):
        return _ItemDecoder(options, samples)
    kinds: dict[str, type[Harness]] = {
        "encoder": _Encoder,
        "fusion": _Fusion,
        "context": _Context,
        "decoder": _TextDecoder,
    }
    return kinds[options.kind](options, samples)
