"""Which epoch's weights a run kept, and so tested."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from mmdialog.runs.checkpoint import EpochRecord, TrainingState


class TestedEpoch(NamedTuple):
    kept: EpochRecord
    among: list[EpochRecord]
    """The epochs that it was chosen from."""


def phases_of(history: Sequence[EpochRecord]) -> list[list[EpochRecord]]:
    return [list(records) for _, records in groupby(history, key=lambda record: record.phase)]


def find_tested_epoch(history: Sequence[EpochRecord]) -> TestedEpoch | None:
    """The best of the last phase that trained, since phases' losses cannot be compared. None if none trained."""
    trained = [records for records in phases_of(history) if any(record.train for record in records)]
    return TestedEpoch(TrainingState(history=trained[-1]).best(), trained[-1]) if trained else None
