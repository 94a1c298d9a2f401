"""Everything that comes before training: the recipe, the data and the model are checked and prepared."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from mmdialog.core.errors import UserError
from mmdialog.core.recipe import Recipe
from mmdialog.core.recipe_loading import Overrides, load_recipe
from mmdialog.core.registry import Registry
from mmdialog.core.team import Team
from mmdialog.data.store import Store, open_store
from mmdialog.model.devices import pick_device, pick_precision
from mmdialog.model.skeleton import DialogModel
from mmdialog.pipeline.controls import check_control
from mmdialog.pipeline.overview import catalog_overview, overview_lines
from mmdialog.scoring.scorer import Scoring
from mmdialog.training.trackers import check_trackers


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    registry: Registry
    scoring: Scoring
    store: Store
    team: Team

    def new_model(self, assets: dict[str, Any] | None = None) -> DialogModel:
        """The recipe's model at its seeded starting point, with its caches filled."""
        torch.manual_seed(self.recipe.train.seed)
        model = DialogModel(self.recipe.model, self.registry, self.store, assets).to(
            pick_device(self.recipe.train.device)
        )
        model.prepare(self.store)
        return model

    def require_splits(self, *splits: str) -> None:
        for split in splits:
            summary = self.store.manifest.splits[split]
            if not summary.replies:
                lack = "no system turn to reply with" if summary.dialogs else "no dialogs"
                cause = "".join(f"\n{line}" for line in self.store.findings.lines() if "left out" in line)
                raise UserError(f"The {split} split has {lack}. Set data.{split} to a file of dialogs.{cause}")

    def summary(self) -> list[str]:
        manifest = self.store.manifest
        lines = [
            f"{name}: {split.dialogs:,} dialogs, {split.texts:,} texts, {split.rankings:,} rankings"
            for name, split in reversed(manifest.splits.items())
            if split.dialogs
        ]
        if products := manifest.products:
            photos = manifest.products_with_photo
            lines.append(f"catalog: {products:,} products, {photos:,} with a photo ({photos / products:.0%})")
        return lines


def prepare_job(recipe: Recipe, registry: Registry, trust_metric_code: bool) -> Job:
    device = pick_device(recipe.train.device)
    pick_precision(recipe.decode.precision, device)
    scoring = Scoring(recipe.data.protocol, registry, recipe.test.metrics, trust_metric_code)
    if recipe.model.reranker:
        scoring.metric_behind(recipe.model.reranker.metric, "model.reranker.metric")
    team = Team.join(device)
    store = open_store(recipe.data, registry)
    check_control(recipe.test.shuffle, store)
    return Job(recipe, registry, scoring, store, team)


def prepare_training(
    source: str | Path | Recipe, overrides: Overrides, registry: Registry, trust_metric_code: bool
) -> Job:
    recipe = load_recipe(source, overrides, registry)
    pick_precision(recipe.train.precision, pick_device(recipe.train.device))
    if recipe.model.reranker and recipe.decode.beam == 1:
        raise UserError("A reranker has nothing to reorder after greedy decoding. Set decode.beam to 5, say.")
    check_trackers(recipe.train.trackers)
    for phase in recipe.train.phases:
        load_recipe(recipe, phase.overrides, registry)
    job = prepare_job(recipe, registry, trust_metric_code)
    job.require_splits("train", "valid", "test")
    if recipe.model.decoders.items and not job.store.manifest.splits["test"].rankings:
        job.store.findings.note("No test turn has both items and negatives, so ranking is not scored.")
    return job


def check(
    source: str | Path | Recipe, overrides: Overrides, registry: Registry, trust_metric_code: bool
) -> tuple[list[str], dict[str, Any]]:
    """What a run would work with: as lines to print, and as JSON values."""
    job = prepare_training(source, overrides, registry, trust_metric_code)
    parameters = sum(each.numel() for each in job.new_model().parameters() if each.requires_grad)
    lines = [*job.summary(), *overview_lines(job.store), f"model: {parameters:,} trainable parameters"]
    lines += job.store.findings.lines()
    found = job.store.manifest.model_dump(mode="json", exclude={"subjects", "files_stamp"})
    return lines, {
        **found,
        "catalog": catalog_overview(job.store),
        "parameters": parameters,
        "protocol": job.scoring.name,
    }
