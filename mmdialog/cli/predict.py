"""mmdialog predict"""

import json
from pathlib import Path

import click

from mmdialog.cli import shared


@click.command("predict")
@shared.run_folder
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@shared.overrides
@shared.plugins
def command(run: Path, file: Path, overrides: tuple[str, ...]) -> None:
    """Answer the last user turn of each dialog in a JSONL file.

    Prints one JSON object a line, with the dialog's id and the reply's text and items.
    """
    from mmdialog.core.findings import Findings
    from mmdialog.data.dialog_files import read_dialogs
    from mmdialog.data.examples import batched
    from mmdialog.inference.loading import load
    from mmdialog.pipeline.cuts import count_cuts

    assistant, findings = load(run, overrides, registry=shared.registry()), Findings()
    for dialogs in batched(read_dialogs(file), assistant.options.batch_size):
        examples = [assistant.example_for(dialog) for dialog in dialogs]
        count_cuts(assistant.model, examples, "dialogs", findings)
        for dialog, reply in zip(dialogs, assistant.answer(examples), strict=True):
            click.echo(json.dumps({"id": dialog.id, **reply.as_data()}, ensure_ascii=False).encode())
    for line in findings.lines():
        click.echo(line, err=True)
