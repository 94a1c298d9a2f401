import pytest

from mmdialog import Example
from mmdialog.scoring.floors import TrainingHabits
from mmdialog.scoring.results import RankingCase, TextCase, score_cases
from mmdialog.scoring.scorer import Scoring
from tests.tiny import product, system

ITEMS = [product(str(n)) for n in range(5)]


def scored(registry, texts=(), rankings=(), training=(), protocol="default"):
    habits = TrainingHabits(Example((), turn) for turn in training)
    return score_cases(texts, rankings, Scoring(protocol, registry), habits, reranked=False)


def test_a_constant_ranker_earns_chance_and_tags_are_scored_apart(registry):
    results = scored(
        registry, rankings=[RankingCase("d", "tied", ITEMS, [1] * 5), RankingCase("d", "won", ITEMS, [2, 1, 1, 1, 1])]
    )
    assert (results.by_tag["tied"]["recall@1"], results.by_tag["won"]["recall@1"]) == pytest.approx((0.2, 1))
    assert (results.test["recall@1"], results.floors["recall@1"]) == pytest.approx((0.6, 0.2))


def test_the_floor_exposes_candidates_that_give_the_answer_away(registry):
    popular = scored(
        registry, rankings=[RankingCase("d", "", ITEMS, [0] * 5)], training=[system(items=["0"], negatives=["1"])]
    )
    typical = [product("a", x="1", y="1"), product("b", x="1", y="2"), product("c", x="2", y="1")]
    assert (
        popular.floors["recall@1"]
        == scored(registry, rankings=[RankingCase("d", "", typical, [0] * 3)]).floors["recall@1"]
        == 1
    )


def test_the_text_floor_is_the_best_of_all_training_replies(registry):
    references = [
        f"here is a {colour} {kind} for you" for colour in ("red", "blue") for kind in ("hat", "coat", "boot")
    ]
    replies = ["yes"] * 5 + [f"no {n} at all" for n in range(30)] + ["here is a red shoe for you", "here is a red"]
    results = scored(
        registry, [TextCase("d", "", [text], "x", "x") for text in references], training=map(system, replies)
    )
    scorer = Scoring("default", registry).of_texts([[text] for text in references])
    for name in ("bleu1", "bleu4"):
        assert results.floors[name] == max(scorer.score([reply] * 6)[name] for reply in replies) > 0


def test_mmd_reports_turns_with_fewer_than_four_negatives_apart(registry):
    rankings = [RankingCase("d", "", ITEMS, [0, 1, 1, 1, 1]), RankingCase("d", "", ITEMS[:3], [1, 0, 0])]
    results = scored(registry, rankings=rankings, protocol="mmd")
    assert (results.test["recall@1"], results.fewer_negatives["recall@1"]) == (0, 1)
    assert results.counts == {"texts": 0, "rankings": 1, "rankings_with_fewer_negatives": 1}


def test_an_interval_resamples_whole_dialogs(registry):
    def cases(replies_per_dialog):
        return [RankingCase(str(n), "", ITEMS[:2], [n % 2, 0.5]) for n in range(400) for _ in range(replies_per_dialog)]

    once, copied = (scored(registry, rankings=cases(count)).intervals["recall@1"] for count in (1, 5))
    margin = 1.96 * (0.25 / 400) ** 0.5
    assert once == copied == pytest.approx((0.5 - margin, 0.5 + margin), abs=0.008)


def test_a_reranker_that_changes_nothing_gains_exactly_nothing(registry):
    texts = [TextCase(str(n), "", ["a red hat"], reply, reply) for n, reply in enumerate(["a red hat", "a hat", "no"])]
    results = score_cases(texts, [], Scoring("default", registry), TrainingHabits([]), reranked=True)
    assert set(results.reranker_gain.values()) == {(0, 0)}
    assert results.intervals["bleu1"][0] < results.intervals["bleu1"][1]
