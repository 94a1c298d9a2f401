"""What the benchmarks of training share."""

import re
import tempfile
from itertools import islice
from pathlib import Path

import numpy as np
import torch

import mmdialog
from mmdialog.experiments.job import prepare_training
from mmdialog.runs.folder import RunFolder
from mmdialog.training.loop import Trainer

_PRODUCT = re.compile(r"aten::(.*(mm|mv)_?$|.*convolution|mkldnn_(rnn|linear))")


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


def share_in_products(job, examples, assets, steps):
    """The share of a CPU's training step that goes to matrix products, convolutions and fused RNN kernels.

    The job has two epochs, of which the first warms up.
    """
    profiler, seconds = torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]), []

    def profile_the_second_epoch(trainer):
        (profiler.stop if seconds else profiler.start)()
        seconds.append(trainer.state.seconds)
        return {"loss": -len(seconds)}

    few = InOrder(islice(examples.shuffled(0, 0), steps * job.recipe.train.batch_size))
    train(job, few, profile_the_second_epoch, assets)
    inside = sum(each.self_cpu_time_total for each in profiler.key_averages() if _PRODUCT.search(each.key))
    return inside / 1e6 / (seconds[1] - seconds[0])
