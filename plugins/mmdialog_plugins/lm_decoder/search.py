"""Beam search over cached keys and values, which are never copied or reordered.

All the hypotheses in a tree append to its one range of the cache. Each carries only a mask of the slots that it sees.
"""

from collections.abc import Sequence
from itertools import accumulate, islice
from typing import NamedTuple

import torch
from torch import Tensor

from mmdialog import DecodeOptions
from mmdialog.nn import State, beam_search
from mmdialog_plugins.lm_decoder.attention import Cache, TreeAttention
from mmdialog_plugins.lm_decoder.network import Network
from mmdialog_plugins.lm_decoder.packing import Pack, grow_trees, pack


class PromptBatch(NamedTuple):
    """Prompts to continue. The rows are in the order of their trees."""

    packs: list[Pack]
    """All of each prompt but its last token."""
    last: Tensor
    tree: Tensor
    visible: Tensor
    """(prompts, nodes of the largest tree): True at the prompt's own nodes."""
    rows: list[int]
    """The row of each prompt as given."""


def collate_prompts(prompts: Sequence[list[int]]) -> PromptBatch:
    groups = grow_trees([prompt[:-1] for prompt in prompts])
    trees = [tree for group in groups for tree in group]
    members = [(number, *member) for number, tree in enumerate(trees) for member in tree.paths.items()]
    visible = torch.zeros(len(prompts), max(len(tree.tokens) for tree in trees), dtype=torch.bool)
    for row, (_, _, path) in enumerate(members):
        visible[row, path] = True
    return PromptBatch(
        list(map(pack, groups)),
        torch.tensor([prompts[prompt][-1] for _, prompt, _ in members]),
        torch.tensor([tree for tree, _, _ in members]),
        visible,
        sorted(range(len(members)), key=lambda row: members[row][1]),
    )


def search(
    network: Network,
    batch: PromptBatch,
    soft: Tensor | None,
    end: int,
    banned: Sequence[int],
    options: DecodeOptions,
    n_best: int,
) -> list[list[tuple[list[int], float]]]:
    """What `beam_search` finds for each prompt."""
    filled = [size for each in batch.packs for size in each.sizes]
    prompts = batch.tree.bincount().tolist()
    room = [size + count * (1 + options.beam * options.max_length) for size, count in zip(filled, prompts, strict=True)]
    starts = [0, *accumulate(room)]
    cache = Cache(starts.pop())
    upcoming = iter(starts)
    for each in batch.packs:
        trees = TreeAttention(each.masks(), cache, list(islice(upcoming, len(each.sizes))))
        network(each.tokens, each.positions, trees, soft, read=each.tokens.new_zeros(1))

    def step(tokens: Tensor, state: State) -> tuple[Tensor, State]:
        tree, positions, visible = state
        live, counts = (each.tolist() for each in tree.unique_consecutive(return_counts=True))
        slots: list[int] = []
        for number, count in zip(live, counts, strict=True):
            slots += range(filled[number], filled[number] + count)
            filled[number] += count
        visible = visible.scatter(1, torch.tensor(slots, device=tokens.device)[:, None], True)
        masks = [rows[:, : filled[number]] for number, rows in zip(live, visible.split(counts), strict=True)]
        logits = network(tokens, positions, TreeAttention(masks, cache, [starts[number] for number in live]))
        return logits.log_softmax(dim=-1, dtype=torch.float32), (tree, positions + 1, visible)

    visible = torch.nn.functional.pad(batch.visible, (0, max(room) - batch.visible.shape[1]))
    found = beam_search(step, batch.last, (batch.tree, visible.sum(dim=1), visible), end, banned, options, n_best)
    return [found[row] for row in batch.rows]
