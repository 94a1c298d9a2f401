"""`study`: checks every variant, does the runs that are not finished, tests each grid's choice, and compares."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mmdialog.core.errors import UserError
from mmdialog.core.overrides import Overrides
from mmdialog.core.plugin_loading import load_registry
from mmdialog.core.processes import ProcessGroup
from mmdialog.core.registry import Registry
from mmdialog.experiments.comparing import Names, compare_systems, known_scores, listed, refuse_unlike_tests
from mmdialog.experiments.job import prepare_training
from mmdialog.experiments.outcome import Outcome
from mmdialog.experiments.remeasuring import FinishedRun
from mmdialog.experiments.running import run
from mmdialog.experiments.study_files import PlannedRun, Study, StudySource, in_variant, load_study
from mmdialog.experiments.sweeping import branch, choose, criterion, discard_earlier_choice, trains_alike
from mmdialog.reports.compared import Sweep, point_text
from mmdialog.reports.comparison import Comparison
from mmdialog.runs.claiming import changed_settings

logger = logging.getLogger(__name__)
_OTHER_SETTINGS, _FINISHED = "other settings", "finished"


def study(
    source: StudySource,
    overrides: Overrides = (),
    out: str | Path | None = None,
    *,
    seeds: Sequence[int] = (),
    metrics: Names = (),
    tags: Names = (),
    by_tag: bool = False,
    registry: Registry | None = None,
    trust_metric_code: bool = False,
) -> Comparison:
    """Run a study and compare its variants. It is a file, a shipped name or a mapping with a file's keys.

    The same call again resumes it.
    """
    registry = registry or load_registry()
    plan = load_study(source, overrides, registry, seeds, Path(out) if out else None)
    runner = _Runner(plan, plan.runs, registry, trust_metric_code)
    numbered = dict(enumerate(plan.runs, 1))
    # A folder with other settings may be refused, and that should not come after hours of training.
    for number in sorted(numbered, key=lambda each: state_of(numbered[each], registry) != _OTHER_SETTINGS):
        runner.run_numbered(number)
    systems, sweeps = {}, []
    for variant, points in plan.by_variant().items():
        runs = points[0]
        if runs[0].point:
            sweeps.append(choose(plan, points))
            runs = runner.test_choice(points[sweeps[-1].chosen])
        systems[variant] = [FinishedRun.read(each.folder.path, registry) for each in runs]
    # The file may name a score that this data, protocol or machine cannot give.
    lacking = [] if metrics else [name for name in plan.metrics if name not in known_scores(systems)]
    scores = listed(metrics) or [name for name in plan.metrics if name not in lacking]
    comparison = compare_systems(systems, registry, scores, listed(tags), by_tag)
    notes = [*comparison.notes, *map(_choice_note, sweeps), *(f"No run has the score {name}." for name in lacking)]
    return replace(comparison, notes=notes, sweeps=sweeps)


def run_only(plan: Study, number: int, registry: Registry, trust_metric_code: bool) -> Outcome:
    """Do the run with this number, counted from 1."""
    if not 1 <= number <= len(plan.runs):
        raise UserError(f"--only {number}: the study's runs are numbered 1 to {len(plan.runs)}. --list shows them.")
    return _Runner(plan, [plan.runs[number - 1]], registry, trust_metric_code).run_numbered(number)


def state_of(planned: PlannedRun, registry: Registry) -> str:
    """It takes no lock, which could turn away a run that is just starting."""
    if not planned.folder.recipe_file.exists():
        return "not started"
    if changed_settings(planned.folder, planned.recipe, registry):
        return _OTHER_SETTINGS
    return _FINISHED if planned.folder.metrics_file.exists() else "started"


class _Runner:
    def __init__(self, plan: Study, runs: Sequence[PlannedRun], registry: Registry, trust_metric_code: bool) -> None:
        """Checks the `runs` that are to be done, as `check` does, and that they can be compared."""
        self.plan, self.registry, self.trust_metric_code = plan, registry, trust_metric_code
        self.processes = ProcessGroup()
        tested = []
        for points in replace(plan, runs=list(runs)).by_variant().values():
            checked = [(f"'{each[0].label}'", each[0], self._fingerprints(each)) for each in points]
            refuse_unlike_tests([(name, run.recipe, fingerprints) for name, run, fingerprints in checked])
            tested += [(name, run.tested().recipe, fingerprints) for name, run, fingerprints in checked]
        refuse_unlike_tests(tested)

    def run_numbered(self, number: int) -> Outcome:
        planned, runs = self.plan.runs[number - 1], self.plan.runs
        logger.info("Run %d of %d: %s, seed %d.", number, len(runs), planned.label, planned.recipe.train.seed)
        outcome = self._run(planned, [each for each in runs if planned.point and each.variant == planned.variant])
        if planned.point:
            criterion(self.plan, planned, outcome.metrics)  # A wrong name should not wait for the whole grid.
        return outcome

    def test_choice(self, chosen: Sequence[PlannedRun]) -> list[PlannedRun]:
        """The runs that stand for the variant. A study of the validation split tests nothing."""
        self.processes.on_main(lambda: discard_earlier_choice(chosen[0], self.registry))
        if chosen[0].split == "valid":
            return list(chosen)
        for each in chosen:
            logger.info("Testing the choice: %s, seed %d.", each.label, each.recipe.train.seed)
            self._run(each.tested(), [each])
        return [each.tested() for each in chosen]

    def _run(self, planned: PlannedRun, relatives: Sequence[PlannedRun]) -> Outcome:
        """A new run takes over the training of a finished relative that has learned what it would."""

        def take_over() -> None:
            for each in () if planned.folder.path.exists() else relatives:
                if trains_alike(each.recipe, planned.recipe) and state_of(each, self.registry) == _FINISHED:
                    return branch(each, planned, self.registry)
            return None

        self.processes.on_main(take_over)
        return run(
            planned.recipe, (), planned.folder.path, registry=self.registry, trust_metric_code=self.trust_metric_code
        )

    def _fingerprints(self, seeds: Sequence[PlannedRun]) -> dict[str, str]:
        """Of the data of one system, once that is prepared and its model has been built."""
        first = seeds[0]
        logger.info("Checking %s.", first.label)
        try:
            job = prepare_training(first.recipe, (), self.registry, self.trust_metric_code)
            job.require_splits(first.recipe.test.split, first.split)
            # A run that has begun holds its own pretrained weights, and needs no network.
            if not all(each.folder.first_checkpoint() for each in seeds):
                job.checked_model()
        except UserError as error:
            raise in_variant(first.label, error) from None
        self.processes = job.processes
        return job.store.manifest.fingerprints


def _choice_note(sweep: Sweep) -> str:
    count = len(sweep.points)
    return (
        f"{sweep.variant} has {point_text(sweep.points[sweep.chosen])}: the best validation {sweep.score} "
        f"of {count} point{'s' * (count > 1)}."
    )
