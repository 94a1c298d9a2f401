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
        return Muon(groups, options.weight_decay, options.muon_momentum, dtype)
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

    def __init__(self, groups: list[dict[str, Any]], weight_decay: float, momentum: float, dtype: torch.dtype) -> None:
        """The groups that are marked `is_hidden` hold the matrices."""
        super().__init__(groups, weight_decay=weight_decay, fused=True)
        self._momentum = momentum
        self._dtype = torch.bfloat16 if dtype == torch.bfloat16 else torch.float32
        self._step_supports_amp_scaling = False  # A loss scaler must unscale, or skip, before `step`.

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in (each for each in self.param_groups if each["is_hidden"]):
            alike: defaultdict[torch.Size, list[Tensor]] = defaultdict(list)
            for matrix in (each for each in group["params"] if each.grad is not None):
                alike[matrix.shape].append(matrix)
            for shape, matrices in alike.items():
                directions = orthogonalised(torch.stack([self._look_ahead(each) for each in matrices]).to(self._dtype))
                # This scale gives an update about the size of Adam's, so one learning rate serves both.
                rate = 0.2 * max(shape) ** 0.5 * group["lr"]
                for matrix, direction in zip(matrices, directions, strict=True):
                    matrix.mul_(1 - group["lr"] * group["weight_decay"]).add_(direction, alpha=-rate)
        return super().step(closure)

    def _look_ahead(self, matrix: Tensor) -> Tensor:
        """Nesterov's momentum. It uses up the gradient, so that AdamW leaves the matrix alone."""
        gradient, matrix.grad = matrix.grad, None
        assert gradient is not None
        if not (state := self.state[matrix]):
            # AdamW expects a `step` in every state that it loads.
            state.update(momentum=torch.zeros_like(matrix), step=torch.zeros((), device=matrix.device))
        return gradient.lerp_(state["momentum"].lerp_(gradient, 1 - self._momentum), self._momentum)


def orthogonalised(matrices: Tensor) -> Tensor:
    """Each of (matrices, rows, columns) with every singular value moved near 1, by five Newton-Schulz steps.

    The cost grows with the square of the shorter side, so a large matrix is levelled in blocks of rows.
    """
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    if (blocks := matrices.shape[1] // _ROWS_IN_A_BLOCK) > 1:
        return torch.cat([orthogonalised(block) for block in matrices.tensor_split(blocks, dim=1)], dim=1)
    matrices = matrices / torch.linalg.vector_norm(matrices, dim=(1, 2), keepdim=True).clamp(min=1e-7)
    # Rounding errors grow with each step that is taken on the Gram matrix alone.
    for steps in (2, 3) if matrices.dtype == torch.float32 else (1,) * 5:
        matrices = _newton_schulz(matrices @ matrices.mT, steps) @ matrices
    return matrices


def _newton_schulz(gram: Tensor, steps: int) -> Tensor:
    """What so many steps multiply a matrix by. That depends only on its Gram matrix, which is smaller."""
    linear, cubic, quintic = _NEWTON_SCHULZ
    factor = torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic)
    factor.diagonal(dim1=1, dim2=2).add_(linear)
    return factor if steps == 1 else _newton_schulz(factor @ gram @ factor, steps - 1) @ factor
