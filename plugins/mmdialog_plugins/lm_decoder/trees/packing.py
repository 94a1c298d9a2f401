"""Token sequences as prefix trees, so that what they share is computed once."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from mmdialog.nn import extra_rows

# Attention costs the square of a tree's size, so a sequence joins a tree only if it shares enough with it, and
# does not have to skip too much of it.
_FEWEST_SHARED, _MOST_SKIPPED = 8, 512
_TOKENS_IN_A_PACK = 2048


class Pack(NamedTuple):
    """The trees of one forward pass, end to end. Each is in depth-first order."""

    tokens: Tensor
    """(nodes,), then a little padding."""
    positions: Tensor
    """(nodes,): each node's place in its sequence. Padded like `tokens`."""
    ends: Tensor
    """(nodes,): where in its tree each node's descendants end."""
    sizes: list[int]
    """The number of nodes in each tree."""

    def masks(self) -> list[Tensor]:
        """For each tree, (nodes, nodes): True where the column is the row's node or one of its ancestors."""
        return [
            (torch.arange(len(ends), device=ends.device)[:, None] < ends).tril() for ends in self.ends.split(self.sizes)
        ]


class Tree:
    """Sequences must be added in sorted order."""

    def __init__(self) -> None:
        self.tokens: list[int] = []
        self.positions: list[int] = []
        self.ends: list[int] = []
        self.paths: dict[int, list[int]] = {}
        """The nodes of each sequence, by its number."""
        self._path: list[int] = []

    def shared_with(self, sequence: Sequence[int]) -> int:
        pairs = enumerate(zip(self._path, sequence, strict=False))
        differing = (place for place, (node, token) in pairs if self.tokens[node] != token)
        return next(differing, min(len(self._path), len(sequence)))

    def add(self, number: int, sequence: Sequence[int], shared: int) -> None:
        self._path = self.paths[number] = [
            *self._path[:shared],
            *range(len(self.tokens), len(self.tokens) + len(sequence) - shared),
        ]
        self.tokens += sequence[shared:]
        self.positions += range(shared, len(sequence))
        self.ends += [0] * (len(sequence) - shared)
        for node in self._path:
            self.ends[node] = len(self.tokens)


def grow_trees(sequences: Sequence[list[int]]) -> list[list[Tree]]:
    """Trees that hold every sequence, in groups that each suit one forward pass."""
    trees: list[Tree] = []
    for number in sorted(range(len(sequences)), key=sequences.__getitem__):
        shared = trees[-1].shared_with(sequences[number]) if trees else 0
        if shared < _FEWEST_SHARED or len(trees[-1].tokens) - shared > _MOST_SKIPPED:
            trees.append(Tree())
            shared = 0
        trees[-1].add(number, sequences[number], shared)
    groups: list[list[Tree]] = []
    for tree in trees:
        if not groups or sum(len(each.tokens) for each in (*groups[-1], tree)) > _TOKENS_IN_A_PACK:
            groups.append([])
        groups[-1].append(tree)
    return groups


def pack(trees: Sequence[Tree]) -> Pack:
    sizes = [len(tree.tokens) for tree in trees]
    # `Linear` rounds its rows up like this. Doing it once here saves a copy in every layer.
    padding = [0] * extra_rows(sum(sizes))
    return Pack(
        torch.tensor([token for tree in trees for token in tree.tokens] + padding),
        torch.tensor([position for tree in trees for position in tree.positions] + padding),
        torch.tensor([end for tree in trees for end in tree.ends]),
        sizes,
    )
