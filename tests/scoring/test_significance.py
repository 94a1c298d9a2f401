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

    ours = paired_test(lambda rows: {"mean": ([second[rows].mean()], [first[rows].mean()])}, list(map(str, dialogs)))[
        "mean"
    ]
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
    tests = paired_test(lambda rows: {"noise": ([0.1 + 0.2], [0.3]), "clear": ([1.0], [0.0])}, ["a", "b"])
    assert (tests["noise"].p, tests["clear"].p) == (1, 2 / 1001)


def test_where_dialogs_do_not_matter_it_is_welchs_test():
    one, other = [0.61, 0.70, 0.66], [0.60, 0.62, 0.59, 0.65]
    ours, theirs = (
        paired_test(lambda rows: {"": (one, other)}, ["a", "b"])[""],
        stats.ttest_ind(one, other, equal_var=False),
    )
    assert (ours.p, ours.low, ours.high) == pytest.approx((theirs.pvalue, *theirs.confidence_interval()))


def test_seeds_that_agree_exactly_leave_no_doubt():
    tests = paired_test(lambda rows: {"same": ([1, 1], [1, 1]), "apart": ([1, 1], [0, 0])}, ["a", "b"])
    assert (tests["same"], tests["apart"]) == ((0, 0, 0, 1), (1, 1, 1, 0))


def share_called_different(seeds, seed_spread, dialog_spread, gain=0.0, studies=1000, dialogs=100):
    """Generated studies. A run's score on a dialog has a part for the seed, the system's way with that dialog, and
    that run's own luck with it.
    """
    random = np.random.default_rng(0)
    sides = [
        random.normal(0, spread, (studies, count, 1))
        + random.normal(0, dialog_spread, (studies, 1, dialogs))
        + random.normal(0, 1, (studies, count, dialogs))
        for count, spread in zip(seeds, np.broadcast_to(seed_spread, 2), strict=True)
    ]
    by_dialog = [each.transpose(2, 0, 1).copy() for each in (sides[0] + gain, sides[1])]
    tests = paired_test(
        lambda rows: dict(enumerate(zip(*(each[rows].mean(axis=0) for each in by_dialog), strict=True))),
        list(map(str, range(dialogs))),
    )
    return np.mean([each.p < 0.05 for each in tests.values()])


@pytest.mark.parametrize(
    ("seeds", "seed_spread", "dialog_spread"),
    [
        ((3, 3), 0.3, 0),
        ((3, 3), 0, 1),
        ((3, 3), 0.1, 0.5),
        ((3, 3), (0.5, 0.1), 0.5),
        ((5, 5), 0.2, 0.5),
        ((1, 3), 0.3, 0.5),
    ],
)
def test_equal_systems_are_called_different_about_one_time_in_twenty(seeds, seed_spread, dialog_spread):
    share = share_called_different(seeds, seed_spread, dialog_spread)
    print(f"{share:.3f}")
    assert 0.025 <= share <= 0.08


def test_a_real_gain_is_found():
    assert share_called_different((3, 3), 0.1, 0.5, gain=0.7, studies=100) > 0.9
