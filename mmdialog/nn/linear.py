"""The large products: a linear layer that suits CPUs, and the loss over a vocabulary."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, pad

_HAS_WIDE_CORES = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"
# In fp32 torch uses MKL, which is the quicker library on Intel's cores but leaves half of the width of AMD's idle.
_PREFERS_ONEDNN = "intel" not in str(torch.cpu.get_capabilities().get("cpu_name")).lower()
_PRODUCTS_OF_A_LARGE_CALL = 2**24


def as_table[Layer: nn.Module](layer: Layer) -> Layer:
    """Marks a layer that has a row for each word. Like an embedding, it is no hidden matrix, so Muon leaves it out."""
    vars(layer)["is_table"] = True
    return layer


def extra_rows(count: int) -> int:
    """oneDNN compiles a kernel for each new shape, so rows are rounded up, by at most a sixteenth."""
    return -count % (1 << max(count.bit_length() - 5, 0))


def onednn_is_quicker() -> bool:
    """Whether this CPU's products, in the precision now in force, are quicker in oneDNN than in torch's default."""
    return torch.is_autocast_enabled("cpu") or (_HAS_WIDE_CORES and _PREFERS_ONEDNN)


class Linear(nn.Linear):
    """`torch.nn.Linear`, with the same weights and results. It is up to twice as quick on large inputs on a CPU."""

    def forward(self, input: Tensor) -> Tensor:
        is_large = input.numel() * self.out_features >= _PRODUCTS_OF_A_LARGE_CALL
        in_low_precision = torch.is_autocast_enabled("cpu")
        uses_onednn = _HAS_WIDE_CORES and input.is_cpu and onednn_is_quicker()
        if not (uses_onednn and is_large and input.dtype != torch.float64):
            return super().forward(input)
        rows = input.reshape(-1, self.in_features)
        count = len(rows)
        extra = extra_rows(count)
        if in_low_precision:
            rows = rows.to(torch.get_autocast_dtype("cpu"))
        rows = pad(rows, (0, 0, 0, extra)) if extra else rows
        if in_low_precision:
            outputs = super().forward(rows)
        else:
            outputs = linear(rows.contiguous().to_mkldnn(), self.weight, self.bias).to_dense()
        return (outputs[:count] if extra else outputs).view(*input.shape[:-1], -1)


def cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    """(rows,): -log softmax(logits)[target], in at least fp32."""
    values: Tensor = _CrossEntropy.apply(logits, targets[:, None])
    return values


class _CrossEntropy(torch.autograd.Function):
    """`cross_entropy`, whose own backward pass builds the one-hot targets at the vocabulary's full width."""

    @staticmethod
    def forward(context: Any, logits: Tensor, targets: Tensor) -> Tensor:
        log_probs = logits.log_softmax(dim=1, dtype=torch.promote_types(logits.dtype, torch.float32))
        context.save_for_backward(log_probs, targets)
        return -log_probs.gather(1, targets)[:, 0]

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        log_probs, targets = context.saved_tensors
        return log_probs.exp().mul_(gradient[:, None]).scatter_add_(1, targets, -gradient[:, None]), None
