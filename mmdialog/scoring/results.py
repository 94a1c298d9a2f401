"""The scores of a test: overall and by tag, beside their floors."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from pydantic import BaseModel

from mmdialog.core.dialog import Item
from mmdialog.scoring.floors import TrainingHabits
from mmdialog.scoring.scorer import ALL, Measured, Rows, Scorer, Scores, Scoring, reduce
from mmdialog.scoring.significance import Intervals, bootstrap


class Results(BaseModel):
    """The content of metrics.json."""

    test: Scores = {}
    by_tag: dict[str, Scores] = {}
    floors: Scores = {}
    floors_by_tag: dict[str, Scores] = {}
    intervals: Intervals = {}
    """95% bootstrap intervals of `test`, over dialogs."""
    protocol: str
    counts: dict[str, int] = {}
    """How many texts and rankings were scored."""
    fewer_negatives: Scores = {}
    """The ranking scores of turns with fewer negatives than the protocol asks for. They are not in `test`."""
    without_reranker: Scores = {}
    reranker_gain: Intervals = {}
    """Paired 95% intervals of `test` less `without_reranker`."""
    reranker: dict[str, Any] = {}
    unavailable: dict[str, str] = {}
    notes: list[str] = []
    timing: dict[str, float] = {}


@dataclass(frozen=True)
class Case:
    dialog_id: str
    tag: str


@dataclass(frozen=True)
class TextCase(Case):
    references: Sequence[str]
    reply: str
    unreranked: str


@dataclass(frozen=True)
class RankingCase(Case):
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
        measured = scorer.statistics([case.reply for case in texts])
        _add_scores(results, texts, measured)
        _add_floors(results, texts, scorer, ([text] * len(texts) for text in habits.constant_replies(scorer)))
        if reranked:
            _add_reranker_gain(results, texts, measured, scorer.statistics([case.unreranked for case in texts]))
    if full:
        ranking = scoring.of_rankings(len(full))
        _add_scores(results, full, ranking.statistics([case.scores for case in full]))
        _add_floors(results, full, ranking, ([rank(case.candidates) for case in full] for rank in habits.rankers()))
    if short := [case.scores for case in rankings if len(case.candidates) < wanted]:
        results.counts["rankings_with_fewer_negatives"] = len(short)
        results.fewer_negatives = scoring.of_rankings(len(short)).score(short)
    return results


def _add_scores(results: Results, cases: Sequence[Case], measured: Measured) -> None:
    results.test |= reduce(measured)
    results.intervals |= bootstrap(partial(reduce, _repeatable(measured)), [case.dialog_id for case in cases])
    for tag, rows in _rows_by_tag(cases).items():
        results.by_tag.setdefault(tag, {}).update(reduce(measured, rows))


def _add_floors(
    results: Results, cases: Sequence[Case], scorer: Scorer, blind_systems: Iterable[Sequence[Any]]
) -> None:
    groups: list[tuple[Rows, Scores]] = [(ALL, results.floors)]
    groups += [(rows, results.floors_by_tag.setdefault(tag, {})) for tag, rows in _rows_by_tag(cases).items()]
    for outputs in blind_systems:
        measured = scorer.statistics(outputs, only_repeatable=True)
        for rows, floors in groups:
            for name, value in reduce(measured, rows).items():
                floors[name] = max(value, floors.get(name, value))


def _add_reranker_gain(results: Results, cases: Sequence[Case], after: Measured, before: Measured) -> None:
    def gain(rows: Rows) -> Scores:
        old = reduce(_repeatable(before), rows)
        return {name: value - old[name] for name, value in reduce(_repeatable(after), rows).items()}

    results.without_reranker = reduce(before)
    results.reranker_gain = bootstrap(gain, [case.dialog_id for case in cases])


def _repeatable(measured: Measured) -> Measured:
    return {metric: table for metric, table in measured.items() if metric.repeatable}


def _rows_by_tag(cases: Sequence[Case]) -> dict[str, list[int]]:
    rows = defaultdict(list)
    for row, case in enumerate(cases):
        rows[case.tag].append(row)
    return {tag: rows[tag] for tag in sorted(rows) if tag}
