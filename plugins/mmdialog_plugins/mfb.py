"""Multimodal factorised bilinear pooling, as UMD uses it (Cui et al. 2019, Eq. 8)."""

from collections.abc import Sequence
from functools import reduce
from operator import mul
from typing import Any, Literal

from pydantic import PositiveInt
from torch import Tensor, nn

from mmdialog import Dropout, Encoded, Fusion, Registry, Setup, hookimpl
from mmdialog.nn import Linear


class MFB(Fusion):
    """The product of the inputs' projections, summed in windows.

    u = SumPooling(U't o V'v, k)
    """

    class Options(Fusion.Options):
        type: Literal["mfb"] = "mfb"
        factor: PositiveInt = 2
        """k. The joint space is `width` times as wide."""
        dropout: Dropout = 0.0
        """On the product."""

    def __init__(self, options: Options, setup: Setup, widths: Sequence[int], query_width: int | None) -> None:
        super().__init__(options, setup, widths, query_width)
        self.projections = nn.ModuleList(
            _projection(width, options.width * options.factor, alternate=position == 0)
            for position, width in enumerate(widths)
        )
        self.dropout = nn.Dropout(options.dropout)

    def forward(self, inputs: Sequence[Tensor], query: Tensor | None = None) -> Encoded:
        last: Any
        *others, last = self.projections
        factors = [project(vector) for project, vector in zip(others, inputs, strict=False)]
        if self.width == 1 and factors and not (self.training and self.dropout.p):
            # One score is (V a) . v + a . b. Many v then share the one large product, as a tree's attributes do.
            joint = reduce(mul, factors)
            return Encoded(((joint @ last.weight) * inputs[-1]).sum(dim=-1, keepdim=True) + joint @ last.bias[:, None])
        product = reduce(mul, [*factors, last(inputs[-1])])
        return Encoded(self.dropout(product).unflatten(-1, (self.width, -1)).sum(dim=-1))


def _projection(input_width: int, joint_width: int, alternate: bool) -> Linear:
    """Starts the product near (1 + a)(1 + b), so that each input passes by itself.

    With biases near zero only ab would pass, which is noise until both are trained. Alternating the signs of one
    input's biases cancels the constant within each window.
    """
    linear = Linear(input_width, joint_width)
    nn.init.normal_(linear.weight, std=0.2 / input_width**0.5)
    nn.init.ones_(linear.bias)
    nn.init.constant_(linear.bias[1::2], -1 if alternate else 1)
    return linear


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(MFB)
