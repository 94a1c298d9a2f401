"""Running sums of loss terms, and the validation loss."""

from collections.abc import Iterable, Mapping

import torch

from mmdialog.core.dialog import Example
from mmdialog.core.encoded import Loss
from mmdialog.core.progress import progress
from mmdialog.core.recipe import TrainOptions
from mmdialog.core.team import Team
from mmdialog.model.skeleton import DialogModel, sum_losses
from mmdialog.training.feeding import feeds


class LossMeter:
    """Sums stay on the device until they are asked for, so a step never waits for the GPU."""

    def __init__(self, team: Team, sums: Mapping[str, tuple[float, float]] | None = None) -> None:
        """`sums` are the whole team's so far."""
        self._team = team
        self._sums = {
            name: Loss(torch.tensor(total, dtype=torch.float64), units)
            for name, (total, units) in (sums or {}).items()
            if team.leads
        }

    def add(self, losses: Mapping[str, Loss], examples: int) -> None:
        terms = [(name, Loss(total.detach().double(), units)) for name, (total, units) in losses.items()]
        overall = Loss(sum((term.total for _, term in terms), torch.zeros((), dtype=torch.float64)), examples)
        self._sums = sum_losses([*self._sums.items(), ("loss", overall), *terms])

    def sums(self) -> dict[str, tuple[float, float]]:
        """Over the whole team."""
        own = [(name, Loss(total.cpu(), float(units))) for name, (total, units) in self._sums.items()]
        sums = sum_losses([term for terms in self._team.gather(own) for term in terms])
        return {name: (float(total), float(units)) for name, (total, units) in sums.items()}

    def means(self) -> dict[str, float]:
        return {name: total / units for name, (total, units) in self.sums().items() if units}


@torch.no_grad()
def mean_losses(
    model: DialogModel, examples: Iterable[Example], count: int, options: TrainOptions, team: Team
) -> dict[str, float]:
    meter = LossMeter(team)
    with progress("Validating", count) as advance:
        for feed in feeds(model, examples, options, team):
            for batch, size in feed.parts:
                meter.add(model(batch), size)
            advance(feed.examples)
    return meter.means()
