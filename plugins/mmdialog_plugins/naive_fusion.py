"""Naive fusion, the AVSD baseline's (Wang et al. 2019, section 2.2, with every weight 1)."""

from collections.abc import Sequence
from typing import Literal

import torch
from torch import Tensor, nn

from mmdialog import Encoded, Fusion, Registry, Setup, hookimpl


class NaiveFusion(Fusion):
    """The sum of the inputs' projections.

    s = tanh(sum_k W_k s_k + b_k)
    """

    class Options(Fusion.Options):
        type: Literal["naive"] = "naive"

    def __init__(self, options: Options, setup: Setup, widths: Sequence[int], query_width: int | None) -> None:
        super().__init__(options, setup, widths, query_width)
        self.projections = nn.ModuleList(nn.Linear(width, options.width) for width in widths)

    def forward(self, inputs: Sequence[Tensor], query: Tensor | None = None) -> Encoded:
        first, *others = (project(vector) for project, vector in zip(self.projections, inputs, strict=True))
        return Encoded(torch.tanh(sum(others, first)))


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(NaiveFusion)
