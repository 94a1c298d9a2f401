"""Decoding over cached keys and values, which are never copied or reordered.

All the hypotheses in a tree append to its one range of the cache. Each carries only a mask of the slots that it sees.
"""

from collections.abc import Sequence
from itertools import accumulate

import torch
from accelerate.utils import send_to_device
from torch import Tensor

from mmdialog.nn import Sequences, State
from mmdialog_plugins.lm_decoder.generating import Search
from mmdialog_plugins.lm_decoder.network import Network
from mmdialog_plugins.lm_decoder.trees.attention import Cache, TreeAttention
from mmdialog_plugins.lm_decoder.trees.forward import on_trees
from mmdialog_plugins.lm_decoder.trees.packing import grow_trees, pack


def search_on_trees(network: Network, prompts: Sequence[list[int]], soft: Tensor | None, search: Search) -> Sequences:
    device = network.model.device
    groups = grow_trees([prompt[:-1] for prompt in prompts])
    trees = [tree for group in groups for tree in group]
    filled = [len(tree.tokens) for tree in trees]
    room = [len(tree.tokens) + len(tree.paths) * (1 + search.width * search.options.max_length) for tree in trees]
    starts = [0, *accumulate(room)]
    cache, upcoming = Cache(starts.pop()), iter(starts)
    for group in groups:
        packed = send_to_device(pack(group), device)
        attention = TreeAttention(packed.masks(), cache, [next(upcoming) for _ in group])
        on_trees(network, packed.tokens, packed.positions, attention, soft, read=packed.tokens.new_zeros(1))

    def step(tokens: Tensor, state: State) -> tuple[Tensor, State]:
        tree, positions, visible = state
        live, counts = (each.tolist() for each in tree.unique_consecutive(return_counts=True))
        slots: list[int] = []
        for number, count in zip(live, counts, strict=True):
            slots += range(filled[number], filled[number] + count)
            filled[number] += count
        visible = visible.scatter(1, torch.tensor(slots, device=device)[:, None], True)
        masks = [rows[:, : filled[number]] for number, rows in zip(live, visible.split(counts), strict=True)]
        logits = on_trees(network, tokens, positions, TreeAttention(masks, cache, [starts[number] for number in live]))
        return logits.log_softmax(dim=-1, dtype=torch.float32), (tree, positions + 1, visible)

    tree_of_row, order, paths = zip(
        *((number, *member) for number, tree in enumerate(trees) for member in tree.paths.items()), strict=True
    )
    visible = torch.zeros(len(prompts), max(room), dtype=torch.bool)
    for row, path in enumerate(paths):
        visible[row, path] = True
    last = torch.tensor([prompts[number][-1] for number in order], device=device)
    state = send_to_device((torch.tensor(tree_of_row), visible.sum(dim=1), visible), device)
    return search.run(step, last, state, order)
