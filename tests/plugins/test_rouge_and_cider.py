import random

import pytest
from pycocoevalcap.cider.cider import Cider as CocoCider
from pycocoevalcap.rouge.rouge import Rouge as CocoRouge

from mmdialog_plugins.cider import Cider
from mmdialog_plugins.rouge import RougeL


@pytest.mark.parametrize(("kind", "oracle"), [(RougeL, CocoRouge), (Cider, CocoCider)])
def test_each_answer_scores_as_in_pycocoevalcap(kind, oracle):
    draw = random.Random(0)

    def sentence():
        return tuple(draw.choices([*"abcdefg", "3\xa01/2"], k=draw.choice([0, 1, 2, 5, 9, 70])))

    hypotheses = [sentence() for _ in range(100)]
    truths = [[sentence() for _ in range(draw.randint(1, 4))] for _ in hypotheses]
    mean, each = oracle().compute_score(
        {number: [" ".join(tokens) for tokens in references] for number, references in enumerate(truths)},
        {number: [" ".join(tokens)] for number, tokens in enumerate(hypotheses)},
    )
    metric = kind(kind.Options())
    statistics = metric.against(truths)(hypotheses)
    assert statistics == pytest.approx(each, abs=1e-12)
    assert list(metric.reduce(statistics).values()) == pytest.approx([mean])


def test_rouge_takes_precision_and_recall_from_different_references():
    measure = RougeL(RougeL.Options()).against([[("a",), ("a", "b", "c", "d")]])
    assert measure([("a", "b")]) == pytest.approx([1])


def test_cider_gives_ten_for_a_rare_answer_and_nothing_for_a_universal_one():
    cider = Cider(Cider.Options())
    rare, other = tuple("abcd"), tuple("efgh")
    assert cider.against([[rare], [other]])([rare, rare]) == pytest.approx([10, 0])
    assert cider.against([[rare], [rare]])([rare, rare]) == pytest.approx([0, 0])
