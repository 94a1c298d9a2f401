import numpy as np
import pytest
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from mmdialog.scoring.agreement import randolph_kappa


@pytest.mark.parametrize("raters", [2, 3, 7])
@pytest.mark.parametrize("shares", [[0.1, 0.1, 0.8], [0.5, 0.5, 0.0], [0.25] * 4])
def test_kappa_agrees_with_statsmodels(raters, shares):
    ratings = np.random.default_rng(raters).choice(len(shares), size=(50, raters), p=shares)
    table, _ = aggregate_raters(ratings, n_cat=len(shares))
    assert randolph_kappa(ratings.tolist(), len(shares)) == pytest.approx(fleiss_kappa(table, method="randolph"))


def test_cases_may_have_different_numbers_of_raters():
    assert randolph_kappa(["ww", "wwl", "t"], 3) == pytest.approx(((1 + 1 / 3) / 2 - 1 / 3) / (2 / 3))


def test_one_rater_has_no_kappa():
    assert randolph_kappa(["w", "l"], 3) is None
