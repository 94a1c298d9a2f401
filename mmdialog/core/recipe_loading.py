"""From a recipe file, what it extends and overrides, to a checked `Recipe`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from mmdialog.core.errors import UserError, first_problem
from mmdialog.core.options import Options, Stated
from mmdialog.core.overrides import Overrides, Tree, merged_tree, parse_overrides
from mmdialog.core.recipe import Recipe
from mmdialog.core.recipe_yaml import MAX_DEPTH, read_yaml
from mmdialog.core.registry import Registry


def load_recipe(source: str | Path | Recipe, overrides: Overrides, registry: Registry) -> Recipe:
    """Read a recipe file, a shipped recipe's name or a `Recipe`, and apply the overrides."""
    return load_changed_recipe(source, [parse_overrides(overrides)], registry)


def load_changed_recipe(source: str | Path | Recipe, changes: Sequence[Tree], registry: Registry) -> Recipe:
    """The recipe with each tree of changes applied in turn."""
    if isinstance(source, Recipe):
        tree, origin = source.as_data(), "recipe"
    else:
        file = registry.find_recipe(str(source), Path())
        tree = read_with_parents(file, "recipe", registry.find_recipe, merged_tree)
        if "variants" in tree or "grid" in tree:
            raise UserError(f"{source} is a study, not a recipe. Run it with `mmdialog study`.")
        origin = str(file)
    for each in changes:
        tree = merged_tree(tree, each)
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
