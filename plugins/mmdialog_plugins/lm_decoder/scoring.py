"""Lays prompts and their replies out for forward passes, and notes where each target token is predicted."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from mmdialog.nn import pad_ids
from mmdialog_plugins.lm_decoder.network import Network
from mmdialog_plugins.lm_decoder.trees.forward import tree_logits, trees_halve_the_work
from mmdialog_plugins.lm_decoder.trees.packing import Pack, grow_trees, pack

_TOKENS_IN_A_PASS = 1024
"""Padding included. Rows are sorted by length, so smaller passes have less of it."""

Places = Mapping[int, Sequence[int]]
"""By a reply's number, where in a pass the tokens stand that lead up to its last."""


class PaddedRows(NamedTuple):
    tokens: Tensor
    inputs: dict[str, Tensor]
    """The model's other arguments."""


class Pass(NamedTuple):
    """The inputs of one forward pass, and the target tokens in it."""

    inputs: Pack | PaddedRows
    read: Tensor
    """(targets,): the place before each target token. Logits are computed only there."""
    following: Tensor
    reply_of_token: Tensor
    is_learned: Tensor
    """(targets,): 0 past `max_reply_tokens`. Those tokens count in `log_prob`, but not in the loss."""

    def logits(self, network: Network, soft: Tensor | None) -> Tensor:
        if isinstance(self.inputs, Pack):
            return tree_logits(network, self.inputs, soft, self.read)
        logits: Tensor = network(self.inputs.tokens, soft, self.read, **self.inputs.inputs)
        return logits


def with_targets(inputs: Pack | PaddedRows, places: Places, targets: Sequence[list[int]], learned: int) -> Pass:
    tokens = [
        (place, token, reply, number < learned)
        for reply, own in places.items()
        for number, (place, token) in enumerate(zip(own[-len(targets[reply]) :], targets[reply], strict=True))
    ]
    return Pass(inputs, *torch.tensor(tokens).T.contiguous())


def causal_layout(sequences: Sequence[list[int]], tree_window: float) -> Iterator[tuple[Pack | PaddedRows, Places]]:
    """A sequence that another continues, as one reply's dialog continues the last one's, shares that one's row."""
    rows: list[list[int]] = []
    """The numbers of the sequences in each, the longest first."""
    for number in sorted(range(len(sequences)), key=sequences.__getitem__, reverse=True):
        if not rows or sequences[rows[-1][0]][: len(sequences[number])] != sequences[number]:
            rows.append([])
        rows[-1].append(number)
    longest = [sequences[row[0]] for row in rows]
    if max(map(len, longest)) <= tree_window and trees_halve_the_work(longest):
        for trees in grow_trees(sequences):
            places, start = dict[int, list[int]](), 0
            for tree in trees:
                places |= {number: [start + node for node in path] for number, path in tree.paths.items()}
                start += len(tree.tokens)
            yield pack(trees), places
        return
    for group in groups_for_passes(longest):
        ids = pad_ids([longest[row] for row in group]).ids  # Padding comes last, so no real token attends to it.
        starts = {number: place * ids.shape[1] for place, row in enumerate(group) for number in rows[row]}
        spans = {number: range(start, start + len(sequences[number])) for number, start in starts.items()}
        yield PaddedRows(ids, {}), spans


def seq2seq_layout(sources: Sequence[list[int]], written: Sequence[list[int]]) -> Iterator[tuple[PaddedRows, Places]]:
    """`written` has the decoder's tokens."""
    for group in groups_for_passes(sources):
        ids, mask = pad_ids([sources[row] for row in group])
        decoder_ids = pad_ids([written[row] for row in group]).ids
        starts = {row: place * decoder_ids.shape[1] for place, row in enumerate(group)}
        spans = {row: range(start, start + len(written[row])) for row, start in starts.items()}
        yield PaddedRows(ids, {"attention_mask": mask.long(), "decoder_input_ids": decoder_ids}), spans


def groups_for_passes(rows: Sequence[list[int]]) -> list[list[int]]:
    """The rows' numbers, shortest first."""
    groups: list[list[int]] = []
    for number in sorted(range(len(rows)), key=lambda number: len(rows[number])):
        if not groups or (len(groups[-1]) + 1) * len(rows[number]) > _TOKENS_IN_A_PASS:
            groups.append([])
        groups[-1].append(number)
    return groups
