import threading

import pytest
import torch

from mmdialog import UserError
from mmdialog.core.processes import ProcessGroup
from mmdialog.training.feeding import BatchShare, prefetched
from mmdialog.training.losses import LossMeter
from tests.tiny import SMALL_AVSD, model_and_store, small_baseline

CPU = torch.device("cpu")


def test_the_next_batch_is_made_while_this_one_is_in_use():
    second_is_made = threading.Event()

    def upcoming():
        yield BatchShare([], 1)
        second_is_made.set()
        yield BatchShare([], 2)
        raise UserError("a bad file")

    feeds = prefetched(upcoming(), CPU)
    assert next(feeds).examples == 1
    assert second_is_made.wait(timeout=60)
    assert next(feeds).examples == 2
    with pytest.raises(UserError, match="a bad file"):
        next(feeds)


@pytest.mark.parametrize("recipe", ["umd", "seq2seq", "mhred", "kmd", "avsd"])
def test_a_step_never_reads_a_value_back_from_the_device(tiny_shop, recipe):
    """Tensors on the meta device have no values, so whatever would make a host wait for a GPU fails there."""
    overrides = {"umd": tiny_shop, "avsd": SMALL_AVSD}.get(recipe) or small_baseline(recipe, tiny_shop)
    model, store = model_and_store(recipe, [*overrides, "model.decoders.text.policy_weight=1"])
    examples = list(store.examples("train"))[:12]
    losses = model.to("meta")(model.collate(examples))
    LossMeter(ProcessGroup()).add(losses, len(examples))
    sum(loss.total for loss in losses.values()).backward()
    assert model.text.words.weight.grad.is_meta
