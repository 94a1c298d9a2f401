"""mmdialog catalog"""

from pathlib import Path
from typing import Any

import click

from mmdialog import hookimpl
from mmdialog.cli import overrides_argument, plugin_option, registry_of_command, run_argument, stoppable

_table = click.argument("table", type=click.Path(path_type=Path))
_images = click.option(
    "--images", type=click.Path(path_type=Path), metavar="DIR", help="The folder of photos. Default: one beside TABLE."
)


@click.group("catalog")
def command() -> None:
    """Make a recipe from a product table, fetch its photos, or swap a run's products."""


@command.command()
@_table
@overrides_argument
@_images
@click.option("--headers", type=click.Path(path_type=Path), metavar="FILE", help="Your own names for known headers.")
@plugin_option
def init(table: Path, overrides: tuple[str, ...], images: Path | None, headers: Path | None) -> None:
    """Print a recipe for a product table or a shop's export.

    Keys of the `catalog` block, such as price=COLUMN, are taken as given and not guessed.
    """
    from mmdialog_plugins.catalogs.init import catalog_recipe

    keys = {"path": table, "images": images, "headers": headers} | _catalog_keys(overrides)
    click.echo(catalog_recipe(keys, registry_of_command(models=False)), nl=False)


@command.command()
@click.argument("recipe")
@overrides_argument
@plugin_option
@stoppable()
def fetch(recipe: str, overrides: tuple[str, ...]) -> None:
    """Download the catalog's photo URLs into its `images` folder. Run it again to resume."""
    from mmdialog_plugins.catalogs.fetching import catalog_of, fetch_photos

    registry = registry_of_command()
    click.echo("\n".join(fetch_photos(catalog_of(recipe, overrides, registry), registry)))


@command.command()
@run_argument
@_table
@overrides_argument
@_images
@plugin_option
@stoppable("Repeat the command to start again.")
def index(run: Path, table: Path, overrides: tuple[str, ...], images: Path | None) -> None:
    """Replace a run's products with a table's, without training again.

    Keys of the `catalog` block, such as encoding=cp1251, replace the recipe's for this table.
    """
    from mmdialog_plugins.catalogs.indexing import index_catalog

    click.echo("\n".join(index_catalog(run, table, images, registry_of_command(), _catalog_keys(overrides))))


def _catalog_keys(overrides: tuple[str, ...]) -> dict[str, Any]:
    from mmdialog.data import parse_overrides

    return parse_overrides([each.removeprefix("data.").removeprefix("catalog.") for each in overrides])


@hookimpl
def mmdialog_commands(cli: click.Group) -> None:
    cli.add_command(command)
