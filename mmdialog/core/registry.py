"""The registry of components and recipes."""

import os
from pathlib import Path
from typing import Any

from mmdialog.core.errors import UserError, did_you_mean
from mmdialog.core.options import Block, Component


class Registry:
    """Components by kind and name; recipes and studies by name. It is passed around, never global."""

    def __init__(self, origin: str = "") -> None:
        self.components: dict[tuple[str, str], type[Component]] = {}
        self.origins: dict[tuple[str, str], str] = {}
        """Where each component came from, in words that tell a user what to install."""
        self.recipes: dict[str, Path] = {}
        self.studies: dict[str, Path] = {}
        self._origin = origin

    def add(self, *components: type[Component]) -> None:
        """Make components available under the default of their `Options.type`."""
        for component in components:
            name = component.Options.model_fields["type"].default
            if not isinstance(name, str):
                raise TypeError(f'{component.__name__}.Options needs a name: `type: Literal["x"] = "x"`')
            origin = self._origin or f"the class {component.__name__} that a program added to its registry"
            self._add((component.Options.kind, name), component, origin)

    def add_recipes(self, folder: Path) -> None:
        """Make each YAML file below `folder` available under its relative path, without the suffix.

        Those below its `studies` folder are studies.
        """
        for file in sorted(folder.rglob("*.yaml")):
            self._add_recipe(file.relative_to(folder).with_suffix("").as_posix(), file)

    def include(self, other: "Registry") -> None:
        for key, component in other.components.items():
            self._add(key, component, other.origins[key])
        for name, file in (other.recipes | other.studies).items():
            self._add_recipe(name, file)

    def names(self, kind: str) -> list[str]:
        return sorted(name for each_kind, name in self.components if each_kind == kind)

    def find(self, kind: str, name: str) -> type[Component]:
        if (kind, name) not in self.components:
            raise UserError(f"no {kind} named '{name}' is installed. {did_you_mean(name, self.names(kind))}")
        return self.components[kind, name]

    def find_recipe(self, name: str, folder: Path) -> Path:
        """The file of this name in `folder`, or else the shipped one."""
        if os.path.isfile(folder / name):
            return folder / name
        if shipped := self.recipes.get(name) or self.studies.get(name):
            return shipped
        hint = did_you_mean(name.removesuffix(".yaml").removeprefix("recipes/"), self.recipes)
        raise UserError(f"'{name}' is neither a recipe file nor a shipped recipe. {hint}")

    def build(self, options: Block, *arguments: Any) -> Any:
        """Construct the component that `options` belong to."""
        constructor: Any = self.find(options.kind, options.type)
        return constructor(options, *arguments)

    def _add(self, key: tuple[str, str], component: type[Component], origin: str) -> None:
        holder = self.components.get(key, component)
        # Running a notebook's cell again makes a new class of the same name, which takes the old one's place.
        if (holder.__module__, holder.__qualname__) != (component.__module__, component.__qualname__):
            raise UserError(
                f"Both {holder.__module__} and {component.__module__} provide the {key[0]} '{key[1]}': "
                f"{self.origins[key]}, and {origin}. Uninstall or rename one."
            )
        self.components[key], self.origins[key] = component, origin

    def _add_recipe(self, name: str, file: Path) -> None:
        shelf = self.studies if name.startswith("studies/") else self.recipes
        if (holder := shelf.setdefault(name, file)) != file:
            raise UserError(f"Both {holder} and {file} provide the recipe '{name}'. Rename one.")
