"""mmdialog catalog"""

from pathlib import Path

import click

from mmdialog.cli import shared
from mmdialog.cli.stopping import stoppable

_table = click.argument("table", type=click.Path(path_type=Path))
_images = click.option(
    "--images", type=click.Path(path_type=Path), metavar="DIR", help="The folder of photos. Default: one beside TABLE."
)


@click.group("catalog")
def command() -> None:
    """Make a recipe from a product table, fetch its photos, or swap a run's products."""


@command.command()
@_table
@_images
def init(table: Path, images: Path | None) -> None:
    """Print a recipe for a product table, or for a Shopify or WooCommerce export."""
    from mmdialog.pipeline.catalog_init import catalog_recipe

    click.echo(catalog_recipe(table, images), nl=False)


@command.command()
@click.argument("recipe")
@shared.overrides
@shared.plugins
@stoppable()
def fetch(recipe: str, overrides: tuple[str, ...]) -> None:
    """Download the catalog's photo URLs into its `images` folder. Run it again to resume."""
    from mmdialog.pipeline.catalog_fetch import catalog_of, fetch_photos

    click.echo("\n".join(fetch_photos(catalog_of(recipe, overrides, shared.registry()))))


@command.command()
@shared.run_folder
@_table
@_images
@shared.plugins
@stoppable("Repeat the command to start again.")
def index(run: Path, table: Path, images: Path | None) -> None:
    """Replace a run's products with a table's, without training again."""
    from mmdialog.pipeline.indexing import index_catalog

    click.echo("\n".join(index_catalog(run, table, images, shared.registry())))
