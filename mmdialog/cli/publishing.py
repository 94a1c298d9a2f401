"""mmdialog pack and trec: a run's model and rankings, for other people and their tools."""

from pathlib import Path

import click

from mmdialog.cli import shared
from mmdialog.cli.stopping import stoppable

_out_argument = click.argument("out", type=click.Path(file_okay=False, path_type=Path))


@click.command("pack")
@shared.run_argument
@_out_argument
@click.option("--with-replies", is_flag=True, help="Keep the training replies that a decoder picks its answers from.")
@click.option("--with-dialogs", is_flag=True, help="Keep those, and add every split's dialogs and the predictions.")
@shared.plugin_option
@stoppable("Repeat the command to start again.")
def pack_command(run: Path, out: Path, with_replies: bool, with_dialogs: bool) -> None:
    """Copy a run into the new folder OUT, with a model card, for someone else to load.

    The copy holds no local paths, and no dialogs unless you ask for them.
    """
    from mmdialog.publishing.packing import pack

    pack(run, out, with_replies=with_replies, with_dialogs=with_dialogs, registry=shared.registry_of_command())
    shared.echo(f"Packed {run} into {out}. {out / 'README.md'} says what it holds. Add your licence there.")


@click.command("trec")
@shared.run_argument
@_out_argument
@shared.plugin_option
def trec_command(run: Path, out: Path) -> None:
    """Write a run's searches and rankings into the new folder OUT, as TREC run and qrels files."""
    from mmdialog.publishing.trec import write_trec

    shared.echo("\n".join(map(str, write_trec(run, out, registry=shared.registry_of_command()))))
