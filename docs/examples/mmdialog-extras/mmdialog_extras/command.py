from pathlib import Path

import click

import mmdialog
from mmdialog.cli import plugin_option, registry_of_command, run_argument


@click.command()
@run_argument
@plugin_option
def products(run: Path) -> None:
    """List a run's products: id, title and price, with tabs between."""
    # torch is imported only here, on the first use of `mmdialog.load`.
    items = list(mmdialog.load(run, registry=registry_of_command()).catalog.products())
    if not items:
        raise mmdialog.UserError(f"{run} has no products.")
    for item in items:
        click.echo(f"{item.id}\t{item.title}\t{item.price}")


@mmdialog.hookimpl
def mmdialog_commands(cli: click.Group) -> None:
    cli.add_command(products)
