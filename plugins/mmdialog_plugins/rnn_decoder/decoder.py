"""The decoder."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
import torch
from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor, nn

from mmdialog import DecodeOptions, Dropout, Example, Hypothesis, Loss, Memory, Setup, TextDecoder, UserError
from mmdialog.nn import (
    END,
    PAD,
    START,
    STEPS_MULTIPLE,
    UNKNOWN,
    AdditiveScore,
    Cell,
    Linear,
    Packing,
    Padded,
    State,
    Words,
    as_table,
    attend,
    cross_entropy,
    decode_tokens,
    groups_by_length,
    input_gates,
    make_rnn,
    pad_ids,
    run_packed_lstm,
    run_rnn,
    runs_packed,
    sampling_seeds,
    ungrouped,
)
from mmdialog_plugins.rnn_decoder.policy import policy_loss


class Group(NamedTuple):
    """Replies of like length."""

    replies: Tensor
    previous: Padded
    """The start token, then each word."""
    positions: Tensor
    """(tokens,): the real steps, counted through the group. Logits are computed only there."""


class Replies(NamedTuple):
    words: Tensor
    """(replies, words), padded."""
    groups: list[Group]
    seeds: list[int]
    following: Tensor
    """(tokens,): the word or end token to predict at each real step, group after group."""
    reply_of_token: Tensor
    is_learned: Tensor
    """(tokens,): 0 past `model.words.max_length`. Those tokens count in `log_prob`, but not in the loss."""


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
        attention: PositiveInt | None = None
        """The width of additive attention (Bahdanau et al. 2015) over the first input's states. Default: none."""
        readout: PositiveInt | None = None
        """The width of a linear layer before the vocabulary."""
        dropout: Dropout = 0.0
        """On the words, between layers and on the last layer's states."""
        policy_weight: NonNegativeFloat = 0.0
        """The weight of a further loss, 1 - BLEU of sampled replies, that is lowered by policy gradient."""

    def __init__(self, options: Options, setup: Setup, widths: Mapping[str, int]) -> None:
        super().__init__(options, setup, widths)
        self.words = Words.of(setup)
        self.at_every_step = options.conditioning == "step"
        needs_bridge = not self.at_every_step and self.input_width != options.hidden
        self.bridge = Linear(self.input_width, options.hidden) if needs_bridge else nn.Identity()
        step_width = self.words.embedding_dim + (self.input_width if self.at_every_step else 0)
        self.policy_weight = options.policy_weight
        self.attention = None
        if options.attention:
            self.keys = Linear(widths[self.inputs[0]], options.attention)
            self.attention = AdditiveScore(options.hidden, options.attention)
            step_width += self.keys.in_features
        self.rnn = make_rnn(options.cell, step_width, options.hidden, options.layers, options.dropout)
        self.dropout = nn.Dropout(options.dropout)
        readout = [Linear(options.hidden, options.readout)] if options.readout else []
        output = as_table(Linear(options.readout or options.hidden, self.words.num_embeddings))
        self.logits = nn.Sequential(*readout, output)

    def collate(self, examples: Sequence[Example]) -> Replies:
        vocabulary = self.words.vocabulary
        most = vocabulary.options.max_length
        texts = [vocabulary.encode(each.target.text if each.target else "", whole=True) for each in examples]
        # A reply that is cut does not end there, so its end token is not learned either.
        learned = [len(ids) + 1 if len(ids) <= most else most for ids in texts]
        if self.training:
            texts = [ids[:most] for ids in texts]
        # Attention looks at the previous state, so only without it can all steps run in one call.
        grouped = [list(range(len(texts)))] if self.attention else groups_by_length([len(ids) for ids in texts])
        groups = []
        for rows in grouped:
            previous = pad_ids([[START, *texts[row]] for row in rows], 1 if self.attention else STEPS_MULTIPLE)
            groups.append(Group(torch.tensor(rows), previous, previous.mask.flatten().nonzero()[:, 0]))
        tokens = [
            (word, row, place < learned[row])
            for rows in grouped
            for row in rows
            for place, word in enumerate((*texts[row], END))
        ]
        words = pad_ids([ids[:most] for ids in texts]).ids
        seeds = sampling_seeds([turn.text for turn in each.turns] for each in examples if not each.target)
        return Replies(words, groups, seeds, *torch.from_numpy(np.array(tokens).T.copy()))

    def loss(self, memory: Memory, collated: Replies) -> dict[str, Loss]:
        learned = collated.is_learned
        losses = {"text": Loss((self._cross_entropies(memory, collated) * learned).sum(), learned.sum())}
        if weight := self.policy_weight:
            missed = policy_loss(self._step, self._start(memory), collated.words, sample=self.training)
            losses["policy"] = Loss(weight * missed, weight * len(collated.words))
        return losses

    def log_prob(self, memory: Memory, collated: Replies) -> Tensor:
        by_token = self._cross_entropies(memory, collated)
        return -by_token.new_zeros(len(collated.words)).index_add(0, collated.reply_of_token, by_token)

    def generate(
        self, memory: Memory, collated: Replies, options: DecodeOptions, n_best: int
    ) -> list[list[Hypothesis]]:
        first, banned = torch.full_like(collated.words[:, 0], START), [PAD, UNKNOWN, START]
        found = decode_tokens(self._step, first, self._start(memory), END, banned, options, n_best, collated.seeds)
        return [[Hypothesis(self.words.vocabulary.decode(ids), score) for ids, score in each] for each in found]

    def _cross_entropies(self, memory: Memory, collated: Replies) -> Tensor:
        start = self._start(memory)
        if self._runs_packed():
            real = self._packed_states(collated.groups, start)
        else:
            real = torch.cat([self._real_states(group, start) for group in collated.groups])
        return cross_entropy(self.logits(self.dropout(real)), collated.following)

    def _start(self, memory: Memory) -> State:
        """The RNN's state as (replies, 1 or 2, layers, hidden); the inputs; then any keys, states and mask.

        Where the RNN runs packed, the inputs' share of its gates stands in their place. It is empty unless they
        are read at every step.
        """
        inputs = self.joined_inputs(memory)
        parts = 2 if isinstance(self.rnn, nn.LSTM) else 1
        state = self.words.weight.new_zeros(len(inputs), parts, self.rnn.num_layers, self.rnn.hidden_size)
        if not self.at_every_step:
            state = state + self.bridge(inputs)[:, None, None]
        if self._runs_packed() and self.at_every_step:
            return state, input_gates(self.rnn, inputs, first_column=self.words.embedding_dim)
        if self._runs_packed():
            return state, inputs[:, :0]
        if self.attention is None:
            return state, inputs
        attended = memory[self.inputs[0]]
        if attended.states is None or attended.mask is None:
            raise UserError(f"model.decoders.text.attention: '{self.inputs[0]}' has no states to attend to.")
        return state, inputs, self.keys(attended.states), attended.states, attended.mask

    def _real_states(self, group: Group, start: State) -> Tensor:
        state, outputs = tuple(part.index_select(0, group.replies) for part in start), []
        for words in group.previous.ids.split(1, dim=1) if self.attention else [group.previous.ids]:
            output, state = self._run(words, state)
            outputs.append(output)
        return torch.cat(outputs, dim=1).flatten(0, 1).index_select(0, group.positions)

    def _step(self, words: Tensor, state: State) -> tuple[Tensor, State]:
        if self._runs_packed():
            states, cells = zip(*self._run_packed(words, state, [len(words)]), strict=True)
            outputs, state = states[-1], (torch.stack(states + cells, dim=1).view_as(state[0]), state[1])
        else:
            outputs, state = self._run(words[:, None], state)
        return self.logits(outputs.flatten(1)).log_softmax(dim=-1), state

    def _runs_packed(self) -> bool:
        return self.attention is None and runs_packed(self.rnn, self.words.weight.device)

    def _packed_states(self, groups: list[Group], start: State) -> Tensor:
        previous, (recurrent, input_share) = ungrouped([group.previous for group in groups]), start
        rows, positions, sizes = Packing.of(previous.mask)
        replies = torch.cat([group.replies for group in groups])[rows]
        state = recurrent.index_select(0, replies[: sizes[0]]), input_share.index_select(0, replies)
        states, _ = self._run_packed(previous.ids.flatten()[positions], state, sizes)[-1]
        return states.index_select(0, positions.argsort())

    def _run_packed(self, words: Tensor, state: State, sizes: list[int]) -> list[tuple[Tensor, Tensor]]:
        """Each layer's states and cells."""
        (recurrent, input_share), layers, below = state, [], self.words(words)
        for layer, start in enumerate(recurrent.unbind(2)):
            gates = input_gates(self.rnn, self.dropout(below), layer)
            if self.at_every_step and not layer:
                gates += input_share
            layers.append(run_packed_lstm(self.rnn, gates, sizes, layer, (start[:, 0], start[:, 1])))
            below = layers[-1][0]
        return layers

    def _run(self, words: Tensor, state: State) -> tuple[Tensor, State]:
        recurrent, inputs, *attended = state
        beside = [inputs] if self.at_every_step else []
        if self.attention:
            keys, states, mask = attended
            beside.append(attend(self.attention(keys, recurrent[:, 0, -1]), states, mask).vector)
        steps = [self.dropout(self.words(words)), *(each[:, None].expand(-1, words.shape[1], -1) for each in beside)]
        before = recurrent.permute(1, 2, 0, 3).contiguous().unbind()
        is_lstm = isinstance(self.rnn, nn.LSTM)
        outputs, after = run_rnn(self.rnn, torch.cat(steps, dim=-1), before if is_lstm else before[0])
        return outputs, (torch.stack(after if is_lstm else [after]).permute(2, 0, 1, 3), *state[1:])
