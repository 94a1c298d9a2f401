"""The products that each training example is ranked among."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from mmdialog.core.dialog import Example, Item


def with_graded_items(example: Example) -> Example:
    """A turn that only grades products is learned as if it showed the right ones, and those graded 0 are negatives."""
    if not (target := example.target) or target.items or not target.grades():
        return example
    wrong = (*target.negatives, *(key for key, grade in target.relevance.items() if not grade))
    return replace(example, target=target.model_copy(update={"items": tuple(target.grades()), "negatives": wrong}))


def training_candidates(
    examples: Sequence[Example], negatives: int, lenders: Sequence[Example]
) -> dict[int, list[Item]]:
    """By the example's row: the right product, then the wrong ones.

    A turn that shows products but lists no negatives borrows those that other dialogs among `lenders` show,
    the following ones first. Without that, data with no negatives would leave the ranker untrained.
    """
    shown = [(each.dialog_id, each.target.items[0]) for each in lenders if each.target and each.target.items]
    candidates = {}
    for row, example in enumerate(examples):
        if not (target := example.target) or not target.items:
            continue
        if not (ids := target.candidates(negatives)):
            start = shown.index((example.dialog_id, target.items[0]))
            borrowed = tuple(item for dialog, item in shown[start:] + shown[:start] if dialog != example.dialog_id)
            ids = target.model_copy(update={"negatives": borrowed}).candidates(negatives)
        if ids:
            candidates[row] = [example.product(item_id) for item_id in ids]
    return candidates


def right_elsewhere(examples: Sequence[Example], candidates: Mapping[int, Sequence[Item]], width: int) -> Tensor:
    """`ItemTargets.also_right`, for candidates that are padded to `width`."""
    columns = defaultdict(list)
    for ranking, products in enumerate(candidates.values()):
        for column, product in enumerate(products, ranking * width):
            columns[product.id].append(column)
    found = np.zeros((len(candidates), len(candidates) * width), dtype=bool)
    for ranking, row in enumerate(candidates):
        target = examples[row].target
        assert target
        found[ranking, [column for each in target.items for column in columns[each]]] = True
        found[ranking, ranking * width] = False
    return torch.from_numpy(found)
