"""mmdialog recipes"""

from pathlib import Path

import click

from mmdialog.cli import shared


@click.command("recipes")
@click.argument("name", required=False)
@shared.plugins
def command(name: str | None) -> None:
    """List the shipped recipes, or print one."""
    from mmdialog.core.recipe_loading import find_recipe
    from mmdialog.reports.tables import TextTable, print_table

    registry = shared.registry()
    if name:
        click.echo(find_recipe(name, registry, Path()).read_bytes(), nl=False)
        return
    headlines = {each: file.read_text(encoding="utf-8").partition("\n")[0] for each, file in registry.recipes.items()}
    rows = [[each, line.removeprefix("# ") if line.startswith("#") else ""] for each, line in headlines.items()]
    print_table(TextTable(["recipe", "what it is"], rows))
