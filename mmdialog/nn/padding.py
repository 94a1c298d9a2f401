"""Lists of different lengths as one tensor."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor


class Padded(NamedTuple):
    ids: Tensor
    """(rows, steps), with zeros after each row's end."""
    mask: Tensor
    """(rows, steps): True at real steps, False at padding."""


def pad_ids(rows: Sequence[Sequence[int]]) -> Padded:
    lengths = np.array([len(row) for row in rows], dtype=np.int64)
    mask = np.arange(lengths.max(initial=1)) < lengths[:, None]
    ids = np.zeros(mask.shape, dtype=np.int64)
    ids[mask] = list(chain.from_iterable(rows))
    return Padded(torch.from_numpy(ids), torch.from_numpy(mask))
