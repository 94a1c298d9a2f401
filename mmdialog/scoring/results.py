"""The scores of a test: overall and by tag, beside their floors."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from pydantic import BaseModel

from mmdialog.core.dialog import Item, Split
from mmdialog.scoring.floors import TrainingPriors
from mmdialog.scoring.scorer import ALL, Measured, Rows, Scorer, Scores, Scoring, reduce
from mmdialog.scoring.significance import Intervals, bootstrap

_NONSENSE = "zqx xzq qzx zxq xqz qxz"
_RANKINGS_BEHIND_FLOORS = 2000


class Results(BaseModel):
    """The content of metrics.json."""

    test: Scores = {}
    headlines: list[str] = []
    by_tag: dict[str, Scores] = {}
    floors: Scores = {}
    floors_by_tag: dict[str, Scores] = {}
    ceilings: Scores = {}
    """What the true replies themselves score."""
    lower_is_better: list[str] = []
    """The scores, such as an error rate, that are lower for the true replies than for wrong ones."""
    higher_is_better: list[str] = []
    """Of the scores with no floor, those whose metric says so."""
    intervals: Intervals = {}
    """95% bootstrap intervals of `test`, over dialogs."""
    protocol: str
    split: Split = "test"
    """The split that the scores in `test` are of."""
    counts: dict[str, int] = {}
    """How many texts, rankings, reply rankings and searches were scored."""
    fewer_negatives: Scores = {}
    """The ranking scores of turns with fewer negatives than the protocol asks for. They are not in `test`."""
    without_reranker: Scores = {}
    reranker_gain: Intervals = {}
    """Paired 95% intervals of `test` less `without_reranker`."""
    reranker: dict[str, Any] = {}
    baseline_name: str = ""
    baseline: Scores = {}
    """The search scores of the recipe's `test.baseline`."""
    gain_over_baseline: Intervals = {}
    unavailable: dict[str, str] = {}
    warnings: list[str] = []
    """Which of the model's tasks ended at their floors."""
    notes: list[str] = []
    timing: dict[str, float] = {}

    def signs(self) -> dict[str, int]:
        """1 for a score that is better when high, and -1 when low. Where that is unknown, the score is absent."""
        return dict.fromkeys([*self.floors, *self.higher_is_better], 1) | dict.fromkeys(self.lower_is_better, -1)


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


@dataclass(frozen=True)
class ReplyRankingCase(Case):
    candidates: Sequence[str]
    """The true reply first."""
    scores: Sequence[float]


@dataclass(frozen=True)
class SearchCase(Case):
    grades: Mapping[str, float]
    found: Sequence[str]
    found_by_baseline: Sequence[str] | None = None


def score_cases(
    texts: Sequence[TextCase],
    rankings: Sequence[RankingCase],
    scoring: Scoring,
    priors: TrainingPriors,
    reranked: bool,
    searches: Sequence[SearchCase] = (),
    reply_rankings: Sequence[ReplyRankingCase] = (),
) -> Results:
    results = Results(protocol=scoring.name, unavailable=scoring.unavailable)
    wanted = 1 + (scoring.protocol.negatives or 0)
    full = [case for case in rankings if len(case.candidates) >= wanted]
    results.counts = {"texts": len(texts), "rankings": len(full)}
    if reply_rankings:
        results.counts["reply_rankings"] = len(reply_rankings)
        measured = scoring.of_reply_rankings(len(reply_rankings)).statistics([case.scores for case in reply_rankings])
        _add_scores(results, reply_rankings, measured)
        _add_ranking_floors(results, reply_rankings, scoring.of_reply_rankings, priors.reply_rankers())
        _note_if_at_floor(results, measured, "The replies are ranked no better than without reading the dialog")
    if texts:
        scorer = scoring.of_texts([case.references for case in texts])
        measured = scorer.statistics([case.reply for case in texts])
        _add_scores(results, texts, measured)
        extremes = [case.references[0] for case in texts], [_NONSENSE] * len(texts)
        _add_floors(results, texts, scorer, extremes, ([text] * len(texts) for text in priors.constant_replies(scorer)))
        _note_if_at_floor(results, measured, "The replies score no better than one constant reply")
        if reranked:
            before = scorer.statistics([case.unreranked for case in texts])
            results.without_reranker, results.reranker_gain = reduce(before), _paired_gain(texts, measured, before)
    if full:
        measured = scoring.of_rankings(len(full)).statistics([case.scores for case in full])
        _add_scores(results, full, measured)
        _add_ranking_floors(results, full, scoring.of_rankings, priors.rankers())
        _note_if_at_floor(results, measured, "The products are ranked no better than without reading the dialog")
    if short := [case.scores for case in rankings if len(case.candidates) < wanted]:
        results.counts["rankings_with_fewer_negatives"] = len(short)
        results.fewer_negatives = scoring.of_rankings(len(short)).score(short)
    if searches:
        results.counts["searches"] = len(searches)
        searching = scoring.of_searches([case.grades for case in searches])
        measured = searching.statistics([case.found for case in searches])
        _add_scores(results, searches, measured)
        if searches[0].found_by_baseline is not None:
            simpler = searching.statistics([case.found_by_baseline for case in searches])
            results.baseline, results.gain_over_baseline = reduce(simpler), _paired_gain(searches, measured, simpler)
        ideal = [sorted(case.grades, key=case.grades.__getitem__, reverse=True) for case in searches]
        popular = [item_id for item_id, _ in priors.shown.most_common(scoring.search_depth)]
        _add_floors(results, searches, searching, (ideal, [[]] * len(searches)), [[popular] * len(searches)])
        # Where many products would do and a dialog names one, a sound ranker also finds few. Its rankings tell.
        if not full:
            _note_if_at_floor(results, measured, "The search finds no more than the most popular products would")
    return results


