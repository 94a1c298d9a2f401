"""Arguments and output that several commands have in common."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from mmdialog.core.printing import printable

if TYPE_CHECKING:
    from mmdialog.core.registry import Registry
    from mmdialog.experiments.outcome import Outcome

_PLUGIN_FILES = "mmdialog.plugin_files"
overrides_argument = click.argument("overrides", nargs=-1, metavar="[KEY=VALUE]...")
run_argument = click.argument("run", type=click.Path(path_type=Path))
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
photos_option = click.option(
    "--photos",
    "photo_folders",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    multiple=True,
    help="A folder outside the run whose photos may be shown. Repeatable.",
)
trust_option = click.option(
    "--trust-metric-code", is_flag=True, help="Let metrics download and run code from outside mmdialog."
)
plugin_option = click.option(
    "--plugin",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False),
    expose_value=False,
    callback=lambda context, _, files: context.meta.setdefault(_PLUGIN_FILES, files),
    help="Also load this Python file as a plugin. Repeatable.",
)


def echo(text: str, err: bool = False, nl: bool = True) -> None:
    """`click.echo` for text that may quote a user's file."""
    click.echo(printable(text), err=err, nl=nl)


def echo_json(text: str) -> None:
    """In UTF-8, whatever the terminal's encoding."""
    click.echo(printable(text).encode())


def plugin_files() -> tuple[str, ...]:
    files: tuple[str, ...] = click.get_current_context().meta[_PLUGIN_FILES]
    return files


def registry_of_command(*, models: bool = True) -> "Registry":
    """The installed plugins, and those of `--plugin`. `models` is that of `load_registry`."""
    from mmdialog.core.plugin_loading import load_registry

    return load_registry(plugin_files(), models=models)


def print_outcome(outcome: "Outcome") -> None:
    from mmdialog.reports.tables import print_table, remarks, score_tables

    for table in score_tables(outcome.metrics):
        print_table(table)
    echo("\n".join(remarks(outcome.metrics)))
    echo(f"\nReport: {outcome.folder / 'report.html'}")
