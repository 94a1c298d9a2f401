"""Running sums of loss terms, and the validation loss."""

from collections.abc import Iterable, Mapping

import torch

from mmdialog.core.dialog import Example
from mmdialog.core.encoded import Loss, sum_losses
from mmdialog.core.processes import ProcessGroup
from mmdialog.core.progress import progress
from mmdialog.core.recipe import TrainOptions
from mmdialog.model.skeleton import DialogModel
from mmdialog.training.feeding import batch_shares


class LossMeter:
    """Sums stay on the device until they are asked for, so a step never waits for the GPU."""

    def __init__(self, processes: ProcessGroup, sums: Mapping[str, tuple[float, float]] | None = None) -> None:
        """`sums` are those of all processes so far."""
        self._processes = processes
        self._sums = {
            name: Loss(torch.tensor(total, dtype=torch.float64), units)
            for name, (total, units) in (sums or {}).items()
            if processes.is_main
        }

    def add(self, losses: Mapping[str, Loss], examples: int) -> None:
        terms = [(name, Loss(total.detach().double(), units)) for name, (total, units) in losses.items()]
        overall = Loss(sum((term.total for _, term in terms), torch.zeros((), dtype=torch.float64)), examples)
        self._sums = sum_losses([*self._sums.items(), ("loss", overall), *terms])

    def sums(self) -> dict[str, tuple[float, float]]:
        """Over all processes."""
        own = [(name, Loss(total.cpu(), float(units))) for name, (total, units) in self._sums.items()]
        sums = sum_losses([term for terms in self._processes.gather(own) for term in terms])
        return {name: (float(total), float(units)) for name, (total, units) in sums.items()}

    def means(self) -> dict[str, float]:
        return {name: total / units for name, (total, units) in self.sums().items() if units}


@torch.no_grad()
def mean_losses(
    model: DialogModel, examples: Iterable[Example], count: int, options: TrainOptions, processes: ProcessGroup
) -> dict[str, float]:
    meter = LossMeter(processes)
    with progress("Validating", count) as advance:
        for share in batch_shares(model, examples, options, processes):
            for batch, size in share.parts:
                meter.add(model(batch), size)
            advance(share.examples)
    return meter.means()
