"""Attention within prefix trees. It stands in for the model's own, through transformers' `AttentionInterface`.

Every other layer treats tokens one by one, so it runs on a single row that holds all the trees.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

_ROWS_WORTH_A_KERNEL = 24


@dataclass
class Cache:
    """Each layer's keys and values, (heads, slots, width). A tree owns a range of slots, and only appends to it."""

    slots: int
    layers: list[tuple[Tensor, Tensor]] = field(default_factory=list)

    def write(self, layer: int, slots: Tensor, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        if layer == len(self.layers):
            self.layers.append((self._empty(keys), self._empty(values)))
        all_keys, all_values = self.layers[layer]
        all_keys[:, slots], all_values[:, slots] = keys, values
        return all_keys, all_values

    def _empty(self, like: Tensor) -> Tensor:
        return like.new_empty(len(like), self.slots, like.shape[-1])


class TreeAttention:
    """The attention of one forward pass."""

    def __init__(self, masks: Sequence[Tensor], cache: Cache | None = None, starts: Sequence[int] = ()) -> None:
        """Each tree's mask is (new tokens, all tokens), True where one sees the other. The new ones come last.

        `starts` has each tree's first slot in the `cache`.
        """
        self.masks, self.cache = masks, cache
        self.sizes = [len(mask) for mask in masks]
        self.layer = 0
        self.biases: list[Tensor] = []
        if cache:
            self.ranges = [slice(start, start + mask.shape[1]) for start, mask in zip(starts, masks, strict=True)]
            new = [
                torch.arange(each.stop - size, each.stop) for each, size in zip(self.ranges, self.sizes, strict=True)
            ]
            self.slots = torch.cat(new).to(masks[0].device)

    def __call__(self, queries: Tensor, keys: Tensor, values: Tensor, scale: float | None, dropout: float) -> Tensor:
        """Three of (heads, tokens, width) to (tokens, heads, width). Tokens after the last tree are padding."""
        queries, keys = queries.to(values.dtype), keys.to(values.dtype)
        real = sum(self.sizes)
        sizes = [*self.sizes, queries.shape[1] - real]
        if self.cache:
            keys, values = self.cache.write(self.layer, self.slots, keys[:, :real], values[:, :real])
            seen = [(keys[:, each], values[:, each]) for each in self.ranges]
        else:
            seen = list(zip(keys.split(sizes, dim=1), values.split(sizes, dim=1), strict=True))
        if not self.layer:
            self.biases = [_bias(mask, len(queries) // len(keys), values.dtype) for mask in self.masks]
        self.layer += 1
        outputs = [
            _attend(asking, *pair, bias, scale or queries.shape[-1] ** -0.5, dropout).transpose(0, 1)
            for asking, pair, bias in zip(queries.split(sizes, dim=1), seen, self.biases, strict=False)
        ]
        return torch.cat([*outputs, outputs[0].new_zeros(sizes[-1], *outputs[0].shape[1:])])


def _bias(mask: Tensor, sharing_heads: int, dtype: torch.dtype) -> Tensor:
    return torch.zeros_like(mask, dtype=dtype).masked_fill_(~mask, -torch.inf).repeat(sharing_heads, 1)


def _attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor, scale: float, dropout: float) -> Tensor:
    # The query heads that share one head of keys become one longer head, so the keys are not repeated.
    rows = queries.reshape(len(keys), -1, queries.shape[-1])
    if rows.is_cpu and rows.dtype == torch.bfloat16 and len(bias) >= _ROWS_WORTH_A_KERNEL:
        # Plain products go through oneDNN, and are twice as quick here as torch's fused kernel.
        weights = torch.baddbmm(bias, rows, keys.mT, alpha=scale).softmax(dim=-1)
        outputs = nn.functional.dropout(weights, dropout) @ values
    else:
        outputs = scaled_dot_product_attention(rows[None], keys[None], values[None], bias, dropout, scale=scale)
    return outputs.reshape(*queries.shape[:2], -1)


def tree_attention(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    *,
    trees: TreeAttention,
    scaling: float | None = None,
    dropout: float = 0.0,
    **more: Any,
) -> tuple[Tensor, None]:
    """What transformers calls in each layer. `trees` is passed down from the model's `forward`."""
    if any(more.get(name) is not None for name in ("softcap", "s_aux", "position_bias")):
        raise NotImplementedError("its attention has a cap, sinks or a position bias")
    return trees(query.squeeze(0), key.squeeze(0), value.squeeze(0), scaling, dropout)[None], None
