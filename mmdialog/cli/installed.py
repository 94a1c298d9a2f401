"""mmdialog plugins, recipes and schema: what is installed."""

import inspect
import json
from pathlib import Path

import click

from mmdialog.cli import shared


@click.command("plugins")
@click.argument("name", required=False)
@shared.plugin_option
def plugins_command(name: str | None) -> None:
    """List the installed components, or show one with its options."""
    from mmdialog.core.errors import UserError, did_you_mean
    from mmdialog.reports.tables import TextTable, option_rows, print_table

    components = dict(sorted(shared.registry_of_command().components.items()))
    if name is None:
        rows = [[*key, (inspect.getdoc(component) or "").partition("\n")[0]] for key, component in components.items()]
        print_table(TextTable(["kind", "name", "what it is"], rows))
        return
    named = {kind: component for (kind, each), component in components.items() if each == name}
    if not named:
        raise UserError(f"No component is named '{name}'. {did_you_mean(name, {each for _, each in components})}")
    for kind, component in named.items():
        click.echo(f"{name} ({kind}, from {component.__module__})\n\n{inspect.getdoc(component)}")
        print_table(TextTable(["option", "default", "meaning"], option_rows(component.Options)))


@click.command("recipes")
@click.argument("name", required=False)
@shared.plugin_option
def recipes_command(name: str | None) -> None:
    """List the shipped recipes, or print one."""
    from mmdialog.reports.tables import TextTable, print_table

    registry = shared.registry_of_command(models=False)
    if name:
        click.echo(registry.find_recipe(name, Path()).read_bytes(), nl=False)
        return
    headlines = {each: file.read_text(encoding="utf-8").partition("\n")[0] for each, file in registry.recipes.items()}
    rows = [[each, line.removeprefix("# ") if line.startswith("#") else ""] for each, line in headlines.items()]
    print_table(TextTable(["recipe", "what it is"], rows))


@click.command("schema")
@shared.plugin_option
def schema_command() -> None:
    """Print a JSON Schema of recipes, with which an editor completes and checks them."""
    from mmdialog.core.schema import recipe_schema

    click.echo(json.dumps(recipe_schema(shared.registry_of_command()), indent=1))
