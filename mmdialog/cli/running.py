"""mmdialog run, check and evaluate: one recipe."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import click

from mmdialog.cli import shared
from mmdialog.cli.stopping import stoppable


@click.command("run")
@click.argument("recipe")
@shared.overrides_argument
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Default: runs/<recipe name>.")
@shared.trust_option
@shared.plugin_option
@stoppable()
def run_command(recipe: str, overrides: tuple[str, ...], out: Path | None, trust_metric_code: bool) -> None:
    """Prepare the data, train, test and report.

    RECIPE is a file or a name that `mmdialog recipes` lists. The same command again resumes a stopped run.
    """
    from mmdialog.experiments.running import run
    from mmdialog.runs.folder import RunFolder

    outcome = run(recipe, overrides, out, registry=shared.registry_of_command(), trust_metric_code=trust_metric_code)
    shared.print_outcome(outcome)
    folder, sample = str(outcome.folder), RunFolder(outcome.folder).sample_file
    words = ["mmdialog", "predict", folder, str(sample)] if sample.stat().st_size else ["mmdialog", "chat", folder]
    words += [word for file in shared.plugin_files() for word in ("--plugin", file)]
    click.echo(f"Try it: {subprocess.list2cmdline(words) if os.name == 'nt' else shlex.join(words)}")


@click.command("check")
@click.argument("recipe")
@shared.overrides_argument
@shared.json_option
@shared.trust_option
@shared.plugin_option
@stoppable("Repeat the command to start again.")
def check_command(recipe: str, overrides: tuple[str, ...], as_json: bool, trust_metric_code: bool) -> None:
    """Validate a recipe and prepare its data, without training."""
    from mmdialog.experiments.checking import check

    lines, found = check(recipe, overrides, shared.registry_of_command(), trust_metric_code)
    shared.echo(json.dumps(found, indent=2, ensure_ascii=False) if as_json else "\n".join(lines))


@click.command("evaluate")
@shared.run_argument
@shared.overrides_argument
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Default: below RUN/evaluations.")
@shared.photos_option
@shared.trust_option
@shared.plugin_option
@stoppable("Repeat the command to test from the start.")
def evaluate_command(
    run: Path, overrides: tuple[str, ...], out: Path | None, photo_folders: tuple[Path, ...], trust_metric_code: bool
) -> None:
    """Test a run again, with other data or decoding settings."""
    from mmdialog.experiments.evaluating import evaluate

    registry = shared.registry_of_command()
    shared.print_outcome(
        evaluate(
            run, overrides, out, registry=registry, trust_metric_code=trust_metric_code, photo_folders=photo_folders
        )
    )
