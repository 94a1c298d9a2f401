"""The `mmdialog` command, and how it reports errors."""

import logging
import os
import sys
from typing import Any

import click

from mmdialog.cli import (
    catalog,
    chat,
    check,
    compare,
    evaluate,
    features,
    judge,
    plugins,
    predict,
    recipes,
    run,
    schema,
    score,
    serve,
    study,
)


class _PlainErrors(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        from mmdialog.core.errors import UserError

        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when a reader such as `head` has gone.
        except UserError as error:
            message = str(error)
        except OSError as error:
            message = f"{error.filename}: {error.strerror}." if error.filename else str(error)
        click.echo(f"Error: {message}", err=True)
        raise click.exceptions.Exit(2)


@click.group(cls=_PlainErrors, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mmdialog")
def main() -> None:
    """Train, test and talk to multimodal dialog systems. Start with: mmdialog run umd"""
    logger = logging.getLogger("mmdialog")
    logger.setLevel(logging.INFO)
    logger.handlers = [logging.StreamHandler()]
    in_a_team = click.get_current_context().invoked_subcommand in ("run", "check", "evaluate", "study")
    if in_a_team and os.environ.get("RANK", "0") != "0":
        # Every process of a job has the results, and the first prints them.
        sys.stdout = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115


for modules in (
    (run, check, evaluate, study, compare, score, judge),
    (predict, chat, serve, catalog, features),
    (plugins, recipes, schema),
):
    for module in modules:
        main.add_command(module.command)
