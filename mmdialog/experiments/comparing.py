"""`compare`: runs are grouped into systems, and each system is tested against the first."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from mmdialog.core.errors import UserError, did_you_mean
from mmdialog.core.plugin_loading import load_registry
from mmdialog.core.recipe import Recipe
from mmdialog.core.registry import Registry
from mmdialog.experiments.outcome import Outcome
from mmdialog.experiments.remeasuring import FinishedRun, Task, remeasure
from mmdialog.reports.compared import Entry, OverSeeds, System
from mmdialog.reports.comparison import Comparison
from mmdialog.runs.claiming import MAY_CHANGE
from mmdialog.runs.layout import short_names
from mmdialog.scoring.results import Results
from mmdialog.scoring.scorer import Measured, Rows, reduce
from mmdialog.scoring.significance import Difference, paired_test

Systems = Mapping[str, Sequence[FinishedRun]]
"""The runs of each system, one a seed. The first system is the one that the others are tested against."""
Run = str | Path | Outcome
Runs = Run | Iterable[Run]
Names = str | Sequence[str]
_Contrast = tuple[str, str | None, str]
"""A system, the one that is subtracted from it if any, and a score."""
_PARTS = {"train": "training dialogs", "valid": "validation dialogs", "test": "test dialogs", "catalog": "catalogs"}


def compare(
    runs: Runs | Mapping[str, Runs],
    *,
    metrics: Names = (),
    tags: Names = (),
    by_tag: bool = False,
    registry: Registry | None = None,
) -> Comparison:
    """Compare finished runs: folders or outcomes, or a mapping from each system's name to its runs."""
    registry = registry or load_registry()
    systems: Systems
    if isinstance(runs, Mapping):
        systems = {str(name): _seeds_of(name, _paths(each), registry) for name, each in runs.items()}
    else:
        systems = group_runs(_paths(runs), registry)
    if not systems:
        raise UserError("There are no runs to compare. Give one or more run folders.")
    return compare_systems(systems, registry, listed(metrics), listed(tags), by_tag)


def group_runs(paths: Sequence[Path], registry: Registry) -> Systems:
    """Runs that differ only in their seed form a system. A seed that comes again starts another."""
    groups: list[list[FinishedRun]] = []
    for run in (FinishedRun.read(path, registry) for path in paths):
        if group := next((group for group in groups if _is_another_seed(run, group)), None):
            group.append(run)
        else:
            groups.append([run])
    names = _names([group[0].folder.path.resolve() for group in groups])
    return dict(zip(names, groups, strict=True))


def system_settings(recipe: Recipe) -> dict[str, Any]:
    """The settings that make a system what it is, apart from its data."""
    settings = recipe.as_data()
    del settings["data"]
    for key in ("train.seed", *MAY_CHANGE):
        section, _, name = key.partition(".")
        del settings[section][name]
    return settings


def refuse_unlike_tests(tested: Sequence[tuple[str, Recipe, Mapping[str, str]]]) -> None:
    """Each is a name, a recipe and the data's fingerprints."""
    (first, first_recipe, first_fingerprints), *others = tested
    split = first_recipe.test.split
    for name, recipe, fingerprints in others:
        if recipe.test.split != split:
            valid, test = (first, name) if split == "valid" else (name, first)
            raise UserError(
                f"{valid} is scored on the validation split, and {test} on the test split. Give both one test.split."
            )
        if fingerprints.get(split) != first_fingerprints.get(split):
            raise UserError(f"{first} and {name} have different {_PARTS[split]}. Give both the same `data`.")
        if (own := recipe.data.protocol) != (wanted := first_recipe.data.protocol):
            raise UserError(f"{first} has the protocol {wanted}, and {name} has {own}. Give both one data.protocol.")
        if recipe.test.negative_texts != first_recipe.test.negative_texts:
            raise UserError(f"{first} and {name} rank among different replies. Give both one test.negative_texts.")
        if recipe.test.shuffle != first_recipe.test.shuffle:
            control, other = (name, first) if recipe.test.shuffle else (first, name)
            raise UserError(f"{control} is a shuffled control, unlike {other}. Give both the same test.shuffle.")


def known_scores(systems: Systems) -> list[str]:
    return list(dict.fromkeys(name for runs in systems.values() for name in runs[0].results.test))


def listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def compare_systems(
    systems: Systems, registry: Registry, named: Sequence[str], tags: Sequence[str], by_tag: bool
) -> Comparison:
    """The named scores (default: all) on the named tags (default: all turns, and with `by_tag` each tag too)."""
    runs = [run for each in systems.values() for run in each]
    refuse_unlike_tests([(str(run.folder.path), run.recipe, run.fingerprints) for run in runs])
    known_tags = sorted({tag for run in runs for tag in run.results.by_tag})
    scores = _chosen("--metric", named, known_scores(systems)) or known_scores(systems)
    tags = _chosen("--tag", tags, known_tags) or ["", *(known_tags if by_tag else [])]
    described = [_described(name, each, registry) for name, each in systems.items()]
    tasks, entries = remeasure(runs, registry), []
    for tag in tags:
        tests = {key: test for task in tasks for key, test in _test(systems, task, scores, tag).items()}
        for score, system in product(scores, described):
            saved = [run.scores(tag) for run in systems[system.name]]
            if all(score in each for each in saved):
                alone, difference = (tests.get((system.name, other, score)) for other in (None, described[0].name))
                value = OverSeeds([each[score] for each in saved])
                interval = alone and _within_range(alone, score, systems[system.name][0].results)
                entries.append(Entry(tag, score, system, value, interval, difference))
    if not entries:
        raise UserError(f"No turn of those chosen has a score for {', '.join(scores)}. Change --tag or --metric.")
    signs = {name: sign for run in runs for name, sign in run.results.signs().items()}
    return Comparison(described, entries, _notes(systems, runs), runs[0].results.split, signs, bool(named))


