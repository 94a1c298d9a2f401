"""From a study file to its numbered runs, each with a checked recipe and a folder."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from mmdialog.core.errors import UserError, did_you_mean
from mmdialog.core.options import Options, refuse
from mmdialog.core.recipe import Recipe
from mmdialog.core.recipe_loading import (
    Overrides,
    Tree,
    checked,
    find_recipe,
    load_changed_recipe,
    nested,
    parse_overrides,
    read_with_parents,
)
from mmdialog.core.recipe_yaml import stated
from mmdialog.core.registry import Registry
from mmdialog.runs.folder import RunFolder


class _Variant(Options):
    recipe: str | None = None
    overrides: dict[str, Any] = {}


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


@dataclass(frozen=True)
class PlannedRun:
    variant: str
    recipe: Recipe
    folder: RunFolder


@dataclass(frozen=True)
class Study:
    runs: list[PlannedRun]
    """Every variant with the first seed, then with the next, so that more seeds leave the numbers as they are."""
    metrics: tuple[str, ...]


def load_study(
    source: str, overrides: Overrides, registry: Registry, seeds: Sequence[int] = (), out: Path | None = None
) -> Study:
    """Read a study file or a shipped study's name. `overrides` apply to every run, after the file's own."""
    file = _find_study(source, registry, Path())
    tree = read_with_parents(file, "study", lambda name, folder: _find_study(name, registry, folder), _inherit)
    if "variants" not in tree:
        raise UserError(f"{file}: a study needs `variants`. To run a recipe, use `mmdialog run`.")
    study, from_command = checked(_StudyFile, tree, str(file), registry), parse_overrides(overrides)
    runs = []
    for seed in dict.fromkeys(seeds or study.seeds):
        seeded = parse_overrides({"train.seed": seed})
        for name in study.variants:
            # The tree, unlike the checked options, still knows where each value was written.
            variant = tree["variants"][name] or {}
            changes = [nested(tree.get("overrides", {})), nested(variant.get("overrides", {})), from_command]
            _refuse_seed(changes)
            try:
                base = _find_base(variant.get("recipe") or tree["recipe"], file, registry)
                recipe = load_changed_recipe(base, [*changes, seeded], registry)
            except UserError as error:
                raise in_variant(name, error) from None
            folder = (out or Path("runs") / file.stem) / _folder_name(name) / f"seed-{seed}"
            runs.append(PlannedRun(name, recipe, RunFolder(folder)))
    return Study(runs, study.metrics)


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
        return find_recipe(name, registry, name.folder)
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
