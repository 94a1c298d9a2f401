"""Bootstrap intervals and tests. Whole dialogs are resampled, because a dialog's replies are not independent."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from mmdialog.scoring.scorer import ALL, Rows, Scores

Intervals = dict[str, tuple[float, float]]
Key = TypeVar("Key")
_RESAMPLES = 1000


class Difference(NamedTuple):
    value: float
    low: float
    high: float
    """With `low`, the 95% percentile interval."""
    p: float
    """Two-sided: twice the share of resamples on the rarer side of zero, zero itself included."""


def bootstrap(score: Callable[[Rows], Scores], dialog_of_row: Sequence[str]) -> Intervals:
    """The 95% percentile interval of each score. For a paired interval, let `score` return a difference."""
    if len(set(dialog_of_row)) < 2:
        return {}  # Resampling one dialog would claim perfect certainty.
    return {name: _interval(samples) for name, samples in _resample(score, dialog_of_row).items()}


def paired_test(
    differences: Callable[[Rows], Mapping[Key, float]], dialog_of_row: Sequence[str]
) -> dict[Key, Difference]:
    """Each difference between two systems on the same rows, with its interval and p-value."""
    observed = differences(ALL)
    return {
        key: Difference(observed[key], *_interval(samples), _p_value(samples))
        for key, samples in _resample(differences, dialog_of_row).items()
    }


def _resample(
    score: Callable[[Rows], Mapping[Key, float]], dialog_of_row: Sequence[str]
) -> dict[Key, NDArray[np.float64]]:
    _, dialogs = np.unique(dialog_of_row, return_inverse=True)
    count, rows = dialogs.max() + 1, np.arange(len(dialogs))
    random = np.random.default_rng(0)
    samples = defaultdict(list)
    for _ in range(_RESAMPLES):
        times_drawn = np.bincount(random.integers(count, size=count), minlength=count)
        for key, value in score(rows.repeat(times_drawn[dialogs])).items():
            samples[key].append(value)
    return {key: np.array(each) for key, each in samples.items()}


def _interval(samples: NDArray[np.float64]) -> tuple[float, float]:
    return float(np.quantile(samples, 0.025)), float(np.quantile(samples, 0.975))


def _p_value(samples: NDArray[np.float64]) -> float:
    # Rounding noise must not pick a side for a tie, and finitely many resamples cannot show that p is 0.
    signs = np.sign(samples.round(12))
    rarer = min(int((signs <= 0).sum()), int((signs >= 0).sum()))
    return min(1.0, 2 * (rarer + 1) / (len(samples) + 1))
