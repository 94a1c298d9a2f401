"""Lists of different lengths as one tensor."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from mmdialog.core.encoded import Encoded, sum_losses

STEPS_MULTIPLE = 4
"""A CPU compiles an RNN kernel for each new shape, which takes longer than running it. Rounded shapes recur."""
_ROWS_MULTIPLE = 8
_STEPS_WORTH_A_CALL = 512


class Padded(NamedTuple):
    ids: Tensor
    """(rows, steps), with zeros after each row's end."""
    mask: Tensor
    """(rows, steps): True at real steps, False at padding."""


def rounded_up(count: int, multiple: int) -> int:
    return count + -count % multiple


def pad_ids(rows: Sequence[Sequence[int]], multiple: int = 1) -> Padded:
    """The number of steps is rounded up to a `multiple`."""
    lengths = np.array([len(row) for row in rows], dtype=np.int64)
    mask = np.arange(rounded_up(int(lengths.max(initial=1)), multiple)) < lengths[:, None]
    ids = np.zeros(mask.shape, dtype=np.int64)
    ids[mask] = list(chain.from_iterable(rows))
    return Padded(torch.from_numpy(ids), torch.from_numpy(mask))


def groups_by_length(lengths: Sequence[int]) -> list[list[int]]:
    """The rows, shortest first, split wherever that saves more padding than another RNN call costs."""

    def split(rows: list[int]) -> list[list[int]]:
        cuts = range(_ROWS_MULTIPLE, len(rows), _ROWS_MULTIPLE)
        saving, cut = max(((cut * (lengths[rows[-1]] - lengths[rows[cut - 1]]), cut) for cut in cuts), default=(0, 0))
        return [rows] if saving < _STEPS_WORTH_A_CALL else split(rows[:cut]) + split(rows[cut:])

    return split(sorted(range(len(lengths)), key=lengths.__getitem__))


def stacked(parts: Sequence[Encoded]) -> Encoded:
    """The rows of all, padded to the most steps, and the sums of their losses."""

    def joined(tensors: list[Tensor | None]) -> Tensor | None:
        return _rows_of_all(real) if (real := [each for each in tensors if each is not None]) else None

    if len(parts) == 1:
        return parts[0]
    return Encoded(
        torch.cat([part.vector for part in parts]),
        joined([part.states for part in parts]),
        joined([part.mask for part in parts]),
        joined([part.weights for part in parts]),
        sum_losses([term for part in parts for term in part.losses.items()]),
    )


def ungrouped(groups: Sequence[Padded]) -> Padded:
    return Padded(_rows_of_all([each.ids for each in groups]), _rows_of_all([each.mask for each in groups]))


def _rows_of_all(tensors: Sequence[Tensor]) -> Tensor:
    steps = max(each.shape[1] for each in tensors)
    return torch.cat([pad(each, (0, 0) * (each.ndim - 2) + (0, steps - each.shape[1])) for each in tensors])
