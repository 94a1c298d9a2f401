"""Sibling nodes of the tree, run for a whole batch in one call."""

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d


class RoutedConv(nn.Module):
    """A convolution for each node. Each row runs through its own node and no other."""

    def __init__(self, nodes: int, in_channels: int, out_channels: int, kernel: int, padding: int = 0) -> None:
        super().__init__()
        self.padding = padding
        # Siblings start with one kernel, so that a rare node is not a random projection beside trained ones.
        # Their biases differ, which is all that tells items without a photo apart at first.
        kernels = torch.randn(out_channels, in_channels, kernel, kernel) / (in_channels * kernel**2) ** 0.5
        self.weight = nn.Parameter(kernels.repeat(nodes, 1, 1, 1, 1))
        self.bias = nn.Parameter(torch.randn(nodes, out_channels))

    def forward(self, maps: Tensor, nodes: Tensor) -> Tensor:
        """maps (rows, channels, height, width); nodes (rows,). The rows are the groups of one convolution."""
        weight, bias = self.weight.index_select(0, nodes), self.bias.index_select(0, nodes)
        if maps.shape[-1] == weight.shape[-1] == 1:  # A matrix product is several times quicker here.
            return torch.baddbmm(bias[..., None], weight.flatten(2), maps.flatten(2))[..., None]
        joined = maps.flatten(0, 1)[None]
        outputs = conv2d(joined, weight.flatten(0, 1), bias.flatten(), padding=self.padding, groups=len(nodes))
        return outputs.reshape(len(nodes), -1, *outputs.shape[2:])
