"""Fills a registry from installed packages and from single files, through the pluggy hook."""

import logging
import sys
import traceback
from collections.abc import Iterable
from importlib.metadata import entry_points
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

import pluggy

from mmdialog.core.errors import UserError
from mmdialog.core.registry import Registry

PROJECT = "mmdialog"
hookimpl = pluggy.HookimplMarker(PROJECT)
logger = logging.getLogger(__name__)


class _Hooks:
    @pluggy.HookspecMarker(PROJECT)
    def mmdialog_register(self, registry: Registry) -> None:
        """Add the plugin's components and recipes to the registry."""


def load_registry(files: Iterable[str | Path] = ()) -> Registry:
    """A new registry that holds every installed plugin, and those in the given Python files.

    An installed plugin that cannot load is named in a warning and skipped.
    """
    registry = Registry()
    # pluggy's own loader stops at the first broken plugin, and drops one whose name is taken.
    for entry in entry_points(group=PROJECT):
        package = entry.dist.name if entry.dist else entry.module
        try:
            provided = _provided_by(entry.load(), f"the package {package}")
        except Exception as error:
            logger.warning("Skipped the plugin %s of %s: %s: %s", entry.value, package, type(error).__name__, error)
        else:
            registry.include(provided)
    for file in dict.fromkeys(Path(each).resolve() for each in files):
        try:
            provided = _provided_by(_imported(file), f"the plugin file {file.name}")
        except Exception as error:
            lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)]
            raise UserError(
                f"{file}{f', line {lines[-1]}' if lines else ''}: {type(error).__name__}: {error}"
            ) from None
        registry.include(provided)
    return registry


def _provided_by(plugin: object, origin: str) -> Registry:
    """Each plugin fills a registry of its own, so one that fails halfway leaves nothing behind."""
    manager, registry = pluggy.PluginManager(PROJECT), Registry(origin)
    manager.add_hookspecs(_Hooks)
    manager.register(plugin)
    manager.check_pending()
    if not manager.hook.mmdialog_register.get_hookimpls():
        raise ValueError("it has no function `mmdialog_register(registry)` marked with `@mmdialog.hookimpl`.")
    manager.hook.mmdialog_register(registry=registry)
    return registry


def _imported(file: Path) -> ModuleType:
    spec = spec_from_file_location(f"mmdialog_plugin_{file.stem}", file)
    if not (spec and spec.loader):
        raise ValueError("a plugin file's name ends in .py.")
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
