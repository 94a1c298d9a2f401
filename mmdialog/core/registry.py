"""The registry of components and recipes, and the pluggy hook that fills it."""

import logging
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import pluggy

from mmdialog.core.component import Component
from mmdialog.core.errors import UserError, did_you_mean
from mmdialog.core.options import Block

PROJECT = "mmdialog"
hookimpl = pluggy.HookimplMarker(PROJECT)
logger = logging.getLogger(__name__)


class Registry:
    """Components by kind and name; recipes and studies by name. It is passed around, never global."""

    def __init__(self) -> None:
        self.components: dict[tuple[str, str], type[Component]] = {}
        self.recipes: dict[str, Path] = {}
        self.studies: dict[str, Path] = {}

    def add(self, *components: type[Component]) -> None:
        """Make components available under the default of their `Options.type`."""
        for component in components:
            name = component.Options.model_fields["type"].default
            if not isinstance(name, str):
                raise TypeError(f'{component.__name__}.Options needs a name: `type: Literal["x"] = "x"`')
            kind = component.Options.kind
            holder = self.components.setdefault((kind, name), component)
            if holder is not component:
                raise UserError(
                    f"Both {holder.__module__} and {component.__module__} provide the {kind} '{name}'. "
                    "Uninstall or rename one."
                )

    def add_recipes(self, folder: Path) -> None:
        """Make each YAML file below `folder` available under its relative path, without the suffix.

        Those below its `studies` folder are studies.
        """
        for file in sorted(folder.rglob("*.yaml")):
            name = file.relative_to(folder).with_suffix("").as_posix()
            shelf = self.studies if name.startswith("studies/") else self.recipes
            if (holder := shelf.setdefault(name, file)) != file:
                raise UserError(f"Both {holder} and {file} provide the recipe '{name}'. Rename one.")

    def names(self, kind: str) -> list[str]:
        return sorted(name for each_kind, name in self.components if each_kind == kind)

    def find(self, kind: str, name: str) -> type[Component]:
        if (kind, name) not in self.components:
            raise UserError(f"no {kind} named '{name}' is installed. {did_you_mean(name, self.names(kind))}")
        return self.components[kind, name]

    def build(self, options: Block, *arguments: Any) -> Any:
        """Construct the component that `options` belong to."""
        constructor: Any = self.find(options.kind, options.type)
        return constructor(options, *arguments)


class _Hooks:
    @pluggy.HookspecMarker(PROJECT)
    def mmdialog_register(self, registry: Registry) -> None:
        """Add the plugin's components and recipes to the registry."""


def load_registry() -> Registry:
    """A new registry that holds every installed plugin. One that cannot load is named and skipped."""
    manager = pluggy.PluginManager(PROJECT)
    manager.add_hookspecs(_Hooks)
    # pluggy's own loader stops at the first broken plugin, and drops one whose name is taken.
    for entry in entry_points(group=PROJECT):
        try:
            manager.register(entry.load(), name=entry.value)
        except Exception as error:
            logger.warning("Skipped the plugin %s: %s: %s", entry.value, type(error).__name__, error)
    try:
        manager.check_pending()
    except pluggy.PluginValidationError as error:
        raise UserError(f"A plugin has an {error}. The hook's name is mmdialog_register.") from None
    registry = Registry()
    manager.hook.mmdialog_register(registry=registry)
    return registry
