import numpy as np
import pytest
from scipy import stats

from mmdialog.scoring.significance import bootstrap, paired_test


@pytest.mark.parametrize("gain", [0.0, 0.1, -0.2])
def test_the_paired_test_agrees_with_scipy_on_dialogs_of_unequal_length(gain):
    random = np.random.default_rng(3)
    sizes = random.integers(1, 9, size=150)
    dialogs = np.arange(len(sizes)).repeat(sizes)
    first = random.normal(size=len(dialogs))
    second = first + gain + random.normal(size=len(sizes))[dialogs]
    totals = np.bincount(dialogs, first), np.bincount(dialogs, second), sizes

    def difference(rows):
        return {"mean": second[rows].mean() - first[rows].mean()}

    ours = paired_test(difference, list(map(str, dialogs)))["mean"]
    theirs = stats.bootstrap(
        totals,
        lambda a, b, size, axis: (b - a).sum(axis) / size.sum(axis),
        paired=True,
        method="percentile",
        random_state=0,
    )
    below = (theirs.bootstrap_distribution <= 0).mean()
    assert ours.value == pytest.approx((second - first).mean())
    assert (ours.low, ours.high) == pytest.approx(theirs.confidence_interval, abs=0.25 * theirs.standard_error)
    assert ours.p == pytest.approx(2 * min(below, 1 - below), abs=0.06)
    assert bootstrap(difference, list(map(str, dialogs)))["mean"] == (ours.low, ours.high)


def test_p_is_one_for_rounding_noise_and_never_zero():
    tests = paired_test(lambda rows: {"noise": 0.1 + 0.2 - 0.3, "clear": 1.0}, ["a", "b"])
    assert (tests["noise"].p, tests["clear"].p) == (1, 2 / 1001)
