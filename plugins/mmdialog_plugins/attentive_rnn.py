"""The attention-augmented RNN of UMD (Cui et al. 2019, Eq. 1-3)."""

from typing import Literal

from pydantic import PositiveInt
from torch import nn

from mmdialog import Encoded, Registry, Setup, hookimpl
from mmdialog.nn import Linear, WordRnnEncoder, attend


class AttentiveRnn(WordRnnEncoder):
    """A text as the attention-weighted sum of its RNN states.

    h = BiLSTM(words);  alpha = softmax(CNN(h));  t = sum_i alpha_i h_i
    """

    class Options(WordRnnEncoder.Options):
        type: Literal["attentive_rnn"] = "attentive_rnn"
        attention: PositiveInt = 128
        """Channels between the two 1x1 convolutions."""

    def __init__(self, options: Options, setup: Setup, query_width: int | None) -> None:
        super().__init__(options, setup, query_width)
        # A 1x1 convolution is a linear layer at each word. The last has no bias, which a softmax would ignore.
        self.cnn = nn.Sequential(
            Linear(self.width, options.attention), nn.ReLU(), nn.Linear(options.attention, 1, bias=False)
        )

    def summarise(self, read: Encoded) -> Encoded:
        assert read.states is not None
        return attend(self.cnn(read.states).squeeze(-1), read.states, read.mask)


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(AttentiveRnn)
