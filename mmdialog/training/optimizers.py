"""The optimisers and their learning rate: AdamW, alone or with Muon for the hidden matrices."""

import math
from collections import defaultdict
from collections.abc import Mapping
from operator import attrgetter
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import AdamW

from mmdialog.core.recipe import TrainOptions

_MOMENTUM = 0.95
_NEWTON_SCHULZ = 3.4445, -4.7750, 2.0315
_ROWS_IN_A_BLOCK = 256


def make_optimizer(
    model: nn.Module, options: TrainOptions, dtype: torch.dtype, own_rates: Mapping[nn.Parameter, float] = {}
) -> AdamW:
    """Each group has its `peak_lr`, which `schedule_factor` scales."""
    hidden = hidden_matrices(model) if options.optimizer == "muon" else set()
    members: defaultdict[tuple[bool, float], list[nn.Parameter]] = defaultdict(list)
    for parameter in filter(attrgetter("requires_grad"), model.parameters()):
        members[parameter in hidden, own_rates.get(parameter, options.learning_rate)].append(parameter)
    groups = [{"params": own, "peak_lr": rate, "is_hidden": is_hidden} for (is_hidden, rate), own in members.items()]
    if options.optimizer == "muon":
        return Muon(groups, options.weight_decay, dtype)
    return AdamW(groups, weight_decay=options.weight_decay, fused=True)


def schedule_factor(options: TrainOptions, step: int, total_steps: int) -> float:
    """For `step`, counted from 0. It depends on nothing else, so it needs no saved state."""
    if step < options.warmup_steps:
        return (step + 1) / options.warmup_steps
    done = (step - options.warmup_steps) / (total_steps - options.warmup_steps)
    return {"constant": 1.0, "linear": 1 - done, "cosine": (1 + math.cos(math.pi * done)) / 2}[options.schedule]


def hidden_matrices(model: nn.Module) -> set[nn.Parameter]:
    """The weights of linear layers and RNNs, less those that are, or are tied to, an embedding or another table."""
    maps: set[nn.Parameter] = set()
    tables: set[nn.Parameter] = set()
    for module in model.modules():
        if isinstance(module, nn.Embedding | nn.EmbeddingBag) or getattr(module, "is_table", False):
            tables.update(module.parameters())
        elif isinstance(module, nn.Linear | nn.RNNBase):
            maps.update(each for each in module.parameters() if each.ndim == 2 and min(each.shape) > 1)
    return maps - tables


class Muon(AdamW):
    """Steps each matrix along its orthogonalised momentum (Jordan et al. 2024), and the rest with AdamW.

    torch's own Muon takes matrices only, and always computes in bf16, which most CPUs do very slowly.
    """

    def __init__(self, groups: list[dict[str, Any]], weight_decay: float, dtype: torch.dtype) -> None:
        """The groups that are marked `is_hidden` hold the matrices."""
        super().__init__(groups, weight_decay=weight_decay, fused=True)
        self._dtype = torch.bfloat16 if dtype == torch.bfloat16 else torch.float32
        self._step_supports_amp_scaling = False  # A loss scaler must unscale, or skip, before `step`.

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group, matrix in ((own, each) for own in self.param_groups if own["is_hidden"] for each in own["params"]):
            if matrix.grad is None:
                continue
            if not (state := self.state[matrix]):
                # AdamW expects a `step` in every state that it loads.
                state.update(momentum=torch.zeros_like(matrix), step=torch.zeros((), device=matrix.device))
            momentum = state["momentum"].lerp_(matrix.grad, 1 - _MOMENTUM)
            direction = orthogonalised(matrix.grad.lerp(momentum, _MOMENTUM).to(self._dtype))
            # This scale gives an update about the size of Adam's, so one learning rate serves both.
            scale = 0.2 * max(matrix.shape) ** 0.5
            matrix.mul_(1 - group["lr"] * group["weight_decay"]).add_(direction, alpha=-group["lr"] * scale)
            matrix.grad = None
        return super().step(closure)


def orthogonalised(matrix: Tensor) -> Tensor:
    """The matrix with every singular value moved near 1, by five Newton-Schulz steps.

    The cost grows with the square of the shorter side, so a large matrix is levelled in blocks of rows.
    """
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    if (blocks := len(matrix) // _ROWS_IN_A_BLOCK) > 1:
        return torch.cat([orthogonalised(block) for block in matrix.contiguous().tensor_split(blocks)])
    linear, cubic, quintic = _NEWTON_SCHULZ
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix
