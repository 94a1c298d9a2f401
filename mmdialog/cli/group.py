"""The `mmdialog` command, and how it reports errors."""

import logging
import os
import sys
from typing import Any

import click

from mmdialog.cli import caching, comparing, installed, judge, publishing, replying, running
from mmdialog.cli.failing import plain_errors
from mmdialog.core.hooks import call_hook, from_installed
from mmdialog.core.process_settings import configure_process


class _PlainErrors(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with plain_errors():  # This prints --help.
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with plain_errors():
            return super().invoke(ctx)


@click.group(cls=_PlainErrors, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mmdialog")
def main() -> None:
    """Train, test and talk to multimodal dialog systems. Start with: mmdialog recipes"""
    from mmdialog.core.logs import PrintableFormatter

    configure_process()
    logger = logging.getLogger("mmdialog")
    logger.setLevel(logging.INFO)
    logger.handlers = [logging.StreamHandler()]
    logger.handlers[0].setFormatter(PrintableFormatter())
    is_distributed = click.get_current_context().invoked_subcommand in ("run", "check", "evaluate", "study")
    if is_distributed and os.environ.get("RANK", "0") != "0":
        # Every process of a job has the results, and the first prints them.
        sys.stdout = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115


def _add_commands_of(plugin: object, origin: str) -> None:
    """A plugin fills a group of its own, so one that fails halfway leaves nothing behind."""
    call_hook(plugin, "mmdialog_commands", cli=(own := click.Group()))
    if taken := own.commands.keys() & main.commands.keys():
        raise ValueError(f"there is already a command named '{min(taken)}'.")
    main.commands.update(own.commands)


for command in (
    *(running.run_command, running.check_command, running.evaluate_command),
    *(comparing.study_command, comparing.compare_command, judge.judge_command),
    *(publishing.pack_command, publishing.trec_command),
    *(replying.predict_command, replying.chat_command, replying.serve_command),
    *(installed.plugins_command, installed.recipes_command, installed.schema_command, caching.cache_command),
):
    main.add_command(command)
list(from_installed("mmdialog.commands", _add_commands_of))
