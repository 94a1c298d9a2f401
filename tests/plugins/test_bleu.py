import math
import random

import pytest
import sacrebleu
from pycocoevalcap.bleu.bleu import Bleu as CocoBleu

from mmdialog_plugins.bleu import Bleu


def bleu(hypotheses, references, **options):
    metric = Bleu(Bleu.Options(**options))
    measure = metric.against([[tuple(text.split()) for text in texts] for texts in references])
    return metric.reduce(measure([tuple(text.split()) for text in hypotheses]))


def corpus(seed):
    """Corpora so small that some orders have no match, or no n-gram at all."""
    draw = random.Random(seed)

    def sentence(shortest):
        return " ".join(draw.choices("abcd", k=draw.randint(shortest, 8)))

    size = draw.choice([1, 2, 20])
    return [sentence(0) for _ in range(size)], [[sentence(1), sentence(1)] for _ in range(size)]


def test_equals_sacrebleu():
    for hypotheses, references in map(corpus, range(100)):
        streams = list(zip(*references, strict=True))
        for order in range(1, 5):
            expected = sacrebleu.BLEU(max_ngram_order=order).corpus_score(hypotheses, streams).score / 100
            assert bleu(hypotheses, references)[f"bleu{order}"] == pytest.approx(expected, abs=1e-12)


def test_unsmoothed_equals_pycocoevalcap():
    for hypotheses, references in map(corpus, range(100)):
        answers = {number: [text] for number, text in enumerate(hypotheses)}
        expected, _ = CocoBleu(4).compute_score(dict(enumerate(references)), answers, verbose=0)
        assert list(bleu(hypotheses, references, smooth=False).values()) == pytest.approx(expected, abs=1e-8)


def test_matches_are_clipped_by_the_most_in_any_one_reference():
    assert bleu(["a a a a"], [["a a b c", "a b c d"]])["bleu1"] == 0.5


def test_the_closest_reference_length_counts_and_the_shorter_on_a_tie():
    assert bleu(["a b c"], [["a b c d", "a b"]])["bleu1"] == 1
    assert bleu(["a b c"], [["a b c d", "a"]])["bleu1"] == pytest.approx(math.exp(1 - 4 / 3))
