"""mmdialog compare"""

from pathlib import Path

import click

from mmdialog.cli import shared

scores_option = click.option("--metric", "scores", multiple=True, metavar="NAME", help="Show this score. Repeatable.")
tags_option = click.option("--tag", "tags", multiple=True, metavar="NAME", help="Only turns with this tag. Repeatable.")
by_tag_option = click.option("--by-tag", is_flag=True, help="Add a table for each tag.")
format_option = click.option(
    "--format", "style", type=click.Choice(["table", "markdown", "csv", "latex"]), default="table", show_default=True
)


@click.command("compare")
@click.argument("runs", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="RUN...")
@scores_option
@tags_option
@by_tag_option
@format_option
@shared.plugins
def command(runs: tuple[Path, ...], scores: tuple[str, ...], tags: tuple[str, ...], by_tag: bool, style: str) -> None:
    """Tabulate runs, with paired significance tests.

    Runs that differ only in train.seed form one system. Each system is tested against the first.
    """
    from mmdialog.pipeline.comparing import compare, group_runs
    from mmdialog.reports.comparison import print_comparison

    registry = shared.registry()
    print_comparison(compare(group_runs(runs, registry), registry, scores, tags, by_tag), style)
