"""What the benchmarks of training share."""

import math
import tempfile
import time
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch.utils.flop_counter import FlopCounterMode

import mmdialog
import mmdialog.nn
from mmdialog.data.examples import batched
from mmdialog.experiments.job import prepare_training
from mmdialog.runs.folder import RunFolder
from mmdialog.training.loop import Trainer


class LooseExamples(list):
    """Examples that are shuffled one by one, not by dialog."""

    def shuffled(self, seed, epoch, skip=0):
        return (self[row] for row in np.random.default_rng([seed, epoch]).permutation(len(self))[skip:])


class InOrder(list):
    """Examples that every epoch takes as they stand."""

    def shuffled(self, seed, epoch, skip=0):
        return iter(self[skip:])


def job_for(recipe, overrides):
    return prepare_training(recipe, overrides, mmdialog.load_registry(), False)


def train(job, examples, validate, assets=None):
    with tempfile.TemporaryDirectory() as folder:
        model = job.new_model(assets)
        trainer = Trainer(model, examples, lambda each: each, job.recipe.train, RunFolder(Path(folder)), job.processes)
        return trainer.train(lambda model: validate(trainer))


def seconds_a_step(job, examples, assets=None):
    """Through the real loop, reading and collating included. The first epoch warms up, and is left out."""
    ends = []

    def note_time(trainer):
        ends.append((trainer.state.seconds, trainer.state.step))
        return {"loss": -len(ends)}

    train(job, examples, note_time, assets)
    (start, first), (end, last) = ends[0], ends[-1]
    return (end - start) / (last - first)


def operations_a_step(job, examples, assets=None, steps=5):
    """In matrix products and convolutions, forward and backward, as they are run: padding counts."""

    def convolution_backward(outputs, inputs, kernels, *rest, **_):  # torch's own formula ignores groups.
        return 2 * math.prod(outputs) * math.prod(kernels[1:]) * sum(rest[-1][:2])

    model = job.new_model(assets).to("meta")
    batches = list(islice(batched(examples.shuffled(0, 0), job.recipe.train.batch_size), steps))
    formulas = {torch.ops.aten.convolution_backward: convolution_backward}
    with FlopCounterMode(display=False, custom_mapping=formulas) as counter:
        for batch in batches:
            sum(loss.total for loss in model(model.collate(batch)).values()).backward()
    return counter.get_total_flops() / len(batches)


def matrix_multiply_rate(device, dtype, width=4096):
    """Operations a second, at best, in a large product."""
    layer = mmdialog.nn.Linear(width, width, device=device, dtype=dtype).requires_grad_(False)
    inputs, seconds = torch.randn(width, width, device=device, dtype=dtype), []
    for _ in range(6):
        start = time.perf_counter()
        with torch.autocast(device.type, dtype, enabled=dtype != torch.float32):
            float(layer(inputs)[0, 0])
        seconds.append(time.perf_counter() - start)
    return 2 * width**3 / min(seconds)
