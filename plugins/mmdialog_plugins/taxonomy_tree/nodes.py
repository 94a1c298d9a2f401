"""Sibling nodes of the tree, run for a whole batch in one call."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d


class Blocks(NamedTuple):
    """Rows in blocks of one size. A block's rows share a node, so its kernel is fetched once for them all."""

    nodes: Tensor
    """(blocks,)"""
    rows: Tensor
    """(block size, blocks). Row 0 fills the places that a node's last block leaves over."""
    places: Tensor
    """(rows,): where each row stands in the flattened `rows`."""


def in_blocks(node_of_row: Sequence[int]) -> Blocks:
    order = np.argsort(node_of_row, kind="stable")
    nodes, counts = np.unique(node_of_row, return_counts=True)
    # Larger blocks fetch fewer kernels but leave more places over. The root of a node's mean load balances the two.
    size = int(1.5 * counts.mean() ** 0.5)
    blocks = -(-counts // size)
    left_over = blocks * size - counts
    slots = np.arange(len(order)) + np.repeat(left_over.cumsum() - left_over, counts)
    places = np.empty_like(order)
    places[order] = slots % size * blocks.sum() + slots // size
    rows = np.zeros((size, blocks.sum()), dtype=np.int64)
    rows.flat[places] = np.arange(len(order))
    return Blocks(*map(torch.from_numpy, (nodes.repeat(blocks), rows, places)))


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

    def forward(self, maps: Tensor, blocks: Blocks) -> Tensor:
        """maps (rows, channels, height, width). The blocks are the groups of one convolution."""
        weight, bias = self.weight.index_select(0, blocks.nodes), self.bias.index_select(0, blocks.nodes)
        grouped = maps.contiguous().index_select(0, blocks.rows.flatten()).unflatten(0, blocks.rows.shape)
        if maps.shape[-1] == weight.shape[-1] == 1:  # A matrix product is several times quicker here.
            products = torch.baddbmm(bias[:, None], grouped.flatten(2).transpose(0, 1), weight.flatten(2).mT)
            outputs = products.transpose(0, 1)[..., None, None]
        else:
            outputs = conv2d(grouped.flatten(1, 2), weight.flatten(0, 1), bias.flatten(), 1, self.padding, 1, len(bias))
        return outputs.reshape(blocks.rows.numel(), -1, *outputs.shape[-2:]).index_select(0, blocks.places)
