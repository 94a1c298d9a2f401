"""Attention over words, attributes, time or modalities: a masked softmax over a set of vectors."""

import torch
from torch import Tensor, nn

from mmdialog.core.encoded import Encoded


def masked_softmax(scores: Tensor, mask: Tensor | None = None) -> Tensor:
    """Weights over the last dimension. `mask` is False at padding, which gets exactly zero."""
    return torch.softmax(scores if mask is None else scores.masked_fill(~mask, -torch.inf), dim=-1)


def attend(scores: Tensor, states: Tensor, mask: Tensor | None = None) -> Encoded:
    """The sum of `states` (..., set, width), weighted by the softmax of `scores` (..., set)."""
    weights = masked_softmax(scores, mask)
    vector = (weights.unsqueeze(-2).to(states.dtype) @ states).squeeze(-2)
    return Encoded(vector, states, mask, weights)


class AdditiveScore(nn.Module):
    """w . tanh(key + W query), for keys that the caller has projected to `width` once."""

    def __init__(self, query_width: int, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(query_width, width, bias=False)
        self.score = nn.Linear(width, 1, bias=False)

    def forward(self, keys: Tensor, query: Tensor) -> Tensor:
        """keys (..., set, width) and query (..., query width) to scores (..., set)."""
        scores: Tensor = (keys + self.query(query).unsqueeze(-2)).tanh_() @ self.score.weight[0]
        return scores
