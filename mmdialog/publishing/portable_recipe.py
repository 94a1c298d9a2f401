"""A run's recipe as it stands in a pack, where it names no file outside."""

from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any, NamedTuple

from mmdialog.core.errors import UserError
from mmdialog.core.overrides import Tree
from mmdialog.core.recipe import Recipe
from mmdialog.core.recipe_loading import checked
from mmdialog.core.registry import Registry
from mmdialog.publishing.local_paths import Place, paths_in
from mmdialog.runs.folder import RunFolder
from mmdialog.runs.layout import CATALOG

_NOT_INCLUDED = "./not-included"
"""For a model's folder, all of which is in the weights and assets. No model on a hub can have this name."""


class PortableRecipe(NamedTuple):
    tree: Tree
    needed: dict[Path, str]
    """The files and folders that replies depend on, with their names in the pack."""


def portable_recipe(run: RunFolder, recipe: Recipe, registry: Registry, has_products: bool) -> PortableRecipe:
    tree, needed, paths = recipe.as_data(), dict[Path, str](), paths_in(recipe)
    tree["train"] |= {"device": "auto", "keep_photos": True, "trackers": []}
    for place, path in paths.items():
        if place[0] in ("data", "train") or place[:2] == ("test", "metrics"):
            _set(tree, place, None)
        elif place[0] == "model" and isinstance(path, str):
            _set(tree, place, _NOT_INCLUDED)
        elif place[0] == "model" and _loads_without(place, run, recipe, registry):
            _set(tree, place, None)
        else:
            name = ".".join(map(str, place)) + Path(path).suffix * Path(path).is_file()
            _set(tree, place, f"./{needed.setdefault(Path(path), name)}")
    # Such a metric is a script, and a pack holds no code.
    scripts = {place[2] for place in paths if place[:2] == ("test", "metrics")}
    tree["test"]["metrics"] = [each for number, each in enumerate(tree["test"]["metrics"]) if number not in scripts]
    if ("data", "catalog", "path") in paths:
        tree["data"]["catalog"]["path"] = f"./{CATALOG}"
    try:
        checked(Recipe, tree, "", registry)
    except UserError:  # The reader cannot do without its files.
        tree["data"] = own_dialogs(tree["data"], has_products)
    return PortableRecipe(tree, needed)


def own_dialogs(data: Tree, has_products: bool) -> Tree:
    """A `data` block for dialogs in the toolkit's own format, over the pack's products."""
    catalog = (data.get("catalog") or {"path": f"./{CATALOG}"}) if has_products else None
    return {"type": "jsonl", "protocol": data["protocol"], "train": None, "catalog": catalog}


def _loads_without(place: Place, run: RunFolder, recipe: Recipe, registry: Registry) -> bool:
    """Whether the file was only read before training, as word vectors are."""
    tree = recipe.as_data()
    _set(tree, place, None)
    try:
        run.model(checked(Recipe, tree, "", registry), registry)
    except UserError:
        return False
    return True


def _set(tree: Tree, place: Place, value: Any) -> None:
    holder: Any = reduce(getitem, place[:-1], tree)  # type: ignore[arg-type]
    holder[place[-1]] = value
