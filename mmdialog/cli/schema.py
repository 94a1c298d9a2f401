"""mmdialog schema"""

import json

import click

from mmdialog.cli import shared


@click.command("schema")
@shared.plugins
def command() -> None:
    """Print a JSON Schema of recipes, with which an editor completes and checks them."""
    from mmdialog.core.schema import recipe_schema

    click.echo(json.dumps(recipe_schema(shared.registry()), indent=1))
