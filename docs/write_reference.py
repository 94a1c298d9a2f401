"""Writes reference.md from the code: python docs/write_reference.py"""

import inspect
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import click

import mmdialog
from mmdialog.cli import main
from mmdialog.reports.tables import option_rows


def commands(group: click.Group, parent: click.Context) -> Iterator[str]:
    for name, command in group.commands.items():
        context = click.Context(command, parent, name, terminal_width=110)
        if isinstance(command, click.Group):
            yield from commands(command, context)
        else:
            yield f"### {context.command_path}\n\n```text\n{command.get_help(context)}\n```"


def components(registry: mmdialog.Registry) -> Iterator[str]:
    built_in = sorted(
        key for key, each in registry.components.items() if each.__module__.startswith("mmdialog_plugins.")
    )
    for kind, keys in groupby(built_in, key=lambda key: key[0]):
        yield f"## {kind.capitalize()}s"
        for key in keys:
            component = registry.components[key]
            summary, _, details = inspect.cleandoc(component.__doc__ or "").partition("\n\n")
            yield f"### `{key[1]}` {kind}\n\n{summary} Class: `{component.__module__}.{component.__name__}`."
            if details:
                yield f"```text\n{details}\n```"
            if rows := option_rows(component.Options):
                lines = (f"| `{name}` | `{default}` | {' '.join(meaning.split())} |" for name, default, meaning in rows)
                yield "\n".join(["| option | default | meaning |", "|---|---|---|", *lines])


def reference() -> str:
    head = "# Reference\n\nWritten by `docs/write_reference.py`. See also [Recipes](recipes.md)."
    parts = [
        *commands(main, click.Context(main, info_name="mmdialog", **main.context_settings)),
        *components(mmdialog.load_registry()),
    ]
    return "\n\n".join([head, "## Commands", *parts]) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(reference(), encoding="utf-8")
