"""A study's grid, and its points."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from mmdialog.core.errors import UserError
from mmdialog.core.options import Stated
from mmdialog.core.overrides import Tree
from mmdialog.core.recipe import Recipe
from mmdialog.core.recipe_yaml import stated
from mmdialog.data.cache import digest
from mmdialog.reports.compared import setting_text
from mmdialog.runs.fingerprints import flatten

Grid = dict[Stated, list[Any]]
"""The values to try, by dotted key."""
Point = dict[Stated, Any]
_MOST_POINTS = 1000


def read_grid(tree: Mapping[Stated, Any]) -> Grid:
    """Keys may be dotted or nested, as in overrides."""
    grid: Grid = {}
    for key, values in _leaves(tree, ""):
        if not (isinstance(values, list) and values):
            raise UserError(f"{key.place}: grid: {key}: write a list of the values to try, such as [1, 2].")
        if key in grid:
            raise UserError(f"{key.place}: grid: the key '{key}' appears twice. Keep one.")
        if key.partition(".")[0] == "test" or key == "data.protocol":
            raise UserError(f"{key.place}: grid: {key} changes how a system is scored. Move it to `overrides`.")
        grid[key] = values
        if math.prod(map(len, grid.values())) > _MOST_POINTS:
            raise UserError(f"{key.place}: a grid may have {_MOST_POINTS:,} points. Try fewer values.")
    return grid


def without_fixed(grid: Grid, overrides: Sequence[Tree]) -> Grid:
    """The grid less each key that the overrides set, or that lies in a block which they remove."""
    fixed = [path for tree in overrides for path in flatten(tree)]
    return {key: values for key, values in grid.items() if not any(f"{key}.".startswith(f"{path}.") for path in fixed)}


def points_of(grid: Grid) -> list[Point]:
    """An empty grid has one point, which changes nothing."""
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def plain_settings(point: Point, recipe: Recipe) -> dict[str, Any]:
    """The point as plain values. Numbers are those that the recipe took, so that 1e-3 and 0.001 are one point."""
    taken = flatten(recipe.as_data())
    return {
        str(key): taken[key] if isinstance(taken.get(key), int | float) else _plain(value)
        for key, value in point.items()
    }


def point_folder(settings: Mapping[str, Any]) -> str:
    """A name that neither the grid's other values nor the order of its keys can change."""
    words = ",".join(f"{key.rpartition('.')[2]}={setting_text(settings[key])}" for key in sorted(settings))
    return f"{re.sub(r'[^a-z0-9_=,.+]+', '-', words.lower()).strip('-.')[:60]}-{digest(settings)[:6]}"


def _leaves(tree: Mapping[Stated, Any], prefix: str) -> Iterator[tuple[Stated, Any]]:
    for key, value in tree.items():
        if isinstance(value, dict) and value:
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield stated(f"{prefix}{key}", key.place, key.folder), value


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _plain(value[key]) for key in sorted(value)}
    if isinstance(value, list):
        return list(map(_plain, value))
    return str(value) if isinstance(value, str) else value
