"""Centres and scales features."""

from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn.functional import batch_norm

from mmdialog.core.encoded import Encoded

_FEWEST_ROWS = 8


class Standardise(nn.Module):
    """Batch normalisation of (rows, width, ...), without a learned scale or shift.

    Early training grows a component that all vectors share, until it saturates the RNNs and every cosine is
    alike. Removing it keeps the differences. Outside training, a row depends only on the saved statistics.
    """

    mean: Tensor
    variance: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("variance", torch.ones(width))

    def forward(self, features: Tensor) -> Tensor:
        from_batch = self.training and len(features) >= _FEWEST_ROWS
        return batch_norm(features.to(self.mean.dtype), self.mean, self.variance, training=from_batch, eps=1e-4)


class StandardiseOutput(nn.Module):
    """Standardises a component's vector, if the recipe asks for that."""

    def __init__(self, width: int, wanted: bool) -> None:
        super().__init__()
        self.layer = Standardise(width) if wanted else nn.Identity()

    def forward(self, encoded: Encoded) -> Encoded:
        return replace(encoded, vector=self.layer(encoded.vector))
