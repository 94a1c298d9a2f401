"""A stream's feature files as tensors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mmdialog.core.errors import UserError
from mmdialog.core.setup import Corpus, Setup
from mmdialog.data.streams import read_stream
from mmdialog.nn.padding import STEPS_MULTIPLE, rounded_up


class Frames(NamedTuple):
    features: Tensor
    """(frames, width): all streams end to end, so that no padding is read or projected."""
    positions: Tensor
    """(frames,): where each frame stands in the flattened `mask`."""
    mask: Tensor
    """(streams, steps): True at real frames, False at padding."""

    def padded(self, per_frame: Tensor) -> Tensor:
        """(frames, any width) to (streams, steps, that width), with zeros at padding."""
        blank = per_frame.new_zeros(self.mask.numel(), per_frame.shape[1])
        return blank.index_copy_(0, self.positions, per_frame).view(*self.mask.shape, -1)


class StreamInput:
    """Reads the stream of this name, whose width comes from the training data."""

    def __init__(self, name: str, setup: Setup) -> None:
        def width_in(corpus: Corpus) -> int:
            corpus.require("stream", name, setup.place)
            for dialog in corpus.dialogs("train"):
                if name in dialog.streams:
                    return int(read_stream(dialog.streams[name]).shape[1])
            raise UserError(f"{setup.place}: no training dialog has the stream '{name}'.")

        self.width = setup.asset(f"{name} stream width", width_in)

    def collate(self, files: Sequence[str]) -> Frames:
        streams = [read_stream(file, self.width) for file in files]
        lengths = torch.tensor([len(frames) for frames in streams])
        mask = torch.arange(rounded_up(int(lengths.max()), 4 * STEPS_MULTIPLE)) < lengths[:, None]
        features = torch.from_numpy(np.concatenate(streams, dtype=np.float32))
        return Frames(features, mask.flatten().nonzero()[:, 0], mask)
