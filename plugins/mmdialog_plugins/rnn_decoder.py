"""The RNN response decoder of UMD (Cui et al. 2019, Eq. 10-13) and of the AVSD baseline."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import torch
from pydantic import PositiveInt
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from mmdialog import DecodeOptions, Dropout, Example, Hypothesis, Loss, Memory, Registry, Setup, TextDecoder, hookimpl
from mmdialog.nn import END, PAD, START, UNKNOWN, Cell, Words, beam_search, make_rnn, pad_ids

State = tuple[Tensor, ...]
"""The hidden state and, for an LSTM, the cell state: (replies, layers, hidden) each."""


class Replies(NamedTuple):
    previous: Tensor
    """(replies, steps): the start token, then each word."""
    positions: Tensor
    """(tokens,): the real steps, counted through all replies. Logits are computed only there."""
    following: Tensor
    """(tokens,): the word or end token to predict at each."""


class RnnDecoder(TextDecoder):
    """Writes a reply word by word.

    s_t = f(s_{t-1}, e_{w_{t-1}});  p(w_t) = softmax(W s_t + b);  loss = -sum_t log p(w_t)
    """

    class Options(TextDecoder.Options):
        type: Literal["rnn"] = "rnn"
        cell: Cell = "lstm"
        hidden: PositiveInt = 256
        layers: PositiveInt = 1
        conditioning: Literal["start", "step"] = "start"
        """Whether the inputs are the first state, or stand beside the word at every step."""
        readout: PositiveInt | None = None
        """The width of a linear layer before the vocabulary."""
        dropout: Dropout = 0.0
        """On the words, between layers and on the last layer's states."""

    def __init__(self, options: Options, setup: Setup, widths: Mapping[str, int]) -> None:
        super().__init__(options, setup, widths)
        self.words = Words.of(setup)
        self.at_every_step = options.conditioning == "step"
        needs_bridge = not self.at_every_step and self.input_width != options.hidden
        self.bridge = nn.Linear(self.input_width, options.hidden) if needs_bridge else nn.Identity()
        step_width = self.words.embedding_dim + (self.input_width if self.at_every_step else 0)
        self.rnn = make_rnn(options.cell, step_width, options.hidden, options.layers, options.dropout)
        self.dropout = nn.Dropout(options.dropout)
        readout = [nn.Linear(options.hidden, options.readout)] if options.readout else []
        self.logits = nn.Sequential(*readout, nn.Linear(options.readout or options.hidden, self.words.num_embeddings))

    def collate(self, examples: Sequence[Example]) -> Replies:
        texts = [self.words.vocabulary.encode(each.target.text if each.target else "") for each in examples]
        previous, mask = pad_ids([[START, *ids] for ids in texts])
        following = torch.tensor([word for ids in texts for word in (*ids, END)])
        return Replies(previous, mask.flatten().nonzero()[:, 0], following)

    def loss(self, memory: Memory, collated: Replies) -> dict[str, Loss]:
        return {"text": Loss(-self.log_prob(memory, collated).sum(), len(collated.following))}

    def log_prob(self, memory: Memory, collated: Replies) -> Tensor:
        condition = self.joined_inputs(memory)
        states, _ = self._run(collated.previous, condition, self._first_state(condition))
        logits = self.logits(self.dropout(states.flatten(0, 1).index_select(0, collated.positions)))
        surprise = cross_entropy(logits, collated.following, reduction="none")
        reply_of_token = collated.positions // collated.previous.shape[1]
        return -surprise.new_zeros(len(condition)).index_add(0, reply_of_token, surprise)

    def generate(
        self, memory: Memory, collated: Replies, options: DecodeOptions, n_best: int
    ) -> list[list[Hypothesis]]:
        def step(words: Tensor, carried: State) -> tuple[Tensor, State]:
            states, state = self._run(words[:, None], carried[0], carried[1:])
            return self.logits(states[:, 0]).log_softmax(dim=-1), (carried[0], *state)

        condition = self.joined_inputs(memory)
        start = (condition, *self._first_state(condition))
        found = beam_search(step, collated.previous[:, 0], start, END, [PAD, UNKNOWN, START], options, n_best)
        return [[Hypothesis(self.words.vocabulary.decode(ids), score) for ids, score in each] for each in found]

    def _first_state(self, condition: Tensor) -> State:
        zeros = self.words.weight.new_zeros(len(condition), self.rnn.num_layers, self.rnn.hidden_size)
        hidden = zeros if self.at_every_step else zeros + self.bridge(condition)[:, None]
        return (hidden, hidden) if isinstance(self.rnn, nn.LSTM) else (hidden,)

    def _run(self, words: Tensor, condition: Tensor, state: State) -> tuple[Tensor, State]:
        inputs = self.dropout(self.words(words))
        if self.at_every_step:
            inputs = torch.cat([inputs, condition[:, None].expand(-1, words.shape[1], -1)], dim=-1)
        before = tuple(part.transpose(0, 1).contiguous() for part in state)
        is_lstm = isinstance(self.rnn, nn.LSTM)
        states, after = self.rnn(inputs, before if is_lstm else before[0])
        return states, tuple(part.transpose(0, 1) for part in (after if is_lstm else [after]))


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(RnnDecoder)
