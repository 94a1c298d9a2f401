"""mmdialog chat"""

from contextlib import suppress
from pathlib import Path

import click

from mmdialog.cli import shared


@click.command("chat")
@shared.run_folder
@shared.overrides
@shared.plugins
def command(run: Path, overrides: tuple[str, ...]) -> None:
    """Talk to a run in the terminal.

    To attach a photo or a clip, write its path in a message, or drag the file in. /help lists the commands.
    Piped input is read as one message a line.
    """
    with suppress(KeyboardInterrupt):
        from mmdialog.inference.loading import load
        from mmdialog.inference.openings import openings_of
        from mmdialog.terminal.chat import Chat
        from mmdialog.terminal.screen import Screen

        Chat(load(run, overrides, registry=shared.registry()), openings_of(run), Screen()).run(run.resolve().name)
