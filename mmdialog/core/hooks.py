"""The hooks that plugins implement. This imports no torch, so that `mmdialog --help` stays quick."""

import logging
from collections.abc import Callable, Iterator
from importlib.metadata import entry_points
from typing import Any

import pluggy

hookimpl = pluggy.HookimplMarker("mmdialog")
_hookspec = pluggy.HookspecMarker("mmdialog")
logger = logging.getLogger(__name__)


class _Hooks:
    @_hookspec
    def mmdialog_register(self, registry: Any) -> None:
        """Add components and recipes to the `Registry`. Its entry-point groups are `mmdialog` and `mmdialog.models`."""

    @_hookspec
    def mmdialog_commands(self, cli: Any) -> None:
        """Add commands to the `click.Group`. Its entry-point group is `mmdialog.commands`."""


def call_hook(plugin: object, name: str, **arguments: object) -> None:
    manager = pluggy.PluginManager("mmdialog")
    manager.add_hookspecs(_Hooks)
    manager.register(plugin)
    manager.check_pending()
    if not (hook := getattr(manager.hook, name)).get_hookimpls():
        raise ValueError(f"it has no function `{name}({', '.join(arguments)})` marked with `@mmdialog.hookimpl`.")
    hook(**arguments)


def from_installed[Provided](group: str, provided_by: Callable[[object, str], Provided]) -> Iterator[Provided]:
    """What each installed plugin provides, given its package. One that fails is named in a warning and skipped."""
    # pluggy's own loader stops at the first broken plugin, and drops one whose name is taken.
    for entry in entry_points(group=group):
        package = entry.dist.name if entry.dist else entry.module
        try:
            provided = provided_by(entry.load(), f"the package {package}")
        except Exception as error:
            logger.warning("Skipped the plugin %s of %s: %s: %s", entry.value, package, type(error).__name__, error)
        else:
            yield provided
