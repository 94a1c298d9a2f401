"""From a study file to its numbered runs, each with a checked recipe and a folder."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from mmdialog.core.errors import UserError, did_you_mean
from mmdialog.core.options import Options, refuse
from mmdialog.core.overrides import Overrides, Tree, nested, parse_overrides
from mmdialog.core.recipe import Recipe
from mmdialog.core.recipe_loading import checked, load_changed_recipe, read_with_parents
from mmdialog.core.recipe_yaml import parse_yaml, stated
from mmdialog.core.registry import Registry
from mmdialog.experiments.grids import plain_settings, point_folder, points_of, read_grid, without_fixed
from mmdialog.reports.compared import point_text
from mmdialog.runs.folder import RunFolder

StudySource = str | Path | Mapping[str, Any]
"""A file, a shipped name, or a mapping with a file's keys, in which a `recipe` may be a `Recipe`."""
_SIGNS = {"highest": 1, "lowest": -1, None: None}


class _Variant(Options):
    recipe: str | None = None
    overrides: dict[str, Any] = {}
    grid: dict[str, Any] | None = None
    choose_by: str | None = None
    best: Literal["highest", "lowest"] | None = None

    @field_validator("choose_by")
    @classmethod
    def _is_no_loss(cls, name: str | None) -> str | None:
        if name in ("loss", "valid_loss", "val_loss"):
            raise ValueError("losses cannot be compared across vocabularies or batch sizes. Name a score.")
        return name


class _StudyFile(_Variant):
    variants: Annotated[dict[str, _Variant | None], Field(min_length=1)]
    seeds: Annotated[tuple[Annotated[int, Field(ge=0, lt=2**32)], ...], Field(min_length=1)] = (1,)
    metrics: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _variants_can_run(self) -> Self:
        holders: dict[str, str] = {}
        for name, variant in self.variants.items():
            if not (self.recipe or (variant and variant.recipe)):
                raise refuse("give this variant a `recipe`, or the study one for all.", "variants", name)
            if (holder := holders.setdefault(_folder_name(name), name)) != name:
                raise refuse(f"this would share a folder with '{holder}'. Rename one.", "variants", name)
        return self

    def criterion(self, name: str) -> tuple[str | None, int | None]:
        """The study's `best` is about the study's score, and so does not apply to a variant's own."""
        own = self.variants[name] or _Variant()
        return own.choose_by or self.choose_by, _SIGNS[own.best or (None if own.choose_by else self.best)]


@dataclass(frozen=True)
class PlannedRun:
    variant: str
    point: dict[str, Any]
    """The settings that the variant's grid gives it. A run with any is scored on the validation split."""
    recipe: Recipe
    home: Path
    """The variant's folder."""
    split: Literal["test", "valid"]
    """The split on which the variants are compared."""
    is_choice: bool = False

    @property
    def folder(self) -> RunFolder:
        within = "chosen" if self.is_choice else f"grid/{point_folder(self.point)}" if self.point else ""
        return RunFolder(self.home / within / f"seed-{self.recipe.train.seed}")

    @property
    def label(self) -> str:
        return f"{self.variant} ({point_text(self.point)})" if self.point else self.variant

    def tested(self) -> Self:
        """The run that this one becomes if its point is chosen."""
        return replace(self, recipe=_scoring(self.recipe, self.split), is_choice=bool(self.point))


@dataclass(frozen=True)
class Study:
    runs: list[PlannedRun]
    """Every variant and point with the first seed, then with the next, so that more seeds leave the numbers alone."""
    metrics: tuple[str, ...]
    criteria: dict[str, tuple[str | None, int | None]]
    """By variant, the score that chooses among its points and that score's sign, as far as the study names them."""

    def by_variant(self) -> dict[str, list[list[PlannedRun]]]:
        """For each variant, each point's runs. A variant with no grid has one point."""
        variants: dict[str, dict[Path, list[PlannedRun]]] = {}
        for run in self.runs:
            variants.setdefault(run.variant, {}).setdefault(run.folder.path.parent, []).append(run)
        return {name: list(points.values()) for name, points in variants.items()}


