"""The learning rate, as a function of the step alone, so that it needs no saved state."""

import math

from mmdialog.core.recipe import TrainOptions


def learning_rate(options: TrainOptions, step: int, total_steps: int) -> float:
    """The rate for `step`, counted from 0."""
    if step < options.warmup_steps:
        return options.learning_rate * (step + 1) / options.warmup_steps
    done = (step - options.warmup_steps) / (total_steps - options.warmup_steps)
    factors = {"constant": 1.0, "linear": 1 - done, "cosine": (1 + math.cos(math.pi * done)) / 2}
    return options.learning_rate * factors[options.schedule]
