"""Everything that comes before training: the recipe, the data and the model are checked and prepared."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from mmdialog.core.errors import UserError
from mmdialog.core.recipe import Recipe
from mmdialog.core.recipe_loading import Overrides, load_recipe
from mmdialog.core.registry import Registry
from mmdialog.data.store import Store, open_store
from mmdialog.model.devices import pick_device, pick_precision
from mmdialog.model.skeleton import DialogModel
from mmdialog.pipeline.controls import check_control
from mmdialog.scoring.scorer import Scoring


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    registry: Registry
    scoring: Scoring
    store: Store

    def new_model(self) -> DialogModel:
        """The recipe's model at its seeded starting point, with its caches filled."""
        torch.manual_seed(self.recipe.train.seed)
        model = DialogModel(self.recipe.model, self.registry, self.store).to(pick_device(self.recipe.train.device))
        model.prepare(self.store)
        return model

    def require_splits(self, *splits: str) -> None:
        for split in splits:
            if not self.store.manifest.splits[split].replies:
                raise UserError(f"The {split} split has no system turn to reply with. Check data.{split}.")

    def summary(self) -> list[str]:
        manifest = self.store.manifest
        lines = [
            f"{name}: {split.dialogs:,} dialogs, {split.texts:,} texts, {split.rankings:,} rankings"
            for name, split in reversed(manifest.splits.items())
            if split.dialogs
        ]
        if manifest.products:
            lines.append(f"catalog: {manifest.products:,} products, {manifest.products_with_photo:,} with a photo")
        return lines


def prepare_job(recipe: Recipe, registry: Registry, trust_metric_code: bool) -> Job:
    device = pick_device(recipe.train.device)
    pick_precision(recipe.decode.precision, device)
    scoring = Scoring(recipe.data.protocol, registry, recipe.test.metrics, trust_metric_code)
    if recipe.model.reranker:
        scoring.metric_behind(recipe.model.reranker.metric, "model.reranker.metric")
    store = open_store(recipe.data, registry)
    check_control(recipe.test.shuffle, store)
    return Job(recipe, registry, scoring, store)


def prepare_training(
    source: str | Path | Recipe, overrides: Overrides, registry: Registry, trust_metric_code: bool
) -> Job:
    job = prepare_job(load_recipe(source, overrides, registry), registry, trust_metric_code)
    job.require_splits("train", "valid", "test")
    return job


def check(
    source: str | Path | Recipe, overrides: Overrides, registry: Registry, trust_metric_code: bool
) -> tuple[list[str], dict[str, Any]]:
    """What a run would work with: as lines to print, and as JSON values."""
    job = prepare_training(source, overrides, registry, trust_metric_code)
    parameters = sum(each.numel() for each in job.new_model().parameters() if each.requires_grad)
    lines = [*job.summary(), f"model: {parameters:,} trainable parameters", *job.store.findings.lines()]
    found = job.store.manifest.model_dump(mode="json", exclude={"subjects", "files_stamp"})
    return lines, {**found, "parameters": parameters, "protocol": job.scoring.name}
