"""The gated multimodal unit (Arevalo et al. 2017), for any number of inputs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import torch
from torch import Tensor, nn

from mmdialog import Encoded, Fusion, Registry, Setup, hookimpl


class GatedFusion(Fusion):
    """Each feature is taken from the inputs in shares that a gate decides.

    z = softmax_k(G [x_1; ...; x_K]);  u = sum_k z_k * tanh(W_k x_k)
    """

    class Options(Fusion.Options):
        type: Literal["gated"] = "gated"
        bias: bool = True

    def __init__(self, options: Options, setup: Setup, widths: Sequence[int], query_width: int | None) -> None:
        super().__init__(options, setup, widths, query_width)
        self.projections = nn.ModuleList(nn.Linear(width, options.width, options.bias) for width in widths)
        self.gates = nn.ModuleList(nn.Linear(width, len(widths) * options.width, options.bias) for width in widths)

    def forward(self, inputs: Sequence[Tensor], query: Tensor | None = None) -> Encoded:
        features = [torch.tanh(project(x)) for project, x in zip(self.projections, inputs, strict=True)]
        logits = sum(gate(x) for gate, x in zip(self.gates, inputs, strict=True))
        shares = logits.unflatten(-1, (len(inputs), -1)).softmax(dim=-2)
        return Encoded((shares * torch.stack(torch.broadcast_tensors(*features), dim=-2)).sum(dim=-2))


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(GatedFusion)
    registry.add_recipes(Path(__file__).parent / "recipes")
