from typing import Literal

import numpy as np
import pytest

import mmdialog
from mmdialog import Example
from mmdialog.scoring.floors import TrainingPriors
from mmdialog.scoring.results import RankingCase, TextCase, score_cases
from mmdialog.scoring.scorer import Scoring
from tests.tiny import product, system

ITEMS = [product(str(n)) for n in range(5)]


def scored(registry, texts=(), rankings=(), training=(), protocol="default"):
    priors = TrainingPriors(Example((), turn) for turn in training)
    return score_cases(texts, rankings, Scoring(protocol, registry), priors, reranked=False)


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
    results = score_cases(texts, [], Scoring("default", registry), TrainingPriors([]), reranked=True)
    assert set(results.reranker_gain.values()) == {(0, 0)}
    assert results.intervals["bleu1"][0] < results.intervals["bleu1"][1]


class FirstIsBest(mmdialog.RankingMetric):
    """As a plugin's author might write it, with no thought of ties."""

    class Options(mmdialog.RankingMetric.Options):
        type: Literal["naive"] = "naive"

    def against(self, truths):
        return lambda rankings: np.array(
            [sum(s > each[t] for s in each) for each, t in zip(rankings, truths, strict=True)]
        )

    def reduce(self, statistics):
        return {"hits": float((statistics == 0).mean()), "mean_rank": float(statistics.mean() + 1)}


class LengthError(mmdialog.TextMetric):
    class Options(mmdialog.TextMetric.Options):
        type: Literal["length_error"] = "length_error"

    def against(self, truths):
        return lambda replies: np.array([abs(len(a) - len(b[0])) for a, b in zip(replies, truths, strict=True)])

    def reduce(self, statistics):
        return {"length_error": float(statistics.mean())}


def test_a_plugins_ranking_metric_has_chance_as_its_floor_and_never_wins_ties(registry):
    registry.add(FirstIsBest)
    cases = [RankingCase(str(n), "ab"[n % 2], ITEMS, [0.5] * 5) for n in range(10)]
    scoring = Scoring("default", registry, [FirstIsBest.Options()])
    results = score_cases([], cases, scoring, TrainingPriors([]), reranked=False)
    for scores in (results.test, results.floors, results.floors_by_tag["a"]):
        assert (scores["hits"], scores["mean_rank"]) == pytest.approx((0.2, 3), rel=0.1)
    assert results.lower_is_better == ["mean_rank"]


def test_the_floor_of_an_error_rate_is_its_lowest(registry):
    registry.add(LengthError)
    priors = TrainingPriors(Example((), system(text)) for text in ["yes", "it is red", "no " * 20])
    cases = [TextCase(text, "", [text], text, "") for text in ("it is blue", "it is very blue")]
    results = score_cases(cases, [], Scoring("default", registry, [LengthError.Options()]), priors, reranked=False)
    assert results.floors["length_error"] == 0.5


@pytest.mark.parametrize(("won", "warns"), [(4, True), (6, True), (20, False)])
def test_a_ranker_at_its_floor_is_pointed_out(registry, won, warns):
    rankings = [RankingCase(str(n), "", ITEMS, [5 if n < won else n % 4 + 0.5, 1, 2, 3, 4]) for n in range(20)]
    assert ["ended at its floor" in each for each in scored(registry, rankings=rankings).warnings] == [True] * warns


def test_replies_at_their_floor_are_pointed_out_unless_all_replies_are_alike(registry):
    def warnings(*truths):
        cases = [TextCase(str(n), "", [text], truths[0], "") for n, text in enumerate(truths * 5)]
        return scored(registry, cases, training=map(system, truths)).warnings

    assert "one constant reply" in warnings("here is a red coat", "we have no blue boots today")[0]
    assert not warnings("here is a red coat")


def test_a_run_at_its_floor_says_so_in_python_and_in_its_report(tiny_shop, tmp_path, caplog):
    still = ["train.learning_rate=1e-9", "model.utterance.encoders.item.learning_rate=null"]
    outcome = mmdialog.run("umd", [*tiny_shop, *still], tmp_path)
    assert any(each.levelname == "WARNING" and "ended at its floor" in each.message for each in caplog.records)
    assert "ended at its floor" in (outcome.folder / "report.html").read_text()
