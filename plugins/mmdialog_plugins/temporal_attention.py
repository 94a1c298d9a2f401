"""Attention over the frames of a video or audio stream, as in the AVSD baseline (Hori et al. 2019)."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import torch
from pydantic import PositiveInt
from torch import Tensor, nn
from torch.nn.functional import one_hot

from mmdialog import Dropout, Encoded, Encoder, Registry, Setup, hookimpl
from mmdialog.nn import AdditiveScore, Frames, Linear, Recurrent, StreamInput, masked_softmax


class Streams(NamedTuple):
    states: Tensor
    """(streams, frames, width)"""
    keys: Tensor
    """(streams, frames, attention)"""
    mask: Tensor


class TemporalAttention(Encoder):
    """A stream as the sum of its frames, weighted by how well each answers the query.

    h_t = tanh(W x_t + b);  alpha = softmax_t(w . tanh(W_h h_t + W_q q));  s = sum_t alpha_t h_t
    """

    class Options(Encoder.Options):
        type: Literal["temporal_attention"] = "temporal_attention"
        query: str | None = "question"
        """The encoder whose output steers the attention."""
        projection: PositiveInt = 512
        lstm: PositiveInt | None = None
        """Cells in each direction of a BiLSTM over the projected frames. Default: none."""
        attention: PositiveInt = 128
        dropout: Dropout = 0.0
        """On the projected frames."""

    reads = "stream"
    takes_query = "always"

    def __init__(self, options: Options, setup: Setup, query_width: int) -> None:
        super().__init__(options, setup, query_width)
        assert options.source
        self.input = StreamInput(options.source, setup)
        self.project = nn.Sequential(
            Linear(self.input.width, options.projection), nn.Tanh(), nn.Dropout(options.dropout)
        )
        self.rnn = Recurrent("lstm", options.projection, options.lstm, 1, True, 0.0) if options.lstm else None
        self.width = self.rnn.width if self.rnn else options.projection
        self.keys = Linear(self.width, options.attention)
        self.score = AdditiveScore(query_width, options.attention)

    def collate(self, values: Sequence[str]) -> Frames:
        return self.input.collate(values)

    def encode(self, table: Frames) -> Streams:
        states = table.padded(self.project(table.features))
        if self.rnn:
            states = self.rnn(states, table.mask).states
        return Streams(states, self.keys(states), table.mask)

    def read(self, rows: Streams, index: Tensor, query: Tensor | None) -> Encoded:
        mask = rows.mask.index_select(0, index)
        weights = masked_softmax(self.score(rows.keys.index_select(0, index), query), mask)
        # One product over all streams, with zero weight on the others, spares copying the frames for each use.
        spread = one_hot(index, len(rows.states))[..., None] * weights[:, None]
        return Encoded(torch.einsum("ust,stw->uw", spread.to(rows.states.dtype), rows.states), None, mask, weights)


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(TemporalAttention)
