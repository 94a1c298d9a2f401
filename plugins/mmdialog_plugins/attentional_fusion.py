"""Attentional multimodal fusion (Wang et al. 2019, section 2.2; after Hori et al. 2017)."""

from collections.abc import Sequence
from typing import Literal

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from mmdialog import Encoded, Fusion, Registry, Setup, hookimpl
from mmdialog.nn import AdditiveScore, attend


class AttentionalFusion(Fusion):
    """The inputs' projections, each weighted by how much the query needs it.

    v_k = w . tanh(W_q q + W_ak s_k + b_ak);  beta = softmax(v);  s = tanh(sum_k beta_k (W_sk s_k + b_sk))
    """

    class Options(Fusion.Options):
        type: Literal["attentional"] = "attentional"
        query: str | None = "question"
        """The encoder whose output steers the attention."""
        attention: PositiveInt = 128

    takes_query = "always"

    def __init__(self, options: Options, setup: Setup, widths: Sequence[int], query_width: int) -> None:
        super().__init__(options, setup, widths, query_width)
        self.keys = nn.ModuleList(nn.Linear(width, options.attention) for width in widths)
        self.projections = nn.ModuleList(nn.Linear(width, options.width) for width in widths)
        self.score = AdditiveScore(query_width, options.attention)

    def forward(self, inputs: Sequence[Tensor], query: Tensor | None = None) -> Encoded:
        attended = attend(self.score(_each(self.keys, inputs), query), _each(self.projections, inputs))
        return Encoded(torch.tanh(attended.vector), weights=attended.weights)


def _each(layers: nn.ModuleList, inputs: Sequence[Tensor]) -> Tensor:
    """(..., inputs, width): each input through its own layer."""
    outputs = [layer(vector) for layer, vector in zip(layers, inputs, strict=True)]
    return torch.stack(torch.broadcast_tensors(*outputs), dim=-2)


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(AttentionalFusion)
