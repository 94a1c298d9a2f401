"""`compare`: runs are grouped into systems, and each system is tested against the first."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mmdialog.core.errors import UserError, did_you_mean
from mmdialog.core.recipe import Recipe
from mmdialog.core.registry import Registry
from mmdialog.experiments.remeasuring import FinishedRun, Task, remeasure
from mmdialog.reports.comparison import Comparison, Entry, System
from mmdialog.runs.claiming import MAY_CHANGE
from mmdialog.runs.folder import short_names
from mmdialog.scoring.scorer import Measured, Rows, reduce
from mmdialog.scoring.significance import Difference, paired_test

Systems = Mapping[str, Sequence[FinishedRun]]
"""The runs of each system, one a seed. The first system is the one that the others are tested against."""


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
    for name, recipe, fingerprints in others:
        if fingerprints.get("test") != first_fingerprints.get("test"):
            raise UserError(f"{first} and {name} have different test dialogs. Give both the same `data`.")
        if (own := recipe.data.protocol) != (wanted := first_recipe.data.protocol):
            raise UserError(f"{first} has the protocol {wanted}, and {name} has {own}. Give both one data.protocol.")
        if recipe.test.shuffle != first_recipe.test.shuffle:
            control, other = (name, first) if recipe.test.shuffle else (first, name)
            raise UserError(f"{control} is a shuffled control, unlike {other}. Give both the same test.shuffle.")


def known_scores(systems: Systems) -> list[str]:
    return list(dict.fromkeys(name for runs in systems.values() for name in runs[0].results.test))


def compare(
    systems: Systems, registry: Registry, scores: Sequence[str] = (), tags: Sequence[str] = (), by_tag: bool = False
) -> Comparison:
    """The named scores (default: all) on the named tags (default: all turns, and with `by_tag` each tag too)."""
    runs = [run for each in systems.values() for run in each]
    refuse_unlike_tests([(str(run.folder.path), run.recipe, run.fingerprints) for run in runs])
    known_tags = sorted({tag for run in runs for tag in run.results.by_tag})
    scores = _chosen("--metric", scores, known_scores(systems)) or known_scores(systems)
    tags = _chosen("--tag", tags, known_tags) or ["", *(known_tags if by_tag else [])]
    described = [
        System(name, [run.recipe.train.seed for run in each], _parameters(each[0], registry))
        for name, each in systems.items()
    ]
    tasks, entries = remeasure(runs, registry), []
    for tag in tags:
        tests = {key: test for task in tasks for key, test in _test(systems, task, scores, tag).items()}
        for score in scores:
            for system in described:
                saved = [run.scores(tag) for run in systems[system.name]]
                if all(score in each for each in saved):
                    by_seed = [each[score] for each in saved]
                    entries.append(Entry(tag, score, system, by_seed, tests.get((system.name, score))))
    if not entries:
        raise UserError(f"No turn of those chosen has a score for {', '.join(scores)}. Change --tag or --metric.")
    return Comparison(described, entries, _notes(systems, runs))


def _is_another_seed(run: FinishedRun, group: Sequence[FinishedRun]) -> bool:
    # Fingerprints stand for `data`, whose paths may differ between machines.
    return (
        run.fingerprints == group[0].fingerprints
        and system_settings(run.recipe) == system_settings(group[0].recipe)
        and all(run.recipe.train.seed != each.recipe.train.seed for each in group)
    )


def _names(firsts: Sequence[Path]) -> list[str]:
    """Each system's first folder, or a study's variant folder, in as few parts as tell them apart."""
    homes = [path.parent if re.fullmatch(r"seed-\d+", path.name) else path for path in firsts]
    names = short_names(homes)
    return [f"{name} ({row + 1})" if name in names[:row] else name for row, name in enumerate(names)]


def _chosen(option: str, names: Sequence[str], known: Sequence[str]) -> list[str]:
    for name in names:
        if name not in known:
            raise UserError(f"{option} {name}: none of the runs has it. {did_you_mean(name, known)}")
    return list(dict.fromkeys(names))


def _parameters(run: FinishedRun, registry: Registry) -> int:
    return run.folder.model(run.recipe, registry).trainable_parameters() if run.recipe.model else 0


def _test(systems: Systems, task: Task, scores: Sequence[str], tag: str) -> dict[tuple[str, str], Difference]:
    """By system and score: the mean over its seeds, less the first system's."""
    kept = [row for row, case in enumerate(task.cases) if not tag or case.tag == tag]
    dialogs = [task.cases[row].dialog_id for row in kept]
    able = [name for name, runs in systems.items() if all(run in task.measured for run in runs)]
    first = next(iter(systems))
    if first not in able or len(able) < 2 or len(set(dialogs)) < 2:
        return {}

    def narrowed(measured: Measured) -> Measured:
        return {metric: table[kept] for metric, table in measured.items() if metric.reduce(table).keys() & scores}

    measured = {name: [narrowed(task.measured[run]) for run in systems[name]] for name in able}

    def by_seed(rows: Rows) -> dict[tuple[str, str], list[list[float]]]:
        reduced = {name: [reduce(each, rows) for each in seeds] for name, seeds in measured.items()}
        return {
            (name, score): [[seed[score] for seed in reduced[side]] for side in (name, first)]
            for name in able[1:]
            for score in reduced[first][0]
            if score in systems[first][0].results.test
        }

    return paired_test(by_seed, dialogs)


def _notes(systems: Systems, runs: Sequence[FinishedRun]) -> list[str]:
    notes = [f"Protocol {runs[0].results.protocol}. Scores are means over seeds, ± their standard deviation."]
    if len(systems) > 1:
        notes.append(
            f"Differences are from {next(iter(systems))}. Intervals and p-values account for the test dialogs and "
            "the seeds, and are not corrected for multiple comparisons."
        )
        if lone := [name for name, seeds in systems.items() if len(seeds) == 1]:
            notes.append(
                f"Only one seed: {', '.join(lone)}. A test between two such systems compares just those two runs, and "
                "other seeds could reverse it. Train three or more of each."
            )
    notes += [f"{run.folder.path}: {warning}" for run in runs for warning in run.results.warnings]
    if shuffle := runs[0].recipe.test.shuffle:
        notes.append(f"These are controls: {shuffle} were shuffled between the test examples.")
    for part, what in {"train": "training dialogs", "valid": "validation dialogs", "catalog": "catalogs"}.items():
        if len({run.fingerprints.get(part) for run in runs}) > 1:
            notes.append(f"The runs have different {what}.")
    for name, seeds in systems.items():
        for key, value in seeds[0].results.reranker.items():
            if isinstance(value, int | float):
                values = ", ".join(str(run.results.reranker.get(key)) for run in seeds)
                notes.append(f"The reranker's {key} in {name}: {values}.")
    return notes
