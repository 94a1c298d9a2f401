"""A job: a checked recipe with its prepared data, from which models are built."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from mmdialog.assistant.assistant import Assistant
from mmdialog.core.errors import UserError
from mmdialog.core.overrides import Overrides
from mmdialog.core.plugin_loading import load_registry
from mmdialog.core.processes import ProcessGroup
from mmdialog.core.recipe import Recipe
from mmdialog.core.recipe_loading import load_recipe
from mmdialog.core.registry import Registry
from mmdialog.data.preparing import refuse_shared_subjects
from mmdialog.data.store import Store, open_store
from mmdialog.experiments.controls import check_control
from mmdialog.experiments.cuts import count_cuts_in_store
from mmdialog.experiments.wrong_replies import with_drawn_negative_texts
from mmdialog.model.devices import pick_device, pick_precision
from mmdialog.model.skeleton import DialogModel
from mmdialog.nn.tensors import set_weights, weights_digest
from mmdialog.runs.fingerprints import GIVEN_WEIGHTS, HELD_OUT, STARTING_POINT, model_fingerprints, scored_whole
from mmdialog.runs.folder import RunFolder
from mmdialog.runs.starting import started_from
from mmdialog.scoring.scorer import Scoring
from mmdialog.scoring.utility import build_reranker
from mmdialog.training.trackers import check_trackers


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    registry: Registry
    scoring: Scoring
    store: Store
    processes: ProcessGroup
    given: DialogModel | None = None
    """A model that a program trained by itself. It takes the place of a new one."""

    @property
    def trains(self) -> bool:
        train, has_dialogs = self.recipe.train, self.store.manifest.splits["train"].dialogs
        return bool(self.recipe.model and train.epochs and (has_dialogs or not train.optional))

    def checked_model(self) -> DialogModel | None:
        """A new model, if the recipe has one. A step that does not suit it is refused now, and not after training."""
        model = self.new_model() if self.recipe.model else None
        self.assistant(model)
        return model

    def assistant(self, model: DialogModel | None) -> Assistant:
        return Assistant(
            model, self.store.catalog, self.recipe.decode, steps=self.recipe.assistant, registry=self.registry
        )

    def new_model(self, assets: dict[str, Any] | None = None) -> DialogModel:
        """The recipe's model at its seeded starting point, with its caches filled."""
        assert self.recipe.model
        if self.given:
            model = DialogModel(self.recipe.model, self.registry, None, self.given.assets)
            model.load_state_dict(self.given.state_dict())
        elif start := self.starting_point():
            earlier = start.model(start.recipe(self.registry), self.registry)
            torch.manual_seed(self.recipe.train.seed)
            model = started_from(earlier, start.path.name, self.recipe.model, self.store, self.trains)
        else:
            torch.manual_seed(self.recipe.train.seed)
            model = DialogModel(self.recipe.model, self.registry, self.store, assets)
        return self._prepared(model)

    def starting_point(self) -> RunFolder | None:
        if not (path := self.recipe.train.init_from):
            return None
        start = RunFolder(path)
        if not start.info_file.is_file():
            raise UserError(f"train.init_from: {path} is not a run folder: it has no run.json.")
        if not start.recipe(self.registry).model:
            raise UserError(f"train.init_from: {path} has no model to start from. Remove it, or name a trained run.")
        return start

    def learned_before(self, folder: RunFolder) -> RunFolder | None:
        """The run whose weights this one goes on from: its own earlier self, or its starting point."""
        return folder if folder.first_checkpoint() else self.starting_point()

    def training_subjects(self, folder: RunFolder) -> set[str]:
        earlier = self.learned_before(folder)
        return {*self.store.manifest.subjects["train"], *(earlier.info().training_subjects if earlier else ())}

    def saved_model(self, folder: RunFolder, weights: Mapping[str, Tensor], file: Path) -> DialogModel:
        """The model from a run's assets and the weights of `file`. Nothing is fitted or downloaded."""
        torch.manual_seed(self.recipe.train.seed)
        model = folder.model_without_weights(self.recipe, self.registry)
        set_weights(model, weights, file)  # A frozen backbone's cache is found by its weights.
        return self._prepared(model)

    def _prepared(self, model: DialogModel) -> DialogModel:
        model.to(pick_device(self.recipe.train.device)).prepare(self.store)
        count_cuts_in_store(model, self.store)
        return model

    def fingerprints(self) -> dict[str, str]:
        fingerprints = self.store.manifest.fingerprints | model_fingerprints(self.recipe.model)
        if self.given:
            fingerprints[GIVEN_WEIGHTS] = weights_digest(self.given)
        # A run that has begun no longer needs the one that it started from.
        if (path := self.recipe.train.init_from) and (start := RunFolder(path)).info_file.is_file():
            earlier = start.info().fingerprints
            whole = scored_whole(earlier, bool(start.recipe(self.registry).train.init_from))
            fingerprints[STARTING_POINT] = start.weights_digest()
            for split in HELD_OUT:
                fingerprints[f"{STARTING_POINT}.{split}"] = earlier[split] if earlier.get(split) in whole else ""
        return fingerprints

    def require_splits(self, *splits: str) -> None:
        for split in splits:
            summary = self.store.manifest.splits[split]
            if not summary.replies:
                lack = "no system turn to reply with" if summary.dialogs else "no dialogs"
                if shared := summary.shared_with_test:
                    lack += f": {shared:,} were left out, as the test split has their subject"
                raise UserError(f"The {split} split has {lack}. Set data.{split} to a file of dialogs.")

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


