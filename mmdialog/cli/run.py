"""mmdialog run"""

import os
import shlex
import subprocess
from pathlib import Path

import click

from mmdialog.cli import shared
from mmdialog.cli.stopping import stoppable


@click.command("run")
@click.argument("recipe")
@shared.overrides
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Default: runs/<recipe name>.")
@shared.trust_metric_code
@shared.plugins
@stoppable()
def command(recipe: str, overrides: tuple[str, ...], out: Path | None, trust_metric_code: bool) -> None:
    """Prepare the data, train, test and report.

    RECIPE is a file or a shipped name, such as umd. The same command again resumes a stopped run.
    """
    from mmdialog.pipeline.running import run
    from mmdialog.runs.folder import RunFolder

    outcome = run(recipe, overrides, out, registry=shared.registry(), trust_metric_code=trust_metric_code)
    shared.print_outcome(outcome)
    words = ["mmdialog", "predict", str(outcome.folder), str(RunFolder(outcome.folder).sample_file)]
    words += [word for file in shared.plugin_files() for word in ("--plugin", file)]
    click.echo(f"Try it: {subprocess.list2cmdline(words) if os.name == 'nt' else shlex.join(words)}")
