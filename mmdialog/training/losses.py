"""Running sums of loss terms, and the validation loss."""

import math
from collections.abc import Iterable, Iterator, Mapping

import torch

from mmdialog.core.dialog import Example
from mmdialog.core.encoded import Loss
from mmdialog.core.progress import progress
from mmdialog.core.recipe import TrainOptions
from mmdialog.data.examples import batched
from mmdialog.model.skeleton import DialogModel, sum_losses


class LossMeter:
    """Sums stay on the device until they are asked for, so a step never waits for the GPU."""

    def __init__(self, sums: Mapping[str, tuple[float, float]] | None = None) -> None:
        self._sums = {
            name: Loss(torch.tensor(total, dtype=torch.float64), units) for name, (total, units) in (sums or {}).items()
        }

    def add(self, losses: Mapping[str, Loss], examples: int) -> None:
        terms = [(name, Loss(total.detach().double(), units)) for name, (total, units) in losses.items()]
        overall = Loss(sum((term.total for _, term in terms), torch.zeros((), dtype=torch.float64)), examples)
        self._sums = sum_losses([*self._sums.items(), ("loss", overall), *terms])

    def sums(self) -> dict[str, tuple[float, float]]:
        return {name: (float(total), float(units)) for name, (total, units) in self._sums.items()}

    def means(self) -> dict[str, float]:
        return {name: total / units for name, (total, units) in self.sums().items() if units}


def losses_by_part(
    model: DialogModel, batch: list[Example], options: TrainOptions, meter: LossMeter
) -> Iterator[dict[str, Loss]]:
    """Runs a batch in `accumulation` parts, one at a time, and adds each to the meter."""
    for part in batched(batch, math.ceil(options.batch_size / options.accumulation)):
        losses = model(model.collate(part, batch))
        meter.add(losses, len(part))
        yield losses


@torch.no_grad()
def mean_losses(model: DialogModel, examples: Iterable[Example], count: int, options: TrainOptions) -> dict[str, float]:
    meter = LossMeter()
    with progress("Validating", count) as advance:
        for batch in batched(examples, options.batch_size):
            list(losses_by_part(model, batch, options, meter))
            advance(len(batch))
    return meter.means()
