"""Chooses among a grid's points on validation, and lets runs share the training that they have in common."""

import logging
import math
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mmdialog.assistant.loading import open_assistant
from mmdialog.core.errors import UserError, did_you_mean
from mmdialog.core.files import PARTIAL, write_json
from mmdialog.core.recipe import Recipe
from mmdialog.core.registry import Registry
from mmdialog.data.cache import build_whole, discard
from mmdialog.data.store import open_store
from mmdialog.experiments.study_files import PlannedRun, Study, in_variant
from mmdialog.reports.compared import OverSeeds, Sweep
from mmdialog.runs.claiming import changed_settings
from mmdialog.runs.folder import RunFolder
from mmdialog.runs.locking import locked
from mmdialog.scoring.results import Results

logger = logging.getLogger(__name__)


def choose(study: Study, points: Sequence[Sequence[PlannedRun]]) -> Sweep:
    """`points` holds each point's finished runs. A tie goes by the other headline scores, and then to the earlier."""
    results = [[run.folder.results() for run in runs] for runs in points]
    first = points[0][0]
    score, sign = criterion(study, first, results[0][0])
    for runs, own in zip(points, results, strict=True):
        if any(score not in each.test for each in own):
            problem = f"{runs[0].folder.path.parent} has no score {score}. Set `choose_by` to one that every point has."
            raise in_variant(first.variant, UserError(problem))
    signs = {score: sign} | {name: each for name, each in _headlines(first, results[0][0]).items() if name != score}

    def over_seeds(place: int, name: str) -> OverSeeds:
        return OverSeeds([each.test.get(name, math.nan) for each in results[place]])

    def merits(place: int) -> list[float]:
        signed = (sign * over_seeds(place, name).mean for name, sign in signs.items())
        return [-math.inf if math.isnan(each) else round(each, 12) for each in signed]

    places = range(len(points))
    values = [over_seeds(place, score) for place in places]
    return Sweep(first.variant, score, [runs[0].point for runs in points], values, max(places, key=merits))


def criterion(study: Study, run: PlannedRun, results: Results) -> tuple[str, int]:
    """The score to choose by, and 1 if it is better when high or else -1."""
    named, stated_sign = study.criteria[run.variant]
    score = named or next(iter(_headlines(run, results)), "")
    if not score:
        problem = "its validation split gives no headline score. Name a score with `choose_by`."
    elif score not in results.test:
        problem = f"choose_by: its validation split has no score '{score}'. {did_you_mean(score, results.test)}"
    elif sign := stated_sign or results.signs().get(score):
        return score, sign
    else:
        problem = f"choose_by: say which way {score} runs, with `best: highest` or `best: lowest`."
    raise in_variant(run.variant, UserError(problem))


def _headlines(run: PlannedRun, results: Results) -> dict[str, int]:
    """With no model, the words only present what was found, so the search's score comes before theirs."""
    signs = results.signs()
    return {name: signs[name] for name in results.headlines[:: 1 if run.recipe.model else -1] if name in signs}


def trains_alike(one: Recipe, other: Recipe) -> bool:
    """Whether the two would learn the same. With no model there is only the index of the products to share."""

    def learned_from(recipe: Recipe) -> dict[str, Any]:
        # A reranker is fitted to the decoder's hypotheses.
        sections = ["data", "model", *["train"] * bool(recipe.model), *["decode"] * bool(recipe.reranker)]
        settings = recipe.as_data()
        return {section: repr(settings[section]) for section in sections}  # The order of encoders matters.

    return learned_from(one) == learned_from(other) and not (one.reranker and one.assistant != other.assistant)


def branch(source: PlannedRun, target: PlannedRun, registry: Registry) -> None:
    """Start `target` as a copy of what the finished `source` learned. Running it then only scores."""

    def copy(folder: Path) -> None:
        run, new = source.folder, RunFolder(folder)
        results = run.metrics_file, run.predictions_file, run.report_file, run.path / "evaluations", run.swaps_folder
        left_out = shutil.ignore_patterns(".*", f"*{PARTIAL}", run.continuation_folder.name, *(e.name for e in results))
        shutil.copytree(run.path, folder, ignore=left_out, dirs_exist_ok=True)
        new.write_recipe(target.recipe)
        if target.recipe.model and target.recipe.assistant.retriever != source.recipe.assistant.retriever:
            _fit_retriever(new, target.recipe, registry)

    target.folder.path.parent.mkdir(parents=True, exist_ok=True)
    build_whole(target.folder.path, copy)


def _fit_retriever(run: RunFolder, recipe: Recipe, registry: Registry) -> None:
    if search := open_assistant(run, recipe, registry, rerank=False).search:
        write_json(run.assets_file, run.assets() | search.retriever.fit(open_store(recipe.data, registry)))


def discard_earlier_choice(chosen: PlannedRun, registry: Registry) -> None:
    """Remove each tested copy, of any seed, that is not of the chosen point as it now stands."""
    for path in sorted(chosen.tested().folder.path.parent.glob("seed-*")):
        if not _is_copy_of(RunFolder(path), RunFolder(chosen.folder.path.with_name(path.name)), registry):
            logger.info("Removing %s, which is not of the point that is now chosen.", path)
            with locked(path):  # Refused while another process is writing it.
                RunFolder(path).forget_results()
            discard(path)


def _is_copy_of(tested: RunFolder, point: RunFolder, registry: Registry) -> bool:
    return (
        tested.info_file.exists()
        and point.metrics_file.exists()
        and changed_settings(tested, point.recipe(registry), registry).keys() <= {"test.split"}
        and tested.info().fingerprints == point.info().fingerprints
        and tested.weights_digest() == point.weights_digest()
    )
