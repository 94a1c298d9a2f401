"""A context in which the last utterance points at an earlier one, so that "the second one" resolves."""

from typing import Literal

import torch
from pydantic import PositiveInt
from torch import Tensor, nn
from torch.nn.functional import normalize

from mmdialog import Context, Encoded, Registry, Setup, hookimpl
from mmdialog.nn import attend

_SHARPNESS = 5.0
"""Unbounded scores settle early on one place, after which the others get no gradient."""


class PointingContext(Context):
    """The last utterance, joined with the one at the place that it names, and with the mean of them all.

    alpha = softmax_i(s cos(P(i) + Q(n - i), W u_n));  c = MLP([u_n; sum_i alpha_i u_i; mean_i u_i])
    """

    class Options(Context.Options):
        type: Literal["pointing"] = "pointing"
        attention: PositiveInt = 32
        places: PositiveInt = 16
        """Utterances further than this from the history's start, or from its end, share one place."""

    def __init__(self, options: Options, setup: Setup, utterance_width: int) -> None:
        super().__init__(options, setup, utterance_width)
        self.query = nn.Linear(utterance_width, options.attention)
        self.from_start, self.from_end = (nn.Embedding(options.places, options.attention) for _ in range(2))
        joined = 3 * utterance_width
        self.mix = nn.Sequential(nn.Linear(joined, joined), nn.GELU(), nn.Linear(joined, self.width))
        self.direct = nn.Linear(joined, self.width, bias=False)

    def forward(self, utterances: Encoded, index: Tensor, mask: Tensor) -> Encoded:
        ends = mask.sum(dim=1, keepdim=True) - 1
        history = utterances.vector.index_select(0, index.flatten()).unflatten(0, index.shape)
        last = utterances.vector.index_select(0, index.gather(1, ends)[:, 0])
        steps, furthest = torch.arange(index.shape[1], device=index.device), self.from_start.num_embeddings - 1
        places = self.from_start(steps.clamp(max=furthest)) + self.from_end((ends - steps).clamp(0, furthest))
        cosines = (normalize(places, dim=-1) * normalize(self.query(last), dim=-1)[:, None]).sum(dim=-1)
        pointed, mean = attend(_SHARPNESS * cosines, history, mask), attend(torch.zeros_like(cosines), history, mask)
        joined = torch.cat([last, pointed.vector.to(last.dtype), mean.vector.to(last.dtype)], dim=-1)
        return Encoded(self.direct(joined) + self.mix(joined), weights=pointed.weights, mask=mask)


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(PointingContext)
