"""A stack of LSTM or GRU layers that padding cannot influence."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

import torch
from torch import Tensor, nn

from mmdialog.core.encoded import Encoded
from mmdialog.nn.packed_lstm import Packing, input_gates, run_packed_lstm, runs_packed
from mmdialog.nn.padding import Padded, ungrouped

Cell = Literal["lstm", "gru"]
_CELLS: dict[Cell, type[nn.LSTM | nn.GRU]] = {"lstm": nn.LSTM, "gru": nn.GRU}
_CPU_HAS_BF16_RNNS = not torch.backends.mkldnn.is_available() or torch.ops.mkldnn._is_mkldnn_bf16_supported()
"""Without AVX-512, oneDNN still takes an LSTM under autocast, and then fails."""


class Recurrent(nn.Module):
    """Each direction is its own forward RNN, and the backward one reads each row mirrored within its length.

    Padding then always comes last, so torch's kernels need no packing, which would want lengths on the host.
    """

    def __init__(
        self, cell: Cell, input_width: int, hidden: int, layers: int, bidirectional: bool, dropout: float
    ) -> None:
        super().__init__()
        self.width = hidden * (2 if bidirectional else 1)
        widths = [input_width] + [self.width] * (layers - 1)
        self.forwards = nn.ModuleList(make_rnn(cell, width, hidden) for width in widths)
        self.backwards = nn.ModuleList(make_rnn(cell, width, hidden) for width in widths if bidirectional)
        self.dropout = nn.Dropout(dropout)

    def forward(self, inputs: Tensor, mask: Tensor) -> Encoded:
        """inputs (rows, steps, width); `mask` is True at real steps. `vector` holds each direction's last state."""
        if runs_packed(self.forwards[0], mask.device):
            positions = torch.arange(mask.numel()).view_as(mask)
            return self._packed(partial(inputs.flatten(0, 1).index_select, 0), positions, mask)
        last, mirrored = _last_and_mirrored(mask)
        states = inputs
        for depth, forward in enumerate(self.forwards):
            below = self.dropout(states)
            states = run_rnn(forward, below)[0]
            vector = _take(states, last)
            if self.backwards:
                backward = run_rnn(self.backwards[depth], _take(below, mirrored))[0]
                states = torch.cat([states, _take(backward, mirrored)], dim=-1)
                vector = torch.cat([vector, _take(backward, last)], dim=-1)
        return Encoded(vector.squeeze(1), states, mask)

    def over(self, look_up: Callable[[Tensor], Tensor], ids: Tensor, mask: Tensor) -> Encoded:
        """`forward` over the vectors of `ids` (rows, steps). On a CPU, an id that recurs costs less."""
        if runs_packed(self.forwards[0], mask.device):
            return self._packed(look_up, ids, mask)
        read: Encoded = self(look_up(ids.flatten()).unflatten(0, ids.shape), mask)
        return read

    def regrouped(self, groups: list[Padded]) -> list[Padded]:
        """Groups of like length as they run fastest: all in one where padding costs nothing."""
        return [ungrouped(groups)] if runs_packed(self.forwards[0], groups[0].mask.device) else groups

    def _packed(self, look_up: Callable[[Tensor], Tensor], ids: Tensor, mask: Tensor) -> Encoded:
        _, positions, sizes = Packing.of(mask)
        token_at = torch.zeros(mask.numel(), dtype=torch.int64).index_copy_(0, positions, torch.arange(len(positions)))
        last, mirrored = (token_at[each.flatten()] for each in _last_and_mirrored(mask))
        mirrored, ids = mirrored[positions], ids.flatten()[positions]
        # Dropout gives each use of an id a vector of its own.
        distinct, uses = (ids, None) if self.training and self.dropout.p else ids.unique(return_inverse=True)
        states = look_up(distinct)
        for depth, forward in enumerate(self.forwards):
            below = self.dropout(states)
            gates = input_gates(forward, below)
            states = run_packed_lstm(forward, gates if uses is None else gates.index_select(0, uses), sizes)[0]
            vector = states.index_select(0, last)
            if self.backwards:
                gates = input_gates(rnn := self.backwards[depth], below)
                backward = run_packed_lstm(
                    rnn, gates.index_select(0, mirrored if uses is None else uses[mirrored]), sizes
                )[0]
                states = torch.cat([states, backward.index_select(0, mirrored)], dim=-1)
                vector = torch.cat([vector, backward.index_select(0, last)], dim=-1)
            uses = None
        padded = states.new_zeros(mask.numel(), self.width).index_copy_(0, positions, states)
        return Encoded(vector, padded.view(*mask.shape, -1), mask)


def make_rnn(cell: Cell, input_width: int, hidden: int, layers: int = 1, dropout: float = 0.0) -> nn.LSTM | nn.GRU:
    """A batch-first RNN that starts out remembering its input.

    torch's own start shrinks the input and halves the state at each step, so that stacked RNNs give all dialogs
    nearly one vector.
    """
    rnn = _CELLS[cell](input_width, hidden, layers, batch_first=True, dropout=dropout if layers > 1 else 0.0)
    for name, parameter in rnn.named_parameters():
        if name.startswith("weight_ih"):
            nn.init.kaiming_normal_(parameter)
        elif name.startswith("bias"):
            nn.init.zeros_(parameter)
            # The second gate, in an LSTM and a GRU alike, keeps the state. It has two biases.
            nn.init.constant_(parameter[hidden : 2 * hidden], 0.75)
    return rnn


def run_rnn(rnn: nn.Module, inputs: Tensor, *state: Any) -> Any:
    """`rnn(inputs, *state)`, kept in fp32 where bf16 has no kernel.

    Autocast runs cuDNN's RNNs in fp16 whatever type it was given, and bf16 training has no loss scaler to keep
    their gradients from underflowing. In fp32, cuDNN still uses the tensor cores, through TF32.
    """
    kind = inputs.device.type
    lacks_bf16 = kind == "cuda" or (kind == "cpu" and not _CPU_HAS_BF16_RNNS)
    if lacks_bf16 and torch.is_autocast_enabled(kind) and torch.get_autocast_dtype(kind) == torch.bfloat16:
        with torch.autocast(kind, enabled=False):
            return rnn(inputs.float(), *state)
    return rnn(inputs, *state)


def _last_and_mirrored(mask: Tensor) -> tuple[Tensor, Tensor]:
    """Positions in the flattened mask: of each row's last real step, and of its steps in reverse."""
    rows, steps = mask.shape
    starts = torch.arange(rows, device=mask.device)[:, None] * steps
    lengths = mask.sum(dim=1, keepdim=True)
    return starts + lengths - 1, starts + (lengths - 1 - torch.arange(steps, device=mask.device)) % steps


def _take(states: Tensor, positions: Tensor) -> Tensor:
    """The states at `positions` (rows, n), which count through all rows' steps."""
    return states.flatten(0, 1).index_select(0, positions.flatten()).view(*positions.shape, -1)
