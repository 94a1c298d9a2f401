"""Checks every shipped recipe on CUDA against the CPU, then times it: python -m tests.benchmarks.gpu FOLDER

It needs no data: the inputs are generated, and backbones start from random weights. Text models must be cached.
"""

import copy
import json
import sys
from itertools import islice
from pathlib import Path

import click
import torch
from torch.testing import assert_close

import mmdialog
from mmdialog.core.recipe_loading import load_recipe
from mmdialog.model.devices import pick_precision
from mmdialog.nn import DTYPES
from mmdialog.nn.precision import full_fp32
from mmdialog_plugins.lm_decoder.base import PretrainedDecoder
from tests.benchmarks import timing
from tests.benchmarks.workloads import avsd_shaped, mmd_shaped

_CHECKED_EXAMPLES = 8
_SKIPPED = {"assistant", "simmc/best", "video"}  # One has no model, and the others' are `reply-ranker`'s and `avsd`'s.


def offline_overrides(name, folder, registry, dialogs):
    data = {
        "mmd": lambda: mmd_shaped(folder / f"mmd-{dialogs}", dialogs),
        "dstc7": lambda: avsd_shaped(folder / f"avsd-{dialogs}", dialogs // 4),
    }
    overrides = data[family]() if (family := name.split("/")[0]) in data else [f"data.dialogs={dialogs}"]
    if name in ("assistant-tuned", "reply-ranker", "vlm"):  # They have no data of their own.
        overrides.insert(0, "data.type=shop")

    def without_downloads(tree, path):
        if tree.get("pretrained"):
            yield f"{path}.pretrained=false"
        if views := tree.get("views"):
            yield f"{path}.views={json.dumps([view | {'pretrained': False} for view in views])}"
        for key, value in tree.items():
            yield from without_downloads(value, f"{path}.{key}") if isinstance(value, dict) else ()

    return [*overrides, *without_downloads(load_recipe(name, overrides, registry).model.as_data(), "model")]


def computed(model, examples, job, dtype):
    """The losses, the whole gradient and the replies, without dropout or batch statistics."""
    model.eval()
    for module in model.modules():
        if isinstance(module, torch.nn.RNNBase):
            module.train().dropout = 0.0  # cuDNN has a backward pass only in training mode.
    with full_fp32(model.device), torch.autocast(model.device.type, dtype, enabled=dtype != torch.float32):
        losses = {name: loss.total.float() for name, loss in model(model.collate(examples)).items()}
        sum(losses.values()).backward()
    gradient = torch.cat([each.grad.flatten().cpu() for each in model.parameters() if each.grad is not None])
    candidates = [example.target.candidates() for example in examples]
    replies = mmdialog.Assistant(model, job.store.catalog, job.recipe.decode).answer(examples, candidates)
    scores = [[each.score for each in (*reply.hypotheses[:1], *reply.items)] for reply in replies]
    return {name: float(loss.detach()) for name, loss in losses.items()}, gradient, scores


def check(job, device):
    model, examples = job.new_model(), list(islice(job.store.examples("train"), _CHECKED_EXAMPLES))
    losses, gradient, scores = computed(copy.deepcopy(model).cpu(), examples, job, torch.float32)
    for dtype, tolerance in [(torch.float32, 1e-3), (DTYPES[pick_precision("auto", device)], 0.1)]:
        theirs = computed(copy.deepcopy(model).to(device), examples, job, dtype)
        assert_close(theirs[0], losses, rtol=tolerance, atol=tolerance)
        assert (theirs[1] - gradient).norm() <= tolerance * gradient.norm(), f"the gradients differ in {dtype}"
        assert_close(theirs[2], scores, rtol=1e-3, atol=1e-3)
    # transformers waits for the GPU as it builds a language model's masks.
    if device.type == "cuda" and not isinstance(model.text, PretrainedDecoder):
        torch.cuda.set_sync_debug_mode("error")
        try:
            sum(loss.total for loss in model(model.collate(examples)).values()).backward()
        finally:
            torch.cuda.set_sync_debug_mode("default")


@click.command()
@click.argument("folder", type=Path)
@click.argument("recipes", nargs=-1)
@click.option("--device", default="cuda", help="cpu tries the command itself where there is no GPU.")
@click.option("--examples", default=1280, help="In each of the two timed epochs.")
@click.option("--set", "changes", multiple=True, metavar="KEY=VALUE", help="An override for every recipe.")
def main(folder, recipes, device, examples, changes):
    registry, failed = mmdialog.load_registry(), False
    for name in recipes or [each for each in registry.recipes if each not in _SKIPPED]:
        try:
            overrides = offline_overrides(name, folder, registry, examples // 2)
            overrides += [f"train={{device: {device}, epochs: 2}}", *changes]
            job = timing.job_for(name, overrides)
            check(job, torch.device(device))
            seconds = timing.seconds_a_step(job, timing.InOrder(islice(job.store.examples("train"), examples)))
            rate = min(examples, job.recipe.train.batch_size) / seconds
            print(f"{name}: agrees with the CPU; trains {rate:,.0f} examples/s", flush=True)
        except (AssertionError, RuntimeError, mmdialog.UserError) as error:
            failed = True
            print(f"{name}: FAILED: {error}", flush=True)
    sys.exit(failed)


if __name__ == "__main__":
    main()