def prepare_job(recipe: Recipe, registry: Registry, trust_metric_code: bool, alone: bool = False) -> Job:
    device = pick_device(recipe.train.device)
    pick_precision(recipe.decode.precision, device)
    scoring = Scoring(recipe.data.protocol, registry, recipe.test.metrics, trust_metric_code, [recipe.decode.items])
    if recipe.reranker:
        scoring.metric_behind(recipe.reranker.metric, "model.reranker.metric")
        if (reranker := build_reranker(recipe, registry)).uses_utility:
            reranker.utility.word_weights([])  # So that an unsuitable metric is refused before training.
    processes = ProcessGroup() if alone else ProcessGroup.join(device)
    store = open_store(recipe.data, registry)
    check_control(recipe.test.shuffle, store)
    return Job(recipe, registry, scoring, store, processes)


def prepare_training(
    source: str | Path | Recipe, overrides: Overrides, registry: Registry, trust_metric_code: bool
) -> Job:
    recipe = load_recipe(source, overrides, registry)
    pick_precision(recipe.train.precision, pick_device(recipe.train.device))
    if recipe.reranker and recipe.decode.beam == 1 and not recipe.decode.temperature:
        raise UserError(
            "A reranker has nothing to reorder after greedy decoding. Set decode.beam to 5, say, or a temperature."
        )
    check_trackers(recipe.train.trackers)
    for phase in recipe.train.phases:
        check_trackers(load_recipe(recipe, phase.overrides, registry).train.trackers)
    job = prepare_job(recipe, registry, trust_metric_code)
    if recipe.train.init_from and not recipe.model:
        raise UserError("train.init_from: this recipe has no model to carry weights into. Remove it.")
    if recipe.train.init_from and (start := RunFolder(recipe.train.init_from)).info_file.is_file():
        for split in ("valid", "test"):
            refuse_shared_subjects(set(start.info().training_subjects), job.store.manifest.subjects[split], split)
    if count := recipe.test.negative_texts:  # Too few replies are refused now, and not after training.
        list(with_drawn_negative_texts(list(job.store.examples(recipe.test.split)), count, recipe.test.split))
    if recipe.reranker:
        job.require_splits("valid")
    if job.trains:
        job.require_splits("train", "valid", recipe.test.split)
        if recipe.searches and not job.store.manifest.splits[recipe.test.split].rankings:
            job.store.findings.note("No test turn has both items and negatives, so ranking is not scored.")
    if recipe.assistant.retriever and not job.store.manifest.products:
        raise UserError("assistant.retriever has no products to search. Set data.catalog.")
    return job


def build(
    recipe: str | Path | Recipe, overrides: Overrides = (), *, registry: Registry | None = None
) -> tuple[DialogModel, Store]:
    """A recipe's untrained model and its prepared data, for a training loop of one's own."""
    registry = registry or load_registry()
    job = prepare_job(load_recipe(recipe, overrides, registry), registry, trust_metric_code=False, alone=True)
    if not job.recipe.model:
        raise UserError("This recipe has no model to build. `mmdialog.run` makes its assistant.")
    return job.new_model(), job.store
