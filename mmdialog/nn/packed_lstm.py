"""An LSTM layer for CPUs that does less arithmetic than torch's fused kernel.

It runs only the real steps, and takes its inputs already multiplied by their weights. A caller then multiplies each
distinct word, or whatever stays the same at every step, only once.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from mmdialog.nn.linear import onednn_is_quicker

aten = torch.ops.aten


class Packing(NamedTuple):
    """A batch's real steps, called tokens: every row's first, then every second, and so on, longest row first."""

    rows: Tensor
    """(tokens,)"""
    positions: Tensor
    """(tokens,): where each stands in the flattened mask."""
    sizes: list[int]
    """How many rows have each step."""

    @classmethod
    def of(cls, mask: Tensor) -> Self:
        """Each row of `mask` (rows, steps) starts with its real steps, and has at least one."""
        order = mask.sum(dim=1).argsort(descending=True, stable=True)
        steps, ranks = mask[order].T.nonzero().T
        return cls(order[ranks], order[ranks] * mask.shape[1] + steps, steps.bincount().tolist())


def runs_packed(rnn: nn.Module, device: torch.device) -> bool:
    """cuDNN is quicker, and so is oneDNN wherever its products are."""
    return isinstance(rnn, nn.LSTM) and device.type == "cpu" and not onednn_is_quicker()


def input_gates(rnn: nn.Module, inputs: Tensor, layer: int = 0, first_column: int = 0) -> Tensor:
    """The share of the gates that is due to these columns of the input. The last columns bring the biases."""
    weight, bias, other_bias = (getattr(rnn, f"{name}_l{layer}") for name in ("weight_ih", "bias_ih", "bias_hh"))
    end = first_column + inputs.shape[-1]
    return linear(inputs, weight[:, first_column:end], bias + other_bias if end == weight.shape[1] else None)


def run_packed_lstm(
    rnn: nn.Module, gates: Tensor, sizes: list[int], layer: int = 0, start: tuple[Tensor, Tensor] | None = None
) -> tuple[Tensor, Tensor]:
    """Each token's state and cell, from its `input_gates`, which are overwritten. The default `start` is zeros."""
    weight = getattr(rnn, f"weight_hh_l{layer}")
    states, cells = _Steps.apply(gates, weight, sizes, *(start or (None, None)))
    return states, cells


class _Steps(torch.autograd.Function):
    """i, f, o = sigmoid(x + W h);  g = tanh(x + W h);  c' = f c + i g;  h' = o tanh(c')

    Left to autograd, each step would make a gradient of the whole weight. Here one product does so for all steps.
    """

    @staticmethod
    def forward(
        context: Any, gates: Tensor, weight: Tensor, sizes: list[int], state: Tensor | None, cell: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        gates, context.sizes, context.has_start = gates.detach(), sizes, state is not None
        states, cells, squashed = (gates.new_empty(len(gates), weight.shape[1]) for _ in range(3))
        blank = gates.new_zeros(sizes[0], weight.shape[1])
        start = (blank, blank) if state is None or cell is None else (state, cell)
        h, c, transposed = *start, weight.T
        parts = gates, gates.chunk(2, dim=1)[0], *gates.chunk(4, dim=1), states, cells, squashed
        for own, i_and_f, i, f, g, o, next_h, next_c, tanh_c in _by_step(parts, sizes):
            if h is not blank:
                own.addmm_(h[: len(own)], transposed)
            i_and_f.sigmoid_()
            c = torch.mul(i, g.tanh_(), out=next_c).addcmul_(f, c[: len(own)])
            h = torch.mul(o.sigmoid_(), torch.tanh(c, out=tanh_c), out=next_h)
        context.save_for_backward(gates, weight, states, cells, squashed, *start)
        return states, cells

    @staticmethod
    def backward(context: Any, d_states: Tensor, d_cells: Tensor) -> tuple[Tensor | None, ...]:
        gates, weight, states, cells, squashed, first_h, first_c = context.saved_tensors
        sizes: list[int] = context.sizes

        def before(values: Tensor, first: Tensor) -> Tensor:
            return torch.cat([each[:size] for each, size in zip([first, *values.split(sizes)], sizes, strict=False)])

        # Each gate's derivative, still to be multiplied by the cell's gradient or, for o, by the state's.
        i, f, g, o = gates.chunk(4, dim=1)
        d_gates = torch.empty_like(gates)
        d_i, d_f, d_g, d_o = d_gates.chunk(4, dim=1)
        aten.sigmoid_backward.grad_input(g, i, grad_input=d_i)
        aten.sigmoid_backward.grad_input(before(cells, first_c), f, grad_input=d_f)
        aten.tanh_backward.grad_input(i, g, grad_input=d_g)
        aten.sigmoid_backward.grad_input(squashed, o, grad_input=d_o)
        d_ifg = d_gates.unflatten(1, (4, -1))[:, :3]
        parts = d_gates, d_ifg, d_o, f, aten.tanh_backward(o, squashed), d_states.clone(), d_cells.clone()
        later = None
        for own, ifg, own_o, forget, slope, d_h, d_c in reversed(_by_step(parts, sizes)):
            if later:
                d_h[: len(later[0])].addmm_(later[0], weight)
                d_c[: len(later[0])].addcmul_(*later[1:])
            ifg.mul_(d_c.addcmul_(d_h, slope)[:, None])
            own_o.mul_(d_h)
            later = own, d_c, forget
        if context.has_start:
            return d_gates, d_gates.T @ before(states, first_h), None, own @ weight, d_c * forget
        return d_gates, d_gates[sizes[0] :].T @ before(states, first_h)[sizes[0] :], None, None, None


def _by_step(tensors: Sequence[Tensor], sizes: list[int]) -> list[tuple[Tensor, ...]]:
    return list(zip(*(each.split(sizes) for each in tensors), strict=True))
