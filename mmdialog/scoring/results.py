"""The scores of a test: overall and by tag, beside their floors."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from mmdialog.core.dialog import Item
from mmdialog.scoring.floors import TrainingHabits
from mmdialog.scoring.scorer import ALL, Rows, Scorer, Scores, Scoring


class Results(BaseModel):
    """The content of metrics.json."""

    test: Scores = {}
    by_tag: dict[str, Scores] = {}
    floors: Scores = {}
    floors_by_tag: dict[str, Scores] = {}
    protocol: str
    counts: dict[str, int] = {}
    """How many texts and rankings were scored."""
    fewer_negatives: Scores = {}
    """The ranking scores of turns with fewer negatives than the protocol asks for. They are not in `test`."""
    without_reranker: Scores = {}
    reranker: dict[str, Any] = {}
    unavailable: dict[str, str] = {}
    notes: list[str] = []
    timing: dict[str, float] = {}


@dataclass(frozen=True)
class TextCase:
    tag: str
    references: Sequence[str]
    reply: str
    unreranked: str


@dataclass(frozen=True)
class RankingCase:
    tag: str
    candidates: Sequence[Item]
    """The right one first."""
    scores: Sequence[float]


def score_cases(
    texts: Sequence[TextCase], rankings: Sequence[RankingCase], scoring: Scoring, habits: TrainingHabits, reranked: bool
) -> Results:
    results = Results(protocol=scoring.name, unavailable=scoring.unavailable)
    wanted = 1 + (scoring.protocol.negatives or 0)
    full = [case for case in rankings if len(case.candidates) >= wanted]
    results.counts = {"texts": len(texts), "rankings": len(full)}
    if texts:
        scorer = scoring.of_texts([case.references for case in texts])
        constants = [[text] * len(texts) for text in habits.constant_replies(scorer)]
        _add_scores(results, scorer, [case.tag for case in texts], [case.reply for case in texts], constants)
        if reranked:
            results.without_reranker = scorer.score([case.unreranked for case in texts])
    if full:
        blind = [[ranker(case.candidates) for case in full] for ranker in habits.rankers()]
        scores = [case.scores for case in full]
        _add_scores(results, scoring.of_rankings(len(full)), [case.tag for case in full], scores, blind)
    if short := [case.scores for case in rankings if len(case.candidates) < wanted]:
        results.counts["rankings_with_fewer_negatives"] = len(short)
        results.fewer_negatives = scoring.of_rankings(len(short)).score(short)
    return results


def _add_scores(
    results: Results, scorer: Scorer, tags: list[str], outputs: Sequence[Any], blind_systems: Sequence[Sequence[Any]]
) -> None:
    rows_of_tag = defaultdict(list)
    for row, tag in enumerate(tags):
        rows_of_tag[tag].append(row)
    groups: list[tuple[Rows, Scores, Scores]] = [(ALL, results.test, results.floors)]
    for tag in sorted(filter(None, rows_of_tag)):
        groups.append((rows_of_tag[tag], results.by_tag.setdefault(tag, {}), results.floors_by_tag.setdefault(tag, {})))
    statistics = scorer.statistics(outputs)
    for rows, scores, _ in groups:
        scores.update(scorer.reduce(statistics, rows))
    floor_scorer = scorer.only(lambda metric: metric.has_floor)
    for system in blind_systems:
        statistics = floor_scorer.statistics(system)
        for rows, _, floors in groups:
            for name, value in floor_scorer.reduce(statistics, rows).items():
                floors[name] = max(value, floors.get(name, value))
