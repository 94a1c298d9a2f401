"""The tensors that pass between components."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from torch import Tensor


class Loss(NamedTuple):
    """A loss summed over a batch, and the number of things (tokens, rankings) that it was summed over."""

    total: Tensor
    units: Tensor | float


def sum_losses(terms: Sequence[tuple[str, Loss]]) -> dict[str, Loss]:
    """Add up the terms that share a name."""
    sums: dict[str, Loss] = {}
    for name, loss in terms:
        sums[name] = Loss(sums[name].total + loss.total, sums[name].units + loss.units) if name in sums else loss
    return sums


@dataclass(frozen=True)
class Encoded:
    """What every encoder, fusion and context returns."""

    vector: Tensor
    """(rows, width)"""
    states: Tensor | None = None
    """(rows, steps, width): the set that `vector` sums up, for whatever attends to it later."""
    mask: Tensor | None = None
    """(rows, steps): True at real states, False at padding."""
    weights: Tensor | None = None
    """(rows, steps): the attention paid to each member of the set."""
    losses: Mapping[str, Loss] = field(default_factory=dict)
    """Auxiliary terms to add to the training loss."""

    def select(self, index: Tensor) -> Self:
        """The rows at `index`, which may repeat."""

        def pick(tensor: Tensor | None) -> Tensor | None:
            return None if tensor is None else tensor.index_select(0, index)

        return replace(
            self,
            vector=self.vector.index_select(0, index),
            states=pick(self.states),
            mask=pick(self.mask),
            weights=pick(self.weights),
        )


Memory = Mapping[str, Encoded]
"""What decoders read, one row a reply: `context`, `grounding`, and each grounding encoder by its name."""
