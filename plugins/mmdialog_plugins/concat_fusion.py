"""Concatenation, the plainest fusion, for comparisons at one output width."""

from collections.abc import Sequence
from typing import Literal

from torch import Tensor, nn

from mmdialog import Encoded, Fusion, Registry, Setup, hookimpl


class ConcatFusion(Fusion):
    """A linear layer over the inputs side by side.

    u = W [x_1; ...; x_K] + b
    """

    class Options(Fusion.Options):
        type: Literal["concat"] = "concat"

    def __init__(self, options: Options, setup: Setup, widths: Sequence[int], query_width: int | None) -> None:
        super().__init__(options, setup, widths, query_width)
        self.widths = list(widths)
        self.linear = nn.Linear(sum(widths), options.width)

    def forward(self, inputs: Sequence[Tensor], query: Tensor | None = None) -> Encoded:
        # A sum over the blocks of W lets the inputs broadcast, which joining them would not.
        blocks = self.linear.weight.split(self.widths, dim=1)
        return Encoded(sum((vector @ block.T for vector, block in zip(inputs, blocks, strict=True)), self.linear.bias))


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(ConcatFusion)
