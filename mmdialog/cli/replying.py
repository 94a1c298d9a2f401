"""mmdialog predict, chat and serve: a finished run's replies."""

import json
from contextlib import suppress
from functools import partial
from pathlib import Path

import click

from mmdialog.cli import shared


@click.command("predict")
@shared.run_argument
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@shared.overrides_argument
@shared.plugin_option
def predict_command(run: Path, file: Path, overrides: tuple[str, ...]) -> None:
    """Answer the last user turn of each dialog in a file or folder of dialogs.

    Prints one JSON object a line, with the dialog's id and the reply's text and items.
    """
    from mmdialog.assistant.loading import load
    from mmdialog.core.findings import Findings
    from mmdialog.data.dialog_files import DialogFiles
    from mmdialog.data.examples import batched
    from mmdialog.experiments.cuts import count_cuts

    registry, findings = shared.registry_of_command(), Findings()
    assistant = load(run, overrides, registry=registry)
    for dialogs in batched(DialogFiles(findings, registry).read(file), assistant.options.batch_size):
        examples = [assistant.example_for(dialog) for dialog in dialogs]
        count_cuts(assistant.model, examples, "dialogs", findings)
        for dialog, reply in zip(dialogs, assistant.answer(examples), strict=True):
            shared.echo_json(json.dumps({"id": dialog.id, **reply.as_data()}, ensure_ascii=False))
    for line in findings.lines():
        click.echo(line, err=True)


@click.command("chat")
@shared.run_argument
@shared.overrides_argument
@shared.plugin_option
def chat_command(run: Path, overrides: tuple[str, ...]) -> None:
    """Talk to a run in the terminal.

    To attach a photo or a clip, write its path in a message, or drag the file in. /help lists the commands.
    Piped input is read as one message a line.
    """
    with suppress(KeyboardInterrupt):
        from mmdialog.assistant.example_prompts import example_prompts
        from mmdialog.assistant.loading import load
        from mmdialog.terminal.chat import Chat
        from mmdialog.terminal.screen import Screen

        assistant = load(run, overrides, registry=shared.registry_of_command())
        Chat(assistant, example_prompts(run, assistant), Screen()).run(run.resolve().name)


@click.command("serve")
@shared.run_argument
@shared.overrides_argument
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one.")
@click.option(
    "--allow-origin",
    "sites",
    metavar="URL",
    multiple=True,
    help="A site whose pages may embed the assistant or call the API. Repeatable.",
)
@shared.photos_option
@shared.plugin_option
def serve_command(
    run: Path, overrides: tuple[str, ...], host: str, port: int, sites: tuple[str, ...], photo_folders: tuple[Path, ...]
) -> None:
    """Talk to a run on a local page, or through its JSON API.

    POST /reply takes {"turns": [...]} and returns what `predict` prints. The schema is at /openapi.json.
    """
    from mmdialog.web import require_web_extra

    require_web_extra()
    from mmdialog.assistant.loading import load
    from mmdialog.web.chat import chat_app, withheld_files
    from mmdialog.web.following import LatestAssistant
    from mmdialog.web.origins import origins_of
    from mmdialog.web.server import listen, serve, url_of
    from mmdialog.web.worker import Worker

    origins = sorted(origins_of(sites))
    run = run.resolve()  # Errors are kept from clients by the absolute paths in them.
    folders = (run, *photo_folders)
    latest = LatestAssistant(run, partial(load, run, overrides, registry=shared.registry_of_command()))
    with Worker(latest) as worker:
        worker.warm_up(latest.prompts)
        app = chat_app(worker, latest.prompts, host, origins, folders)
        with listen(host, port) as listener:
            click.echo(f"Talk to {run.name} at {url_of(listener)}", err=True)
            click.echo("Programs can POST to /reply; the schema is at /openapi.json. Ctrl-C stops.", err=True)
            if origins:
                click.echo(f"These sites may embed it: {', '.join(origins)}", err=True)
            for line in withheld_files(latest(), latest.prompts, folders):
                click.echo(line, err=True)
            serve(app, listener)
