"""mmdialog evaluate"""

from pathlib import Path

import click

from mmdialog.cli import shared
from mmdialog.cli.stopping import stoppable


@click.command("evaluate")
@shared.run_folder
@shared.overrides
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Default: below RUN/evaluations.")
@shared.trust_metric_code
@shared.plugins
@stoppable("Repeat the command to test from the start.")
def command(run: Path, overrides: tuple[str, ...], out: Path | None, trust_metric_code: bool) -> None:
    """Test a run again, with other data or decoding settings."""
    from mmdialog.pipeline.evaluating import evaluate

    shared.print_outcome(evaluate(run, overrides, out, registry=shared.registry(), trust_metric_code=trust_metric_code))
