"""What each part of a model asks of training: a learning rate of its own, and a late start."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from torch import nn

from mmdialog.core.setup import Part


def stated_for_weights(parts: Mapping[str, Part], option: str) -> dict[nn.Parameter, Any]:
    """The option's value for each weight that learns. Of parts that share a weight, the first to state one decides."""
    stated: dict[nn.Parameter, Any] = {}
    for part in parts.values():
        if value := getattr(part.options, option):
            stated = {each: value for each in part.modules[""].parameters() if each.requires_grad} | stated
    return stated


@contextmanager
def frozen_in(epoch: int, frozen_epochs: Mapping[nn.Parameter, int]) -> Iterator[None]:
    """`epoch` is counted from 0."""
    waiting = nn.ParameterList(each for each, epochs in frozen_epochs.items() if epoch < epochs).requires_grad_(False)
    try:
        yield
    finally:
        waiting.requires_grad_(True)
