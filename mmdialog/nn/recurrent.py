"""A stack of LSTM or GRU layers that padding cannot influence."""

from typing import Any, Literal

import torch
from torch import Tensor, nn

from mmdialog.core.encoded import Encoded

Cell = Literal["lstm", "gru"]
_CELLS: dict[Cell, type[nn.LSTM | nn.GRU]] = {"lstm": nn.LSTM, "gru": nn.GRU}
_CPU_HAS_BF16_RNNS = not torch.backends.mkldnn.is_available() or torch.ops.mkldnn._is_mkldnn_bf16_supported()
"""Without AVX-512, oneDNN still takes an LSTM under autocast, and then fails."""


class Recurrent(nn.Module):
    """Each direction is its own forward RNN, and the backward one reads each row mirrored within its length.

    Padding then always comes last, so no packing is needed: packing wants lengths on the host, and on a
    CPU it gives up the fused kernel.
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
        rows, steps = mask.shape
        starts = torch.arange(rows, device=mask.device)[:, None] * steps
        lengths = mask.sum(dim=1, keepdim=True)
        last = starts + lengths - 1
        mirrored = starts + (lengths - 1 - torch.arange(steps, device=mask.device)) % steps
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


def _take(states: Tensor, positions: Tensor) -> Tensor:
    """The states at `positions` (rows, n), which count through all rows' steps."""
    return states.flatten(0, 1).index_select(0, positions.flatten()).view(*positions.shape, -1)
