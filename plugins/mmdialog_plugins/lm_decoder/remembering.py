"""What a decoder keeps between replies, in bounded memory: encoded frames, and the keys and values of prompts."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import torch
from torch import Tensor

from mmdialog.nn import Sequences, weights_stamp
from mmdialog_plugins.lm_decoder.generating import Search, generate
from mmdialog_plugins.lm_decoder.network import Network


class RecentlyUsed[Value]:
    """Past its bound, it forgets what was used longest ago. A copy starts empty."""

    def __init__(self, most_bytes: int) -> None:
        self.most_bytes = most_bytes
        self.entries: dict[Hashable, tuple[Value, int]] = {}
        """Each value with its size, the latest used last."""

    def __reduce__(self) -> tuple[Any, ...]:
        return RecentlyUsed, (self.most_bytes,)

    def take(self, key: Hashable) -> Value | None:
        return self.entries.pop(key, (None, 0))[0]

    def put(self, key: Hashable, value: Value, size: int) -> None:
        self.entries[key] = value, size
        while sum(each for _, each in self.entries.values()) > self.most_bytes:
            self.take(key if size > self.most_bytes else next(iter(self.entries)))


class _Prefix(NamedTuple):
    tokens: Tensor
    soft: Tensor | None
    layers: list[tuple[Tensor, Tensor]]


class Prefixes:
    """A follow-up's prompt begins as the last one did, so only its new tokens are computed."""

    def __init__(self, most_bytes: int) -> None:
        self.kept: RecentlyUsed[_Prefix] = RecentlyUsed(most_bytes)
        self._stamp: object = None

    def generate(self, network: Network, prompt: list[int], soft: Tensor | None, search: Search) -> Sequences:
        from transformers import DynamicCache, DynamicLayer

        cache: Any = DynamicCache(config=network.config)
        # A recurrent state or a window cannot be wound back to where two prompts part.
        if any(type(layer) is not DynamicLayer for layer in cache.layers):
            return generate(network, [prompt], soft, search)
        self._forget_if_changed(network)
        shared = {key: _shared(prefix, prompt[:-1], soft) for key, (prefix, _) in self.kept.entries.items()}
        if (best := max(shared, key=shared.__getitem__, default=None)) and shared[best]:
            for number, layer in enumerate(self.kept.entries[best][0].layers):
                cache.update(layer[0][:, :, : shared[best]], layer[1][:, :, : shared[best]], number)
        found = generate(network, [prompt], soft, search, cache=cache)
        if best and 2 * shared[best] > len(self.kept.entries[best][0].tokens):
            self.kept.take(best)  # The new one holds most of it.
        # Of several hypotheses, only the prompt is common to all.
        known = prompt + (found[0][0][0] if search.width == 1 else [])
        if all(each.get_seq_length() >= len(known) for each in cache.layers):
            layers = [(_start(each.keys, len(known)), _start(each.values, len(known))) for each in cache.layers]
            size = sum(each.nbytes for layer in layers for each in layer) + (0 if soft is None else soft.nbytes)
            self.kept.put(object(), _Prefix(torch.tensor(known), soft, layers), size)
        return found

    def _forget_if_changed(self, network: Network) -> None:
        device = network.model.device.type
        stamp = weights_stamp(network.parameters()), torch.is_autocast_enabled(device), torch.get_autocast_dtype(device)
        if stamp != self._stamp:
            self._stamp = stamp
            self.kept.entries.clear()


def _start(states: Any, length: int) -> Tensor:
    own: Tensor = states[:1, :, :length].clone()
    return own


def _shared(prefix: _Prefix, prompt: list[int], soft: Tensor | None) -> int:
    """How many tokens the two begin with. Soft tokens must have the same content as well as the same number."""
    length = min(len(prefix.tokens), len(prompt))
    tokens = prefix.tokens[:length]
    is_same = tokens == torch.tensor(prompt[:length])
    if soft is not None and prefix.soft is not None:
        rows = min(len(soft), len(prefix.soft))
        is_same_row = (soft[:rows] == prefix.soft[:rows]).all(dim=1).cpu()
        is_same &= (tokens >= 0) | is_same_row[(-1 - tokens).clamp(0, rows - 1)]
    return int(is_same.cumprod(dim=0).sum())
