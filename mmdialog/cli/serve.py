"""mmdialog serve"""

from pathlib import Path

import click

from mmdialog.cli import shared


@click.command("serve")
@shared.run_folder
@shared.overrides
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one.")
@shared.plugins
def command(run: Path, overrides: tuple[str, ...], host: str, port: int) -> None:
    """Talk to a run on a local page, or through its JSON API.

    POST /reply takes {"turns": [...]} and returns what `predict` prints. The schema is at /openapi.json.
    """
    from mmdialog.web import require_web_extra

    require_web_extra()
    from mmdialog.inference.loading import load
    from mmdialog.inference.openings import openings_of
    from mmdialog.web.chat import chat_app
    from mmdialog.web.server import listen, serve, url_of
    from mmdialog.web.worker import Worker

    run = run.resolve()  # Errors are kept from clients by the absolute paths in them.
    with Worker(load(run, overrides, registry=shared.registry())) as worker:
        openings = openings_of(run)
        worker.warm_up(openings)
        app = chat_app(worker, run.name, openings, host)
        with listen(host, port) as listener:
            click.echo(f"Talk to {run.name} at {url_of(listener)}", err=True)
            click.echo("Programs can POST to /reply; the schema is at /openapi.json. Ctrl-C stops.", err=True)
            serve(app, listener)
