"""Bootstrap intervals and tests. Whole dialogs are resampled, because a dialog's replies are not independent."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mmdialog.scoring.scorer import ALL, Rows, Scores

Intervals = dict[str, tuple[float, float]]
_RESAMPLES = 1000
_ROUNDING = 1e-12


class Difference(NamedTuple):
    value: float
    low: float
    high: float
    """With `low`, the 95% interval."""
    p: float
    """Two-sided."""


def bootstrap(score: Callable[[Rows], Scores], dialog_of_row: Sequence[str]) -> Intervals:
    """The 95% percentile interval of each score. For a paired interval, let `score` return a difference."""
    if len(set(dialog_of_row)) < 2:
        return {}  # Resampling one dialog would claim perfect certainty.
    return {name: _interval(samples) for name, samples in _resample(score, dialog_of_row).items()}


def paired_test[Key](
    by_seed: Callable[[Rows], Mapping[Key, Sequence[Sequence[float]]]], dialog_of_row: Sequence[str]
) -> dict[Key, Difference]:
    """For each key, one system's mean over its seeds less another's, on the same rows.

    `by_seed` gives each seed's score for the one, and then for the other. With a single seed on both sides only the
    dialogs can be resampled, so the result is about those two runs and not about their systems.
    """
    observed = by_seed(ALL)
    resampled = _resample(
        lambda rows: {key: np.concatenate(each) for key, each in by_seed(rows).items()}, dialog_of_row
    )
    tests = {}
    for key, (one, other) in observed.items():
        sides = np.split(resampled[key], [len(one)], axis=1)
        value, differences = fmean(one) - fmean(other), sides[0].mean(axis=1) - sides[1].mean(axis=1)
        if len(one) == len(other) == 1:
            tests[key] = Difference(value, *_interval(differences), _p_value(differences))
        else:
            tests[key] = _t_test(value, (one, other), sides, len(set(dialog_of_row)))
    return tests


def _t_test(
    value: float, observed: Sequence[Sequence[float]], resampled: Sequence[NDArray[np.float64]], dialogs: int
) -> Difference:
    """Welch's test over the seeds, with the variance that the choice of dialogs adds to it.

    Each side of `resampled` is (resamples, seeds). A system with one seed is taken to vary as the other does.
    """
    from scipy.stats import t as student

    def over_seeds(sides: Sequence[NDArray[np.float64]]) -> list[tuple[float, int]]:
        """The variance that each system's seeds give the difference, with its degrees of freedom."""
        counts = [each.shape[-1] for each in sides]
        return [
            (float(each.var(axis=-1, ddof=1).mean()) * (1 / count + (1 in counts)), count - 1)
            for each, count in zip(sides, counts, strict=True)
            if count > 1
        ]

    # Part of a seed's luck is with particular dialogs. Both spreads hold that part, and it must count only once.
    shared = sum(variance for variance, _ in over_seeds([each - each.mean(axis=0) for each in resampled]))
    of_dialogs = float((resampled[0].mean(axis=1) - resampled[1].mean(axis=1)).var()) - shared
    parts = [*over_seeds([np.array(each) for each in observed]), (max(of_dialogs, 0.0), dialogs - 1)]
    if (error := sum(variance for variance, _ in parts) ** 0.5) < _ROUNDING:
        return Difference(value, value, value, float(abs(value) < _ROUNDING))
    freedom = error**4 / sum(variance**2 / degrees for variance, degrees in parts)
    margin = float(student.ppf(0.975, freedom)) * error
    return Difference(value, value - margin, value + margin, float(2 * student.sf(abs(value) / error, freedom)))


def _resample[Key](
    score: Callable[[Rows], Mapping[Key, Any]], dialog_of_row: Sequence[str]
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
    """Twice the share of resamples on the rarer side of zero, zero itself included."""
    # Rounding noise must not pick a side for a tie, and finitely many resamples cannot show that p is 0.
    signs = np.sign(samples.round(12))
    rarer = min(int((signs <= 0).sum()), int((signs >= 0).sum()))
    return min(1.0, 2 * (rarer + 1) / (len(samples) + 1))
