"""From a recipe file, what it extends and overrides, to a checked `Recipe`."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from mmdialog.core.errors import UserError, did_you_mean, first_problem
from mmdialog.core.options import Stated
from mmdialog.core.recipe import Recipe
from mmdialog.core.recipe_yaml import parse_yaml, stated
from mmdialog.core.registry import Registry

Overrides = Sequence[str] | Mapping[str, Any]
"""`["train.epochs=3"]` or `{"train.epochs": 3}`."""
Tree = dict[str, Any]


def load_recipe(source: str | Path | Recipe, overrides: Overrides, registry: Registry) -> Recipe:
    """Read a recipe file, a shipped recipe's name or a `Recipe`, and apply the overrides."""
    if isinstance(source, Recipe):
        tree, origin = source.as_data(), "recipe"
    else:
        file = find_recipe(str(source), registry, Path())
        tree, origin = _read_with_parents(file, registry, ()), str(file)
    tree = _merge(tree, parse_overrides(overrides))
    try:
        return Recipe.model_validate(tree, context=registry)
    except ValidationError as error:
        path, message = first_problem(error)
        raise UserError(f"{_place(tree, path) or origin}: {'.'.join(map(str, path))}: {message}") from None


def find_recipe(name: str, registry: Registry, folder: Path) -> Path:
    """The file of this name in `folder`, or else the shipped recipe."""
    if (folder / name).is_file():
        return folder / name
    if name in registry.recipes:
        return registry.recipes[name]
    hint = did_you_mean(name.removesuffix(".yaml").removeprefix("recipes/"), registry.recipes)
    raise UserError(f"'{name}' is neither a recipe file nor a shipped recipe. {hint}")


def parse_overrides(overrides: Overrides) -> Tree:
    """All overrides as one tree, so that their order cannot matter when one of them changes a `type`."""
    if isinstance(overrides, Mapping):
        overrides = [f"{k}={json.dumps(v, default=str, ensure_ascii=False)}" for k, v in overrides.items()]
    tree: Tree = {}
    for override in overrides:
        tree = _merge(tree, _parse_override(override))
    return tree


def _parse_override(override: str) -> Tree:
    place = f"override '{override}'"
    path, equals, text = override.partition("=")
    keys = path.strip().split(".")
    if not equals or not all(keys):
        raise UserError(f"{place}: write it as key=value, such as train.epochs=3.")
    value = parse_yaml(text, lambda line: place, Path.cwd())
    for key in reversed(keys):
        value = {stated(key, place, Path.cwd()): value}
    tree: Tree = value
    return tree


def _read_with_parents(file: Path, registry: Registry, children: tuple[Path, ...]) -> Tree:
    if file.resolve() in children:
        raise UserError(f"{file}: this recipe extends itself, directly or through others.")
    tree = parse_yaml(file.read_bytes(), lambda line: f"{file}, line {line}", file.parent.resolve())
    if not isinstance(tree, dict):
        raise UserError(f"{file}: a recipe is a YAML mapping with `data` and `model` keys.")
    if (parent := tree.pop("extends", None)) is None:
        return tree
    try:
        parent_file = find_recipe(str(parent), registry, file.parent)
    except UserError as error:
        raise UserError(f"{getattr(parent, 'place', file)}: extends: {error}") from None
    return _merge(_read_with_parents(parent_file, registry, (*children, file.resolve())), tree)


def _merge(base: Tree, changes: Tree, name: str = "") -> Tree:
    if "type" in base and changes.get("type", base["type"]) != base["type"]:
        # These say where the block sits in the model, not how its type works.
        kept = {"source", "inputs", "width"} if name in ("fusion", "context") else {"source", "inputs"}
        base = {key: value for key, value in base.items() if key in kept}
    # A changed key keeps its position, which orders encoders, but takes the place of its latest statement.
    latest = {key: key for key in changes}
    merged = {latest.get(key, key): value for key, value in base.items()}
    for key, value in changes.items():
        both_mappings = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merge(base[key], value, key) if both_mappings else value
    return merged


def _place(tree: Any, path: Sequence[int | str]) -> str | None:
    """Where the deepest stated key of `path` was written."""
    place = None
    for step in path:
        if isinstance(tree, dict) and step in tree:
            key = next(key for key in tree if key == step)
            place = key.place if isinstance(key, Stated) else place
        elif not (isinstance(tree, list) and isinstance(step, int)):
            break
        tree = tree[step]
    return place
