"""mmdialog compare and study: several runs side by side."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from mmdialog.cli import shared
from mmdialog.cli.stopping import stoppable

if TYPE_CHECKING:
    from mmdialog.reports.comparison import Comparison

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
@shared.plugin_option
def compare_command(
    runs: tuple[Path, ...], scores: tuple[str, ...], tags: tuple[str, ...], by_tag: bool, style: str
) -> None:
    """Tabulate runs, with paired significance tests.

    Runs that differ only in train.seed form one system. Each system is tested against the first.
    """
    from mmdialog.experiments.comparing import compare

    _print(compare(runs, metrics=scores, tags=tags, by_tag=by_tag, registry=shared.registry_of_command()), style)


def _print(comparison: "Comparison", style: str) -> None:
    formats = {"markdown": comparison.to_markdown, "csv": comparison.to_csv, "latex": comparison.to_latex}
    click.echo(formats[style]() if style in formats else f"{comparison}\n", nl=False)
    if style == "csv":
        click.echo(comparison.beside_csv(), err=True)


def _seeds(context: click.Context, parameter: click.Parameter, text: str | None) -> list[int]:
    seed = click.IntRange(0, 2**32 - 1)
    return [] if text is None else [seed(each, parameter, context) for each in text.split(",")]


@click.command("study")
@click.argument("file")
@shared.overrides_argument
@click.option("--seeds", callback=_seeds, metavar="1,2,3", help="Use these seeds instead of the file's.")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Default: runs/<study name>.")
@click.option("--list", "listing", is_flag=True, help="List the numbered runs and their state, and stop.")
@click.option("--only", type=int, metavar="N", help="Do only run N, as one task of a job array.")
@scores_option
@tags_option
@by_tag_option
@format_option
@shared.trust_option
@shared.plugin_option
@stoppable()
def study_command(
    file: str,
    overrides: tuple[str, ...],
    seeds: list[int],
    out: Path | None,
    listing: bool,
    only: int | None,
    scores: tuple[str, ...],
    tags: tuple[str, ...],
    by_tag: bool,
    style: str,
    trust_metric_code: bool,
) -> None:
    """Run a study's variants over its seeds, and compare them.

    FILE is a study file or a name that `mmdialog recipes` lists. Overrides apply to every run. The same command
    again resumes. The points of a grid are scored on validation, and only the best is tested.
    """
    from mmdialog.experiments.study_files import load_study
    from mmdialog.experiments.studying import run_only, state_of, study
    from mmdialog.reports.tables import TextTable, print_table

    registry = shared.registry_of_command()
    if listing:
        rows = [
            [str(number), run.label, str(run.recipe.train.seed), state_of(run, registry), str(run.folder.path)]
            for number, run in enumerate(load_study(file, overrides, registry, seeds, out).runs, 1)
        ]
        print_table(TextTable(["run", "variant", "seed", "state", "folder"], rows))
    elif only is not None:
        plan = load_study(file, overrides, registry, seeds, out)
        shared.print_outcome(run_only(plan, only, registry, trust_metric_code))
        click.echo("When every run is finished, repeat this command without --only to compare them.")
    else:
        comparison = study(
            file,
            overrides,
            out,
            seeds=seeds,
            metrics=scores,
            tags=tags,
            by_tag=by_tag,
            registry=registry,
            trust_metric_code=trust_metric_code,
        )
        _print(comparison, style)
