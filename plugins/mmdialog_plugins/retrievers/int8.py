"""Linear layers in 8-bit integers, for a CPU that multiplies those natively but has no bf16."""

import torch
from torch import Tensor, nn

_LARGEST = 127


class Int8Linear(nn.Module):
    """Each output's weights and each token's input have a scale of their own, so no result depends on its batch."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        levels, scales = _quantised(linear.weight.data)
        self.levels, self.scales = levels.T, scales.T
        self.bias = torch.zeros(()) if linear.bias is None else linear.bias.data

    def forward(self, inputs: Tensor) -> Tensor:
        levels, scales = _quantised(inputs.flatten(0, -2))
        products = torch._int_mm(levels, self.levels).float().mul_(scales)
        return torch.addcmul(self.bias, products, self.scales, out=products).view(*inputs.shape[:-1], -1)


def _quantised(rows: Tensor) -> tuple[Tensor, Tensor]:
    # Passes over memory cost as much as the products, so this makes no copy for `abs`.
    sizes = torch.maximum(rows.amax(dim=1, keepdim=True), rows.amin(dim=1, keepdim=True).neg_())
    scales = sizes.clamp_(min=1e-12).div_(_LARGEST)
    return (rows * scales.reciprocal()).round_().to(torch.int8), scales


def to_int8(model: nn.Module) -> None:
    for module in list(model.modules()):
        for name, child in module.named_children():
            if type(child) is nn.Linear:
                setattr(module, name, Int8Linear(child))
