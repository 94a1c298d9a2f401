"""`study`: checks every variant, does the runs that are not finished, and compares them."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from mmdialog.core.errors import UserError
from mmdialog.core.registry import Registry
from mmdialog.experiments.comparing import compare, known_scores, refuse_unlike_tests
from mmdialog.experiments.job import prepare_training
from mmdialog.experiments.outcome import Outcome
from mmdialog.experiments.remeasuring import FinishedRun
from mmdialog.experiments.running import run
from mmdialog.experiments.study_files import PlannedRun, Study, in_variant
from mmdialog.reports.comparison import Comparison
from mmdialog.runs.claiming import changed_settings

logger = logging.getLogger(__name__)
_OTHER_SETTINGS = "other settings"


def state_of(planned: PlannedRun, registry: Registry) -> str:
    """It takes no lock, which could turn away a run that is just starting."""
    if not planned.folder.recipe_file.exists():
        return "not started"
    if changed_settings(planned.folder, planned.recipe, registry):
        return _OTHER_SETTINGS
    return "finished" if planned.folder.metrics_file.exists() else "started"


def run_study(study: Study, registry: Registry, only: int | None, trust_metric_code: bool) -> list[Outcome]:
    """Do every run, or only the one with this number (from 1). Finished runs are kept, and stopped ones resume."""
    numbered = dict(enumerate(study.runs, 1))
    if only is not None and only not in numbered:
        raise UserError(f"--only {only}: the study's runs are numbered 1 to {len(numbered)}. --list shows them.")
    _check_variants([numbered[only]] if only else study.runs, registry, trust_metric_code)
    # A folder with other settings may be refused, and that should not come after hours of training.
    numbers = [only] if only else sorted(numbered, key=lambda n: state_of(numbered[n], registry) != _OTHER_SETTINGS)
    outcomes = []
    for number in numbers:
        planned = numbered[number]
        logger.info("Run %d of %d: %s, seed %d.", number, len(numbered), planned.variant, planned.recipe.train.seed)
        outcomes.append(
            run(planned.recipe, (), planned.folder.path, registry=registry, trust_metric_code=trust_metric_code)
        )
    return outcomes


def compare_study(
    study: Study, registry: Registry, scores: Sequence[str] = (), tags: Sequence[str] = (), by_tag: bool = False
) -> Comparison:
    systems: dict[str, list[FinishedRun]] = {}
    for planned in study.runs:
        systems.setdefault(planned.variant, []).append(FinishedRun.read(planned.folder.path, registry))
    # The file may name a score that this data, protocol or machine cannot give.
    lacking = [] if scores else [name for name in study.metrics if name not in known_scores(systems)]
    comparison = compare(
        systems, registry, scores or [name for name in study.metrics if name not in lacking], tags, by_tag
    )
    return replace(comparison, notes=[*comparison.notes, *(f"No run has the score {name}." for name in lacking)])


def _check_variants(runs: Sequence[PlannedRun], registry: Registry, trust_metric_code: bool) -> None:
    """Prepare each variant's data and build its model, as `check` does."""
    tested = []
    for name, recipe in {planned.variant: planned.recipe for planned in runs}.items():
        logger.info("Checking %s.", name)
        try:
            job = prepare_training(recipe, (), registry, trust_metric_code)
            job.require_splits("test")
            # A run that has begun holds its own pretrained weights, and needs no network.
            if not all(planned.folder.first_checkpoint() for planned in runs if planned.variant == name):
                job.checked_model()
        except UserError as error:
            raise in_variant(name, error) from None
        tested.append((f"'{name}'", recipe, job.store.manifest.fingerprints))
    refuse_unlike_tests(tested)
