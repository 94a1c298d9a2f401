"""`check`: prepares all that a run needs, and says what it found."""

from pathlib import Path
from typing import Any

from mmdialog.core.recipe import Recipe
from mmdialog.core.recipe_loading import Overrides
from mmdialog.core.registry import Registry
from mmdialog.pipeline.job import prepare_training
from mmdialog.pipeline.overview import catalog_overview, overview_lines


def check(
    source: str | Path | Recipe, overrides: Overrides, registry: Registry, trust_metric_code: bool
) -> tuple[list[str], dict[str, Any]]:
    """What a run would work with: as lines to print, and as JSON values."""
    job = prepare_training(source, overrides, registry, trust_metric_code)
    parameters = sum(each.numel() for each in job.new_model().parameters() if each.requires_grad)
    lines = [*job.summary(), *overview_lines(job.store), f"model: {parameters:,} trainable parameters"]
    lines += job.store.findings.lines()
    found = job.store.manifest.model_dump(mode="json", exclude={"subjects", "files_stamp"})
    return lines, {
        **found,
        "catalog": catalog_overview(job.store),
        "parameters": parameters,
        "protocol": job.scoring.name,
    }
