import math

import pytest
import sacrebleu

from mmdialog.scoring.scorer import Scoring, reduce

REFERENCES = [["It costs $12.50, in navy-blue."], ["Here's the second one!", "Here it is."], ["Red"], ["?"]]
ANSWERS = ["It costs $12.50, in red.", "here it is .", "Blue", ""]


def test_default_bleu_is_sacrebleus_lower_cased(registry):
    references = [texts[0] for texts in REFERENCES]
    scores = Scoring("default", registry).of_texts([[text] for text in references]).score(ANSWERS)
    assert scores["bleu4"] == pytest.approx(sacrebleu.corpus_bleu(ANSWERS, [references], lowercase=True).score / 100)


def test_exact_match_compares_tokens_with_any_reference(registry):
    assert Scoring("default", registry).of_texts(REFERENCES).score(ANSWERS)["exact_match"] == 0.25


def test_an_unknown_word_token_matches_no_real_word(registry):
    scores = Scoring("mmd", registry).of_texts([["chartreuse"]]).score(["<unk>"])
    assert set(scores.values()) == {0}


def test_mmd_ranks_among_five_and_a_constant_ranker_earns_a_fifth(registry):
    scoring = Scoring("mmd", registry)
    assert scoring.protocol.negatives == 4
    assert scoring.of_rankings(3).score([[0.0] * 5] * 3)["recall@1"] == pytest.approx(0.2)


@pytest.mark.parametrize("answers", [ANSWERS, [""] * 4])
@pytest.mark.parametrize("references", [REFERENCES, [[""]] * 4])
def test_any_rows_reduce_to_plain_finite_floats(registry, answers, references):
    scorer = Scoring("default", registry).of_texts(references)
    statistics = scorer.statistics(answers)
    for rows in ([0], [3], [1, 1, 2], slice(None)):
        for value in reduce(statistics, rows).values():
            assert type(value) is float
            assert math.isfinite(value)
