"""mmdialog score"""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mmdialog import UserError, hookimpl
from mmdialog.cli import json_option, plugin_option, registry_of_command, trust_option

if TYPE_CHECKING:
    from mmdialog import Metric, Registry

FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("score")
@click.argument("hypotheses", type=FILE)
@click.argument("references", type=FILE, nargs=-1, required=True)
@click.option(
    "--protocol",
    default="default",
    metavar="NAME",
    help="default, mmd, simmc, dstc7-prototype, dstc7, dstc8 or dstc10.",
)
@click.option(
    "--metric", "metrics", multiple=True, metavar="NAME", help="Add a metric, such as meteor or evaluate:chrf."
)
@trust_option
@json_option
@plugin_option
def command(
    hypotheses: Path,
    references: tuple[Path, ...],
    protocol: str,
    metrics: tuple[str, ...],
    trust_metric_code: bool,
    as_json: bool,
) -> None:
    """Score anyone's answers against references.

    Each file is an AVSD file, a run's predictions.jsonl, the output of `mmdialog predict`, JSONL dialogs, or plain
    text with one answer a line. Answers are matched by id wherever both files have one.

    For several references an answer, name several files, or part them with tabs in plain text.
    """
    from mmdialog import Scoring
    from mmdialog_plugins.answer_files.pairing import read_pairs

    registry = registry_of_command(models=False)
    named = [_metric_options(name, registry) for name in dict.fromkeys(metrics)]
    # A metric that the protocol has already keeps the protocol's settings.
    own = [block["type"] for block in getattr(registry.find("protocol", protocol), "metrics", ())]
    extra = [options for options in named if options.type not in own]
    scoring = Scoring(protocol, registry, extra, trust_code=trust_metric_code)
    pairs = read_pairs(hypotheses, *references, last_turn_only=scoring.protocol.last_turn_only)
    scores = scoring.of_texts(pairs.references).score(pairs.hypotheses)

    which = " (the last of each dialog)" if pairs.last_turns_only else ""
    click.echo(f"Protocol: {protocol}. Answers: {len(pairs.hypotheses):,}{which}.", err=as_json)
    if as_json:
        unavailable = {"unavailable": scoring.unavailable} if scoring.unavailable else {}
        click.echo(json.dumps({**scores, "protocol": protocol, **unavailable}, indent=2))
        return
    rows = {name: f"{value:.4f}" for name, value in scores.items()}
    rows |= {name: f"unavailable; {reason}" for name, reason in scoring.unavailable.items()}
    for name, value in rows.items():
        click.echo(f"{name:<{max(map(len, rows))}}  {value}")


def _metric_options(name: str, registry: "Registry") -> "Metric.Options":
    from pydantic import ValidationError

    from mmdialog import Metric, TextMetric, describe

    kind, colon, argument = name.partition(":")
    if not issubclass(registry.find("metric", kind), TextMetric):
        raise UserError(f"--metric {name}: this measures a ranking of items, and `score` reads only texts.")
    try:
        return Metric.Options.model_validate({"type": kind} | ({"name": argument} if colon else {}), context=registry)
    except ValidationError as error:
        raise UserError(f"--metric {name}: {describe(error)}") from None


@hookimpl
def mmdialog_commands(cli: click.Group) -> None:
    cli.add_command(command)
