"""mmdialog check"""

import json

import click

from mmdialog.cli import shared
from mmdialog.cli.stopping import stoppable


@click.command("check")
@click.argument("recipe")
@shared.overrides
@shared.as_json
@shared.trust_metric_code
@shared.plugins
@stoppable("Repeat the command to start again.")
def command(recipe: str, overrides: tuple[str, ...], as_json: bool, trust_metric_code: bool) -> None:
    """Validate a recipe and prepare its data, without training."""
    from mmdialog.pipeline.checking import check

    lines, found = check(recipe, overrides, shared.registry(), trust_metric_code)
    click.echo(json.dumps(found, indent=2, ensure_ascii=False) if as_json else "\n".join(lines))
