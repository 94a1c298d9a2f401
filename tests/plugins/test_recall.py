from itertools import permutations
from math import inf, nan

import numpy as np
import pytest

from mmdialog_plugins.recall import Recall


def recall(*rankings, right=0):
    metric = Recall(Recall.Options())
    return metric.reduce(metric.against([right] * len(rankings))(rankings))


def test_a_worked_example():
    scores = recall([0.1, 0.9, 0.2, 0.3], [0.8, 0.5, 0.9, 0.1], right=1)
    assert scores == pytest.approx({"recall@1": 0.5, "recall@2": 0.5, "recall@3": 1, "mrr": (1 + 1 / 3) / 2})


@pytest.mark.parametrize("constant", [0.0, 0.3, inf, -inf])
def test_a_constant_ranker_earns_chance(constant):
    expected = {"recall@1": 0.2, "recall@2": 0.4, "recall@3": 0.6, "mrr": 137 / 300}
    assert recall([constant] * 5) == pytest.approx(expected)


def test_a_tie_earns_the_mean_over_all_ways_to_break_it():
    broken = [[first, 9, second, third, 0] for first, second, third in permutations([1, 2, 3])]
    assert recall([2, 9, 2, 2, 0]) == pytest.approx(recall(*broken))


def test_rounding_does_not_break_a_tie():
    assert recall(np.array([0.5 + 2e-7, 0.5], dtype=np.float32))["recall@1"] == 0.5
    assert recall([0.5 + 1e-5, 0.5])["recall@1"] == 1


def test_nan_never_wins():
    assert set(recall([nan, 0.1], [nan, nan]).values()) == {0}
    assert recall([0.1, nan, 0.2])["mrr"] == 0.5
