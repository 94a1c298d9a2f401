"""A forward pass over prefix trees, and whether it suits a model and a batch."""

from collections.abc import Sequence

import torch
from torch import Tensor

from mmdialog_plugins.lm_decoder.network import Network
from mmdialog_plugins.lm_decoder.trees.attention import TreeAttention, tree_attention
from mmdialog_plugins.lm_decoder.trees.packing import Pack, Tree, grow_trees, pack

_ATTENTION = "mmdialog_trees"


def on_trees(
    network: Network,
    tokens: Tensor,
    positions: Tensor,
    trees: TreeAttention,
    soft: Tensor | None = None,
    read: Tensor | None = None,
) -> Tensor:
    """(read, vocabulary): the logits after the tokens at `read`, or after all."""
    from transformers import AttentionInterface

    AttentionInterface.register(_ATTENTION, tree_attention)
    with network.attending_with(_ATTENTION):
        logits: Tensor = network(tokens[None], soft, read, position_ids=positions[None], trees=trees)
    return logits


def tree_logits(network: Network, packed: Pack, soft: Tensor | None, read: Tensor) -> Tensor:
    return on_trees(network, packed.tokens, packed.positions, TreeAttention(packed.masks()), soft, read)


def trees_halve_the_work(sequences: Sequence[list[int]]) -> bool:
    nodes = sum(len(tree.tokens) for trees in grow_trees(sequences) for tree in trees)
    return 2 * nodes <= sum(map(len, sequences))


@torch.no_grad()
def is_exact_on_trees(network: Network) -> bool:
    """Whether a tree gives the model's own results. It does not with recurrent layers, ALiBi or capped scores."""
    if network.has_encoder:
        return False
    sequences = [[1, 2, 3], [1, 4, 5]]
    tree = Tree()
    for number, sequence in enumerate(sequences):
        tree.add(number, sequence, tree.shared_with(sequence))
    packed, plain = pack([tree]), network(torch.tensor(sequences[1:]), None)
    trees = TreeAttention(packed.masks())
    try:
        logits = on_trees(network, packed.tokens, packed.positions, trees, read=torch.tensor(tree.paths[1]))
    except (NotImplementedError, TypeError, ValueError, RuntimeError, KeyError):
        return False
    return trees.layer > 0 and bool((logits - plain).abs().max() <= 1e-3 * plain.std())
