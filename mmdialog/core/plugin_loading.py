"""Fills a registry from installed packages and from single files, through the pluggy hook."""

import sys
import traceback
from collections.abc import Iterable
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from mmdialog.core.errors import UserError
from mmdialog.core.hooks import call_hook, from_installed
from mmdialog.core.registry import Registry


def load_registry(files: Iterable[str | Path] = (), *, models: bool = True) -> Registry:
    """A new registry that holds every installed plugin, and those in the given Python files.

    An installed plugin that cannot load is named in a warning and skipped. Without `models`, it leaves out the
    entry-point group `mmdialog.models`, whose plugins import torch.
    """
    registry = Registry()
    for group in ["mmdialog.models"] * models + ["mmdialog"]:
        for provided in from_installed(group, _provided_by):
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
    call_hook(plugin, "mmdialog_register", registry=(registry := Registry(origin)))
    return registry


def _imported(file: Path) -> ModuleType:
    spec = spec_from_file_location(f"mmdialog_plugin_{file.stem}", file)
    if not (spec and spec.loader):
        raise ValueError("a plugin file's name ends in .py.")
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
