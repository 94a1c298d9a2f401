"""The utterance-level RNN of hierarchical dialog models (Cui et al. 2019, Eq. 9)."""

from functools import partial
from typing import Literal

from pydantic import PositiveInt
from torch import Tensor, nn

from mmdialog import Context, Dropout, Encoded, Registry, Setup, hookimpl
from mmdialog.nn import Cell, Recurrent


class RnnContext(Context):
    """The last state of an RNN over the utterances; two directions are projected back to `width`.

    c_i = f(c_{i-1}, u_i)
    """

    class Options(Context.Options):
        type: Literal["rnn"] = "rnn"
        cell: Cell = "lstm"
        layers: PositiveInt = 1
        bidirectional: bool = False
        dropout: Dropout = 0.0
        """On each layer's input."""

    def __init__(self, options: Options, setup: Setup, utterance_width: int) -> None:
        super().__init__(options, setup, utterance_width)
        self.rnn = Recurrent(
            options.cell, utterance_width, self.width, options.layers, options.bidirectional, options.dropout
        )
        self.project = nn.Linear(self.rnn.width, self.width) if options.bidirectional else nn.Identity()

    def forward(self, utterances: Encoded, index: Tensor, mask: Tensor) -> Encoded:
        read = self.rnn.over(partial(utterances.vector.index_select, 0), index, mask)
        return Encoded(self.project(read.vector), self.project(read.states), mask)


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(RnnContext)
