"""Sends each epoch's losses to the trackers that a recipe names."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from accelerate import Accelerator
from accelerate.tracking import LOGGER_TYPE_TO_CLASS, get_available_trackers

from mmdialog.core.errors import UserError, did_you_mean
from mmdialog.core.files import naming_errors
from mmdialog.runs.checkpoint import EpochRecord

_LOCAL = "tensorboard"
_ALLOWED = "MMDIALOG_TRACKERS"


def check_trackers(names: Sequence[str]) -> None:
    """accelerate would skip a tracker that is not installed, and say nothing."""
    for name in names:
        if name not in LOGGER_TYPE_TO_CLASS:
            raise UserError(f"train.trackers: there is no tracker '{name}'. {did_you_mean(name, LOGGER_TYPE_TO_CLASS)}")
        # A recipe may be a stranger's, and the environment is the user's own.
        if name != _LOCAL and name not in os.environ.get(_ALLOWED, "").replace(",", " ").split():
            raise UserError(
                f"train.trackers: {name} can send data out of the run folder, so a recipe alone cannot turn it on.\n"
                f"Allow it with the environment variable {_ALLOWED}={name}, or set train.trackers=[]."
            )
        if name not in map(str, get_available_trackers()):
            raise UserError(f"train.trackers: {name} is not installed. Run: pip install {name}")


@contextmanager
def tracking(accelerator: Accelerator) -> Iterator[None]:
    with naming_errors(Path(accelerator.project_dir)):
        accelerator.init_trackers("mmdialog")
        try:
            yield
        finally:
            for tracker in accelerator.trackers:
                tracker.finish()


def track(accelerator: Accelerator, record: EpochRecord) -> None:
    splits = {"train": record.train, "valid": record.valid}
    values = {f"{split}/{name}": value for split, losses in splits.items() for name, value in losses.items()}
    accelerator.log(values, step=record.step)
