"""From a recipe file, what it extends and overrides, to a checked `Recipe`."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from mmdialog.core.decoders import Decoder, ItemDecoder, Reranker
from mmdialog.core.errors import UserError, did_you_mean, first_problem
from mmdialog.core.layers import Context, Encoder, Fusion
from mmdialog.core.options import Inherited, Options, Stated
from mmdialog.core.recipe import Recipe
from mmdialog.core.recipe_yaml import MAX_DEPTH, parse_yaml, read_yaml, stated
from mmdialog.core.registry import Registry

Overrides = Sequence[str] | Mapping[str, Any]
"""`["train.epochs=3"]` or `{"train.epochs": 3}`."""
Tree = dict[str, Any]
_KIND_AT_KEY: dict[str, type[Options]] = {
    "fusion": Fusion.Options,
    "context": Context.Options,
    "text": Decoder.Options,
    "items": ItemDecoder.Options,
    "reranker": Reranker.Options,
}


def load_recipe(source: str | Path | Recipe, overrides: Overrides, registry: Registry) -> Recipe:
    """Read a recipe file, a shipped recipe's name or a `Recipe`, and apply the overrides."""
    return load_changed_recipe(source, [parse_overrides(overrides)], registry)


def load_changed_recipe(source: str | Path | Recipe, changes: Sequence[Tree], registry: Registry) -> Recipe:
    """The recipe with each tree of changes applied in turn."""
    if isinstance(source, Recipe):
        tree, origin = source.as_data(), "recipe"
    else:
        file = find_recipe(str(source), registry, Path())
        tree = read_with_parents(file, "recipe", lambda name, folder: find_recipe(name, registry, folder), _merge)
        if "variants" in tree or "grid" in tree:
            raise UserError(f"{source} is a study, not a recipe. Run it with `mmdialog study`.")
        origin = str(file)
    for each in changes:
        tree = _merge(tree, each)
    recipe = checked(Recipe, tree, origin, registry)
    is_trained = recipe.model and recipe.train.epochs
    return recipe.model_copy(update={"data": recipe.data.to_train_on()}) if is_trained else recipe


def checked[Checked: Options](kind: type[Checked], tree: Tree, origin: str, registry: Registry) -> Checked:
    """The tree as options, or an error that names where the fault was written."""
    try:
        return kind.model_validate(tree, context=registry)
    except ValidationError as error:
        path, message = first_problem(error)
        raise UserError(f"{_place(tree, path) or origin}: {'.'.join(map(str, path))}: {message}") from None


def find_recipe(name: str, registry: Registry, folder: Path) -> Path:
    """The file of this name in `folder`, or else the shipped one."""
    if os.path.isfile(folder / name):
        return folder / name
    if shipped := registry.recipes.get(name) or registry.studies.get(name):
        return shipped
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


def nested(dotted: Mapping[Stated, Any]) -> Tree:
    """A file's `{a.b: 1}` as `{a: {b: 1}}`."""
    tree: Tree = {}
    for path, value in dotted.items():
        tree = _merge(tree, _below(path.split("."), value, path.place, path.folder))
    return tree


def _parse_override(override: str) -> Tree:
    place = f"override '{override:.300}'"
    path, equals, text = override.partition("=")
    keys = path.strip().split(".")
    if not equals or not all(keys):
        raise UserError(f"{place}: write it as key=value, such as train.epochs=3.")
    return _below(keys, parse_yaml(text, lambda line: place, Path.cwd()), place, Path.cwd())


def _below(keys: Sequence[str], value: Any, place: str, folder: Path) -> Tree:
    if len(keys) > MAX_DEPTH:
        raise UserError(f"{place}: a key may be nested {MAX_DEPTH} deep.")
    for key in reversed(keys):
        value = {stated(key, place, folder): value}
    tree: Tree = value
    return tree


def read_with_parents(
    file: Path,
    what: str,
    find: Callable[[str, Path], Path],
    merge: Callable[[Tree, Tree], Tree],
    children: tuple[Path, ...] = (),
) -> Tree:
    """A recipe or a study, merged into whatever it `extends`. `find` locates a name from a folder."""
    if file.resolve() in children:
        raise UserError(f"{file}: this {what} extends itself, directly or through others.")
    if len(children) > MAX_DEPTH:
        raise UserError(f"{children[0]}: a {what} may extend others {MAX_DEPTH} deep.")
    tree = read_yaml(file)
    if not isinstance(tree, dict):
        keys = "`data` and `model`" if what == "recipe" else "`recipe` and `variants`"
        raise UserError(f"{file}: a {what} is a YAML mapping with {keys} keys.")
    if (parent := tree.pop("extends", None)) is None:
        return tree
    try:
        parent_file = find(str(parent), file.parent)
    except UserError as error:
        raise UserError(f"{getattr(parent, 'place', file)}: extends: {error}") from None
    return merge(read_with_parents(parent_file, what, find, merge, (*children, file.resolve())), tree)


def _merge(base: Tree, changes: Tree, path: tuple[str, ...] = ("", "")) -> Tree:
    if "type" in base and changes.get("type", base["type"]) != base["type"]:
        base = _keys_of_the_slot(base, path)
    # A changed key keeps its position, which orders encoders, but takes the place of its latest statement.
    latest = {key: key for key in changes}
    merged = {latest.get(key, key): value for key, value in base.items()}
    for key, value in changes.items():
        both_mappings = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merge(base[key], value, (*path, key)) if both_mappings else value
    return merged


def _keys_of_the_slot(block: Tree, path: tuple[str, ...]) -> Tree:
    """What every type of the block's kind has. That says where it sits in the model, not how its type works."""
    kind = Encoder.Options if path[-2] == "encoders" else _KIND_AT_KEY.get(path[-1])
    kept = kind.model_fields.keys() - {"type"} if kind else {"source", "inputs"}
    return {_inherited(key): value for key, value in block.items() if key in kept and value is not None}


def _inherited(key: str) -> Inherited:
    marked = Inherited(key)
    vars(marked).update(getattr(key, "__dict__", {"place": "", "folder": Path()}))
    return marked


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
