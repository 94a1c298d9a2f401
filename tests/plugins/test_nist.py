import math

import pytest
from nltk.translate.nist_score import corpus_nist

from mmdialog_plugins.nist import Nist


def nist(hypotheses, references):
    metric = Nist(Nist.Options())
    measure = metric.against([[tuple(text.split()) for text in texts] for texts in references])
    return metric.reduce(measure([tuple(text.split()) for text in hypotheses]))["nist"]


def test_a_worked_example():
    # Information: a 1 bit, b and c 2 bits, "a b" and "a c" 1 bit. The second answer matches only "a".
    assert nist(["a b", "a a"], [["a b"], ["a c"]]) == pytest.approx((1 + 2 + 1) / 4 + 1 / 2)


def test_two_thirds_of_the_mean_reference_length_keeps_half_the_score():
    assert nist(["a b"], [["a b", "c d e f"]]) == pytest.approx(math.log2(6) / 2)


def test_matches_may_come_from_different_references():
    assert nist(["a d"], [["a b", "c d"]]) == pytest.approx(2)


def test_a_bigram_after_zero_is_weighed_as_mteval_weighs_it():
    assert nist(["0 b"], [["0 b"]]) == nist(["1 b"], [["1 b"]]) + 1


def test_equals_nltk_with_one_reference():
    hypotheses = ["the red dress is in stock now", "we have it in red and in blue", "no"]
    references = ["the red dress is in stock in two sizes", "we have it in blue and in green", "no it is not"]
    expected = corpus_nist([[text.split()] for text in references], [text.split() for text in hypotheses])
    assert nist(hypotheses, [[text] for text in references]) == pytest.approx(expected)
