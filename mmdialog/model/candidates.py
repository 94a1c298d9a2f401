"""The products that each training example is ranked among."""

from collections.abc import Sequence

from mmdialog.core.dialog import Example, Item


def training_candidates(examples: Sequence[Example], negatives: int) -> dict[int, list[Item]]:
    """By the example's row: the right product, then the wrong ones.

    A turn that shows products but lists no negatives borrows those that other dialogs of the batch show.
    Without that, data with no negatives would leave the ranker untrained.
    """
    showing = [(row, each, each.target) for row, each in enumerate(examples) if each.target and each.target.items]
    candidates = {}
    for position, (row, example, target) in enumerate(showing):
        ids = target.candidates(negatives)
        if not ids:
            others = showing[position:] + showing[:position]
            borrowed = tuple(turn.items[0] for _, other, turn in others if other.dialog_id != example.dialog_id)
            ids = target.model_copy(update={"negatives": borrowed}).candidates(negatives)
        if ids:
            candidates[row] = [example.product(item_id) for item_id in ids]
    return candidates