def _add_scores(results: Results, cases: Sequence[Case], measured: Measured) -> None:
    results.test |= reduce(measured)
    for way, names in ("higher", results.higher_is_better), ("lower", results.lower_is_better):
        names.extend(reduce({each: table for each, table in measured.items() if each.better == way}))
    results.headlines += dict.fromkeys(
        each.headline for each in measured if each.headline and each.headline not in results.headlines
    )
    results.intervals |= bootstrap(partial(reduce, _repeatable(measured)), [case.dialog_id for case in cases])
    for tag, rows in _rows_by_tag(cases).items():
        results.by_tag.setdefault(tag, {}).update(reduce(measured, rows))


def _add_ranking_floors(
    results: Results,
    cases: Sequence[RankingCase] | Sequence[ReplyRankingCase],
    scorer_of: Callable[[int], Scorer],
    blind_rankers: Iterable[Callable[[Any], list[float]]],
) -> None:
    # A small test is repeated, so that broken ties average out.
    repeated: list[Any] = [*cases] * max(1, _RANKINGS_BEHIND_FLOORS // len(cases))
    falling = [[-float(place) for place in range(len(case.candidates))] for case in repeated]
    blind = ([rank(case.candidates) for case in repeated] for rank in blind_rankers)
    extremes = falling, [scores[::-1] for scores in falling]
    _add_floors(results, repeated, scorer_of(len(repeated)), extremes, blind)


def _add_floors(
    results: Results,
    cases: Sequence[Case],
    scorer: Scorer,
    extremes: tuple[Sequence[Any], Sequence[Any]],
    blind_systems: Iterable[Sequence[Any]],
) -> None:
    """`extremes` are the outputs of a perfect system and of a hopeless one. They show which way each score runs."""
    perfect, hopeless = (reduce(scorer.statistics(outputs, only_repeatable=True)) for outputs in extremes)
    results.lower_is_better += [name for name in perfect if perfect[name] < hopeless[name]]
    groups: list[tuple[Rows, Scores]] = [(ALL, results.floors)]
    groups += [(rows, results.floors_by_tag.setdefault(tag, {})) for tag, rows in _rows_by_tag(cases).items()]
    for outputs in blind_systems:
        measured = scorer.statistics(outputs, only_repeatable=True)
        for rows, floors in groups:
            for name, value in reduce(measured, rows).items():
                floors[name] = (min if name in results.lower_is_better else max)(value, floors.get(name, value))
    results.ceilings |= perfect


def _note_if_at_floor(results: Results, measured: Measured, finding: str) -> None:
    """Warns unless most of the task's scores beat their floors by more than the choice of test dialogs explains."""
    # Where a blind system is already perfect, as when all replies are alike, there is nothing to learn.
    names = [
        name
        for name in reduce(_repeatable(measured))
        if name in results.floors and not math.isclose(results.floors[name], results.ceilings[name])
    ]

    def is_above(name: str) -> bool:
        low, high = results.intervals.get(name, (results.test[name],) * 2)
        margin = results.floors[name] - high if name in results.lower_is_better else low - results.floors[name]
        return margin > 1e-9

    if len(at_floor := [name for name in names if not is_above(name)]) > len(names) / 2:
        name = at_floor[0]
        results.warnings.append(
            f"This run ended at its floor. {finding}, as far as this test can tell: {name} is "
            f"{results.test[name]:.3f}, and its floor is {results.floors[name]:.3f}. Train longer or on more dialogs, "
            "and check that the model is given what the replies depend on."
        )


def _paired_gain(cases: Sequence[Case], after: Measured, before: Measured) -> Intervals:
    def gain(rows: Rows) -> Scores:
        old = reduce(_repeatable(before), rows)
        return {name: value - old[name] for name, value in reduce(_repeatable(after), rows).items()}

    return bootstrap(gain, [case.dialog_id for case in cases])


def _repeatable(measured: Measured) -> Measured:
    return {metric: table for metric, table in measured.items() if metric.repeatable}


def _rows_by_tag(cases: Sequence[Case]) -> dict[str, list[int]]:
    rows = defaultdict(list)
    for row, case in enumerate(cases):
        rows[case.tag].append(row)
    return {tag: rows[tag] for tag in sorted(rows) if tag}
