"""Finished runs, and their per-example statistics measured again from predictions.jsonl."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, cast

from mmdialog.core.errors import UserError
from mmdialog.core.recipe import Recipe
from mmdialog.core.registry import Registry
from mmdialog.core.scoring import Metric
from mmdialog.runs.folder import RunFolder
from mmdialog.runs.predictions import Prediction, read_predictions
from mmdialog.scoring.results import Case, Results
from mmdialog.scoring.scorer import Measured, Scores, Scoring, reduce


@dataclass(frozen=True, eq=False)
class FinishedRun:
    folder: RunFolder
    recipe: Recipe
    fingerprints: dict[str, str]
    results: Results

    @classmethod
    def read(cls, path: Path, registry: Registry) -> Self:
        folder = RunFolder(path)
        if folder.metrics_file.exists() and not folder.info_file.exists():
            raise UserError(
                f"{path} has scores but no run.json, as after `mmdialog evaluate`, so its test data is unknown. "
                "Compare folders that `mmdialog run` or `mmdialog study` made."
            )
        return cls(folder, folder.recipe(registry), folder.info().fingerprints, folder.results())

    def scores(self, tag: str) -> Scores:
        return self.results.by_tag.get(tag, {}) if tag else self.results.test


@dataclass(frozen=True)
class Task:
    """The turns that count for one task, such as search, and the statistics of each run that does the task."""

    cases: list[Case]
    measured: dict[FinishedRun, Measured]


def remeasure(runs: Sequence[FinishedRun], registry: Registry) -> list[Task]:
    """The statistics of the metrics that can be resampled. The runs must share test data and protocol."""
    scoring = _repeatable_scoring(runs, registry)
    fewest_candidates = 1 + (scoring.protocol.negatives or 0)
    texts, rankings, reply_rankings, searches = {}, {}, {}, {}
    for run in runs:
        if not any(run.results.counts.values()):
            raise UserError(f"{run.folder.path} has no scores to compare. Run it with dialogs in data.test.")
        if not (lines := read_predictions(run.folder)):
            raise _altered(run.folder, "is empty")
        texts[run] = [line for line in lines if line.references and run.recipe.scores_texts]
        rankings[run] = [line for line in lines if len(line.items) >= fewest_candidates]
        reply_rankings[run] = [line for line in lines if line.reply_scores]
        searches[run] = [line for line in lines if line.relevance]
    tasks = []
    if turns := _shared_turns(reply_rankings):
        of_replies = scoring.of_reply_rankings(len(turns))
        scores = {run: [line.reply_scores for line in lines] for run, lines in reply_rankings.items() if lines}
        tasks.append(_task(turns, {run: of_replies.statistics(each) for run, each in scores.items()}))
    if turns := _shared_turns(texts):
        of_texts = scoring.of_texts([line.references for line in turns])
        replies = {run: [line.text for line in lines] for run, lines in texts.items() if lines}
        tasks.append(_task(turns, {run: of_texts.statistics(each) for run, each in replies.items()}))
    if turns := _shared_turns(rankings):
        of_rankings = scoring.of_rankings(len(turns))
        scores = {run: [line.candidate_scores() for line in lines] for run, lines in rankings.items() if lines}
        tasks.append(_task(turns, {run: of_rankings.statistics(each) for run, each in scores.items()}))
    if turns := _shared_turns(searches):
        of_searches = scoring.of_searches([line.relevance for line in turns])
        found = {run: [line.found for line in lines] for run, lines in searches.items() if lines}
        tasks.append(_task(turns, {run: of_searches.statistics(each) for run, each in found.items()}))
    return tasks


def _repeatable_scoring(runs: Sequence[FinishedRun], registry: Registry) -> Scoring:
    def runs_code(options: Metric.Options) -> bool:
        return cast(type[Metric[Any, Any]], registry.find("metric", options.type)).runs_code

    extra = {repr(each): each for run in runs for each in run.recipe.test.metrics if not runs_code(each)}
    scoring = Scoring(
        runs[0].recipe.data.protocol, registry, list(extra.values()), served=[run.recipe.decode.items for run in runs]
    )
    scoring.metrics = [metric for metric in scoring.metrics if metric.repeatable]
    return scoring


def _shared_turns(lines_of: dict[FinishedRun, list[Prediction]]) -> list[Prediction]:
    longest = max(lines_of.values(), key=len)
    for run, lines in lines_of.items():
        if lines and [line.id for line in lines] != [line.id for line in longest]:
            raise _altered(run.folder, "does not hold the same turns as the other runs'")
    return longest


def _task(turns: list[Prediction], measured: dict[FinishedRun, Measured]) -> Task:
    for run, statistics in measured.items():
        for name, value in reduce(statistics).items():
            if not math.isclose(value, saved := run.results.test.get(name, value), abs_tol=1e-9):
                raise _altered(run.folder, f"gives {name} {value:.6f}, but metrics.json has {saved:.6f}")
    return Task([Case(line.id.rpartition(":")[0], line.tag) for line in turns], measured)


def _altered(folder: RunFolder, fault: str) -> UserError:
    return UserError(
        f"{folder.predictions_file} {fault}. It was changed, or the runs set one metric differently.\n"
        "To test a run anew, delete its metrics.json and repeat its command."
    )