def load_study(
    source: StudySource, overrides: Overrides, registry: Registry, seeds: Sequence[int] = (), out: Path | None = None
) -> Study:
    """`overrides` apply to every run, after the study's own."""
    tree, file, objects = _read(source, registry)
    if "variants" not in tree:
        if not (tree.get("grid") and tree.get("recipe")):
            raise UserError(
                f"{file}: a study needs `variants`, or a `recipe` and a `grid`. To run a recipe, use `mmdialog run`."
            )
        tree["variants"] = {str(tree["recipe"]).rpartition("/")[2].removesuffix(".yaml"): None}
    study, from_command = checked(_StudyFile, tree, str(file), registry), parse_overrides(overrides)

    def runs_of(name: str, seed: int) -> Iterator[PlannedRun]:
        # The tree, unlike the checked options, still knows where each value was written.
        variant = tree["variants"][name] or {}
        base_name, own = variant.get("recipe") or tree["recipe"], nested(variant.get("overrides", {}))
        base = objects.get(base_name) or _find_base(base_name, file, registry)
        if "grid" in variant:
            grid = without_fixed(read_grid(variant["grid"] or {}), [from_command])
        else:
            grid = without_fixed(read_grid(tree.get("grid") or {}), [own, from_command])
        home = (out or Path("runs") / file.stem) / _folder_name(name)
        for point in points_of(grid):
            changes = [nested(tree.get("overrides", {})), own, nested(point), from_command]
            _refuse_seed(changes)
            recipe = load_changed_recipe(base, [*changes, parse_overrides({"train.seed": int(seed)})], registry)
            settings = plain_settings(point, recipe)
            yield PlannedRun(name, settings, _scoring(recipe, "valid") if point else recipe, home, recipe.test.split)

    runs: dict[Path, PlannedRun] = {}
    for seed, name in product(seeds or study.seeds, study.variants):
        try:
            runs |= {run.folder.path: run for run in runs_of(name, seed)}
        except UserError as error:
            raise in_variant(name, error) from None
    return Study(list(runs.values()), study.metrics, {name: study.criterion(name) for name in study.variants})


def _read(source: StudySource, registry: Registry) -> tuple[Tree, Path, dict[str, Recipe]]:
    """The study with what it extends, its file, and the `Recipe` objects that names in it stand for."""
    objects: dict[str, Recipe] = {}

    def find(name: str, folder: Path) -> Path:
        return _find_study(name, registry, folder)

    def as_json(value: Any) -> Any:
        if isinstance(value, Recipe):
            objects[name := f"recipe {len(objects) + 1}"] = value
            return name
        if isinstance(value, Options):
            return value.as_data()
        # NumPy's numbers and arrays have `tolist`.
        return list(value) if isinstance(value, range) else getattr(value, "tolist", value.__str__)()

    if not isinstance(source, Mapping):
        file = find(str(source), Path())
        return read_with_parents(file, "study", find, _inherit), file, objects
    tree = parse_yaml(json.dumps(dict(source), default=as_json, ensure_ascii=False), lambda line: "study", Path.cwd())
    if parent := tree.pop("extends", None):
        tree = _inherit(_read(str(parent), registry)[0], tree)
    return tree, Path("study"), objects


def _scoring(recipe: Recipe, split: str) -> Recipe:
    return recipe.model_copy(update={"test": recipe.test.model_copy(update={"split": split})})


def in_variant(name: str, error: UserError) -> UserError:
    return UserError(f"Variant '{name}': {error}")


def _find_study(name: str, registry: Registry, folder: Path) -> Path:
    if (folder / name).is_file():
        return folder / name
    if name in registry.studies:
        return registry.studies[name]
    hint = did_you_mean(name.removesuffix(".yaml").removeprefix("recipes/"), registry.studies)
    raise UserError(f"'{name}' is neither a study file nor a shipped study. {hint}")


def _find_base(name: Any, file: Path, registry: Registry) -> Path:
    # YAML reads a name such as 2019 as a number, which has no place.
    name = name if isinstance(name, str) else stated(str(name), str(file), file.parent)
    try:
        return registry.find_recipe(name, name.folder)
    except UserError as error:
        raise UserError(f"{name.place}: recipe: {error}") from None


def _inherit(parent: Tree, child: Tree) -> Tree:
    """Each key, and each variant, replaces the parent's whole. A null variant removes the parent's."""
    old, new = parent.get("variants"), child.get("variants")
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return parent | child
    removed = {name for name in old if name in new and new[name] is None}
    return parent | child | {"variants": {name: each for name, each in (old | new).items() if name not in removed}}


def _refuse_seed(changes: Sequence[Tree]) -> None:
    for tree in changes:
        if isinstance(train := tree.get("train"), dict):
            for key in train:
                if key == "seed":
                    raise UserError(f"{key.place}: a study sets train.seed itself. Use `seeds`, or --seeds.")


def _folder_name(variant: str) -> str:
    """Lower case, since some file systems ignore case."""
    return re.sub(r"[^\w+]+", "-", variant.lower()).strip("-")[:60] or "variant"
