"""Reads and writes a run's recipe, model and results."""

import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml
from pydantic import TypeAdapter

from mmdialog.core.errors import UserError, as_damage_to
from mmdialog.core.files import file_digest, read_json, write_json, write_text
from mmdialog.core.findings import Findings
from mmdialog.core.options import blocks_in
from mmdialog.core.overrides import Overrides
from mmdialog.core.recipe import Recipe
from mmdialog.core.recipe_loading import load_recipe
from mmdialog.core.registry import Registry
from mmdialog.model.skeleton import DialogModel
from mmdialog.nn.hub import hub_offline
from mmdialog.nn.tensors import load_tensors, set_weights
from mmdialog.runs.checkpoint import EpochRecord
from mmdialog.runs.layout import RunInfo, RunLayout
from mmdialog.runs.migrations import with_headlines
from mmdialog.scoring.results import Results


class RunFolder(RunLayout):
    def describe(
        self,
        recipe: Recipe,
        registry: Registry,
        fingerprints: dict[str, str],
        training_subjects: set[str],
        findings: Findings,
    ) -> None:
        versions = {name: version(name) for name in ("mmdialog", "torch", "timm", "accelerate")}
        info = RunInfo(
            versions={"python": platform.python_version(), **versions},
            fingerprints=fingerprints,
            training_subjects=sorted(training_subjects),
            findings=findings,
            plugins=sorted(
                (*key, registry.origins[key]) for key in {(each.kind, each.type) for each in blocks_in(recipe)}
            ),
        )
        write_json(self.info_file, info.model_dump())
        self.write_recipe(recipe)

    def write_recipe(self, recipe: Recipe) -> None:
        write_text(self.recipe_file, yaml.safe_dump(recipe.as_data(), sort_keys=False, allow_unicode=True))

    def recipe(self, registry: Registry, overrides: Overrides = ()) -> Recipe:
        missing = [each for each in self.info().plugins if each[:2] not in registry.components]
        try:
            return load_recipe(self.recipe_file, overrides, registry)
        except UserError:
            if not missing:
                raise
            kind, name, origin = missing[0]
            raise UserError(
                f"{self.path} needs the {kind} '{name}', from {origin}.\n"
                "Install a package, name a file with --plugin, or pass a registry that holds the class."
            ) from None

    def model(self, recipe: Recipe, registry: Registry) -> DialogModel:
        """The model at its best validation loss, in evaluation mode. Nothing is downloaded."""
        self.require(self.weights_file)
        model = self.model_without_weights(recipe, registry)
        set_weights(model, load_tensors(self.weights_file)[0], self.weights_file)
        return model.eval()

    def model_without_weights(self, recipe: Recipe, registry: Registry) -> DialogModel:
        assert recipe.model
        # An asset may hold a library's configuration, and that may name something on the hub.
        with as_damage_to(f"{self.assets_file} or {self.recipe_file.name}"), hub_offline():
            return DialogModel(recipe.model, registry, None, self.assets())

    def assets(self) -> dict[str, Any]:
        return self._read(self.assets_file, dict[str, Any])

    def history(self) -> list[EpochRecord]:
        return self._read(self.history_file, list[EpochRecord])

    def results(self) -> Results:
        return with_headlines(self._read(self.metrics_file, Results))

    def _read[Saved](self, file: Path, shape: type[Saved]) -> Saved:
        with as_damage_to(file):
            return TypeAdapter(shape).validate_python(read_json(self.require(file)))

    def stage(self, number: int) -> "RunFolder":
        """In a run with phases, the folder of one stage. The first is 0."""
        return RunFolder(self.phases_folder / str(number))

    def first_checkpoint(self) -> Path | None:
        """The checkpoint of the only or the first stage, once there is one."""
        return next(filter(Path.exists, (self.checkpoint_file, self.stage(0).checkpoint_file)), None)

    def trained_epochs(self) -> list[EpochRecord]:
        """Without the record that stands for a model which was scored as it started."""
        return [each for each in self.history() if each.epoch]

    def weights_digest(self) -> str:
        """Empty for a run with no model."""
        return file_digest(self.weights_file) if self.weights_file.exists() else ""

    def forget_results(self) -> None:
        """Remove what an unfinished run has made from its weights, before they change."""
        for file in (self.metrics_file, self.index_file, self.reranker_file, self.predictions_file, self.report_file):
            file.unlink(missing_ok=True)
