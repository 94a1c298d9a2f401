"""Bootstrap intervals. Whole dialogs are resampled, because a dialog's replies are not independent."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from mmdialog.scoring.scorer import Rows, Scores

Intervals = dict[str, tuple[float, float]]
_RESAMPLES = 1000


def bootstrap(score: Callable[[Rows], Scores], dialog_of_row: Sequence[str]) -> Intervals:
    """The 95% percentile interval of each score. For a paired interval, let `score` return a difference."""
    _, dialogs = np.unique(dialog_of_row, return_inverse=True)
    count, rows = dialogs.max() + 1, np.arange(len(dialogs))
    random = np.random.default_rng(0)
    samples = defaultdict(list)
    for _ in range(_RESAMPLES):
        times_drawn = np.bincount(random.integers(count, size=count), minlength=count)
        for name, value in score(rows.repeat(times_drawn[dialogs])).items():
            samples[name].append(value)
    return {name: (float(np.quantile(each, 0.025)), float(np.quantile(each, 0.975))) for name, each in samples.items()}
