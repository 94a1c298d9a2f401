"""mmdialog check"""

import json

import click

from mmdialog.cli import shared


@click.command("check")
@click.argument("recipe")
@shared.overrides
@shared.as_json
@shared.trust_metric_code
def command(recipe: str, overrides: tuple[str, ...], as_json: bool, trust_metric_code: bool) -> None:
    """Validate a recipe and prepare its data, without training."""
    from mmdialog.core.registry import load_registry
    from mmdialog.pipeline.checking import check

    lines, found = check(recipe, overrides, load_registry(), trust_metric_code)
    click.echo(json.dumps(found, indent=2, ensure_ascii=False) if as_json else "\n".join(lines))
