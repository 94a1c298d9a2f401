import pytest

from mmdialog.scoring.scorer import Scoring, TextScorer
from mmdialog_plugins.diversity import Distinct, NonAnswers


def test_distinct_counts_over_the_chosen_replies():
    metric = Distinct(Distinct.Options())
    statistics = metric.against([[()]] * 3)([("a", "b"), ("a", "b"), ("b", "b")])
    assert metric.reduce(statistics) == {"distinct1": 2 / 6, "distinct2": 2 / 3}
    assert metric.reduce(statistics[[2]]) == {"distinct1": 1 / 2, "distinct2": 1}


@pytest.mark.parametrize("protocol", ["default", "dstc7", "dstc8"])
def test_non_answers_are_found_in_any_protocols_tokens(registry, protocol):
    def count(replies, **options):
        metric = NonAnswers(NonAnswers.Options(**options))
        scorer = TextScorer([metric], [[""]] * len(replies), Scoring(protocol, registry).protocol)
        return scorer.score(replies)["non_answers"]

    assert count(["I can't tell.", "i can 't tell", "no , i cannot tell", "i dont know", "I\u2019m not sure"]) == 5
    assert count(["I can tell.", "a scant telling", "he has no ideas", ""]) == 0
    assert count(["i won't say", "I can't tell"], phrases=["I won't say"]) == 1
