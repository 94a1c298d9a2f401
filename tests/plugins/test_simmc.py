import itertools

import pytest
from nltk.tokenize import NLTKWordTokenizer
from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu

from mmdialog import load_registry
from mmdialog.scoring.scorer import Scoring
from mmdialog_plugins import simmc

# Each reply as its sentences, since nltk cannot find them without downloaded data.
REPLIES = [
    ["It costs $12.50, and it's rated 4.1 (out of 5)."],
    ["I'm sorry, I don't.", 'Would you like the "Aran" one?', '"Yes" will do!'],
    ["We cannot ship 1,000 coats at 10:30; they're gonna be late... sorry"],
    ["Sizes: S, M & XL.", "That's the shoppers' pick -- 50% off."],
    ["It is size 8. it fits Mr. Lee in M. do you want it?"],
    ["It is 8.", "(That runs small.)", "Take it."],
    ["the the the the the"],
    ["Red"],
    ["Red coat"],
    ["Sorry!"],
    [""],
]


def official_tokens(sentences):
    return [token for sentence in sentences for token in NLTKWordTokenizer().tokenize(sentence.lower())]


@pytest.fixture(scope="module")
def scoring():
    return Scoring("simmc", load_registry())


@pytest.mark.parametrize("sentences", REPLIES)
def test_tokens_are_nltks(sentences):
    assert list(simmc.nltk_tokens(" ".join(sentences))) == official_tokens(sentences)


def test_quotes_and_dashes_are_split_as_in_the_nltk_of_the_challenge():
    assert simmc.nltk_tokens("Try 'XL'—or 'L'") == ("try", "'xl'—or", "'", "l", "'")


def test_the_score_is_the_mean_of_nltks_smoothed_bleu_of_each_turn(scoring):
    pairs = list(itertools.product(REPLIES, repeat=2))
    official = [
        sentence_bleu([official_tokens(true)], official_tokens(said), smoothing_function=SmoothingFunction().method1)
        for true, said in pairs
    ]
    scores = scoring.of_texts([[" ".join(true)] for true, _ in pairs]).score([" ".join(said) for _, said in pairs])
    assert scores == {"sentence_bleu4": pytest.approx(sum(official) / len(official), abs=1e-12)}


@pytest.mark.parametrize(("said", "score"), [("", 0), ("blue", 0), ("RED", 0.1**0.75)])
def test_short_replies(scoring, said, score):
    assert scoring.of_texts([["Red"]]).score([said])["sentence_bleu4"] == pytest.approx(score)


def test_products_are_ranked_as_by_default(scoring):
    assert scoring.of_rankings(1).score([[0.0] * 10])["recall@1"] == pytest.approx(0.1)
