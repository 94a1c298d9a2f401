"""mmdialog judge"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from mmdialog.cli import shared

if TYPE_CHECKING:
    from mmdialog.judging.summary import Summary


@click.command("judge")
@click.argument("runs", nargs=-1, type=click.Path(path_type=Path), metavar="RUN RUN")
@click.option("--sample", "size", type=click.IntRange(min=1), default=1000, show_default=True, help="How many pairs.")
@click.option("--seed", default=1, show_default=True, help="Fixes the pairs, their order and their sides.")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Default: judgements/<RUN>-vs-<RUN>.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 takes a free one.")
@shared.photos_option
@click.option("--summary", "only_summary", is_flag=True, help="Print the results so far, and serve no page.")
@shared.json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@shared.plugin_option
def judge_command(
    runs: tuple[Path, ...],
    size: int,
    seed: int,
    out: Path | None,
    host: str,
    port: int,
    photo_folders: tuple[Path, ...],
    only_summary: bool,
    as_json: bool,
    as_csv: bool,
) -> None:
    """Let people judge two runs' replies blind, on a local page.

    The same command again resumes. Wins and losses are the first RUN's. With --summary and --out, the runs may be
    left out. --json and --csv imply --summary.
    """
    from mmdialog.core.errors import UserError

    if as_json and as_csv:
        raise UserError("Choose one of --json and --csv.")
    only_summary = only_summary or as_json or as_csv
    if len(runs) != 2 and not (only_summary and out and not runs):
        raise UserError("Name two runs: mmdialog judge RUN RUN. For saved results alone, use --summary --out FOLDER.")

    from mmdialog.judging.folder import JudgingFolder, default_folder
    from mmdialog.judging.summary import named_in_reverse, summarise

    out = out or default_folder(runs)
    if only_summary:
        folder = JudgingFolder(out)
        summary = summarise(folder, bool(runs) and named_in_reverse(folder, runs))
    else:
        summary = _collect(runs, size, seed, out, host, port, photo_folders)
    _print(summary, as_json, as_csv)


def _collect(
    runs: tuple[Path, ...], size: int, seed: int, out: Path, host: str, port: int, photo_folders: tuple[Path, ...]
) -> "Summary":
    from mmdialog.web import require_web_extra

    require_web_extra()
    from mmdialog.judging.folder import claim
    from mmdialog.judging.sampling import draw_sample
    from mmdialog.judging.summary import named_in_reverse, summarise
    from mmdialog.web.judging import judging_app
    from mmdialog.web.server import listen, serve, url_of

    with listen(host, port) as listener:
        sample, photo_files = draw_sample(runs, size, seed, shared.registry_of_command(), photo_folders)
        with claim(out, sample) as folder:
            reverse, app = named_in_reverse(folder, runs), judging_app(folder, photo_files, host)
            asked = len(sample.asked())
            click.echo(f"Judge {asked:,} pairs at {url_of(listener)}", err=True)
            if identical := len(sample.pairs) - asked:
                click.echo(f"In {identical:,} more, the replies are identical. They count as ties.", err=True)
            click.echo(f"Each judgement is saved in {out} at once. Ctrl-C stops, and prints the results.", err=True)
            serve(app, listener)
    return summarise(folder, reverse)


def _print(summary: "Summary", as_json: bool, as_csv: bool) -> None:
    from mmdialog.reports.tables import print_table

    if as_json:
        shared.echo_json(summary.model_dump_json(indent=2))
        return
    if as_csv:
        shared.echo(summary.as_csv(), nl=False)
    elif summary.factors:
        print_table(summary.table())
    shared.echo("\n".join(summary.remarks()), err=as_csv)