def _within_range(mean: Difference, score: str, results: Results) -> tuple[float, float]:
    """A few seeds can give a t-interval that no share or rank could reach. Both are 1 when perfect."""
    if not math.isclose(results.ceilings.get(score, 0), 1) or mean.value < 0:
        return mean.low, mean.high
    least, most = (1, math.inf) if score in results.lower_is_better else (0, 1)
    return float(max(mean.low, least)), float(min(mean.high, most))


def _paths(runs: Runs) -> list[Path]:
    each_run = [runs] if isinstance(runs, str | Path | Outcome) else runs
    return [each.folder if isinstance(each, Outcome) else Path(each) for each in each_run]


def _seeds_of(name: str, paths: Sequence[Path], registry: Registry) -> Sequence[FinishedRun]:
    if len(groups := group_runs(paths, registry)) != 1:
        raise UserError(f"'{name}' needs one run, or several that differ in train.seed and in nothing else.")
    return next(iter(groups.values()))


def _is_another_seed(run: FinishedRun, group: Sequence[FinishedRun]) -> bool:
    # Fingerprints stand for `data`, whose paths may differ between machines.
    return (
        run.fingerprints == group[0].fingerprints
        and system_settings(run.recipe) == system_settings(group[0].recipe)
        and all(run.recipe.train.seed != each.recipe.train.seed for each in group)
    )


def _names(firsts: Sequence[Path]) -> list[str]:
    """Each system's first folder, or a study's variant folder, in as few parts as tell them apart."""
    homes = [Path(re.sub(r"(/chosen)?/seed-\d+$", "", path.as_posix())) for path in firsts]
    names = short_names(homes)
    return [f"{name} ({row + 1})" if name in names[:row] else name for row, name in enumerate(names)]


def _chosen(option: str, names: Sequence[str], known: Sequence[str]) -> list[str]:
    for name in names:
        if name not in known:
            raise UserError(f"{option} {name}: none of the runs has it. {did_you_mean(name, known)}")
    return list(dict.fromkeys(names))


def _described(name: str, runs: Sequence[FinishedRun], registry: Registry) -> System:
    first = runs[0]
    parameters = first.folder.model(first.recipe, registry).trainable_parameters() if first.recipe.model else 0
    return System(name, [run.recipe.train.seed for run in runs], parameters, [run.folder.path for run in runs])


def _test(systems: Systems, task: Task, scores: Sequence[str], tag: str) -> dict[_Contrast, Difference]:
    """Each system's mean over its seeds: by itself, and less the first system's."""
    kept = [row for row, case in enumerate(task.cases) if not tag or case.tag == tag]
    dialogs = [task.cases[row].dialog_id for row in kept]
    able = [name for name, runs in systems.items() if all(run in task.measured for run in runs)]
    first = next(iter(systems))
    if len(set(dialogs)) < 2:
        return {}

    def narrowed(measured: Measured) -> Measured:
        return {metric: table[kept] for metric, table in measured.items() if metric.reduce(table).keys() & scores}

    measured = {name: [narrowed(task.measured[run]) for run in systems[name]] for name in able}

    def by_seed(rows: Rows) -> dict[_Contrast, list[list[float]]]:
        contrasts: dict[_Contrast, list[list[float]]] = {}
        for name, seeds in measured.items():
            reduced = [reduce(each, rows) for each in seeds]
            for score in reduced[0].keys() & systems[name][0].results.test.keys():
                own = [seed[score] for seed in reduced]
                contrasts[name, None, score] = [own, [0.0] * len(own)]
                if name != first and (first, None, score) in contrasts:
                    contrasts[name, first, score] = [own, contrasts[first, None, score][0]]
        return contrasts

    return paired_test(by_seed, dialogs)


def _notes(systems: Systems, runs: Sequence[FinishedRun]) -> list[str]:
    notes = [f"Protocol {runs[0].results.protocol}. Scores are means over seeds, ± their standard deviation."]
    if runs[0].results.split == "valid":
        notes.append("These are scores of the validation split, and not of the test split.")
    if len(systems) > 1:
        notes.append(
            f"Differences are from {next(iter(systems))}. Intervals and p-values account for the dialogs and "
            "the seeds, and are not corrected for multiple comparisons."
        )
        if lone := [name for name, seeds in systems.items() if len(seeds) == 1]:
            notes.append(
                f"Only one seed: {', '.join(lone)}. A test between two such systems compares just those two runs, and "
                "other seeds could reverse it. Train three or more of each."
            )
    notes += [f"{run.folder.path}: {warning}" for run in runs for warning in run.results.warnings]
    if shuffle := runs[0].recipe.test.shuffle:
        notes.append(f"These are controls: the test examples had their {shuffle} shuffled.")
    for part, what in _PARTS.items():
        if len({run.fingerprints.get(part) for run in runs}) > 1:
            notes.append(f"The runs have different {what}.")
    for name, seeds in systems.items():
        for key, value in seeds[0].results.reranker.items():
            if isinstance(value, int | float):
                values = ", ".join(str(run.results.reranker.get(key)) for run in seeds)
                notes.append(f"The reranker's {key} in {name}: {values}.")
    return notes
