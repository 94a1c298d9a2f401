"""The files of one run."""

import platform
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, TypeAdapter

from mmdialog.core.errors import UserError, as_damage_to
from mmdialog.core.files import file_digest, read_json, read_versioned, write_json, write_text
from mmdialog.core.findings import Findings
from mmdialog.core.options import blocks_in
from mmdialog.core.recipe import Recipe
from mmdialog.core.recipe_loading import Overrides, load_recipe
from mmdialog.core.registry import Registry
from mmdialog.model.skeleton import DialogModel
from mmdialog.nn.hub import hub_offline
from mmdialog.nn.tensors import load_tensors, set_weights
from mmdialog.runs.checkpoint import EpochRecord
from mmdialog.runs.migrations import with_headlines
from mmdialog.scoring.results import Results

FORMAT = 2
CATALOG, INDEX, METRICS = "catalog", "product_vectors.safetensors", "metrics.json"


class RunInfo(BaseModel):
    format: int = FORMAT
    versions: dict[str, str]
    fingerprints: dict[str, str]
    """Digests of the catalog, of each split, and of the files that the model names."""
    training_subjects: list[str]
    findings: Findings = Findings()
    """A resumed run fits nothing again, so it takes from here what fitting found."""
    plugins: list[tuple[str, str, str]] = []
    """The kind, name and origin of each component in the recipe."""


class _Entry:
    """A file or folder of a run, which is looked for anew on each use."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, run: "RunFolder", owner: type) -> Path:
        return run.entry(self.name)


class RunFolder:
    info_file = _Entry("run.json")
    recipe_file = _Entry("recipe.yaml")
    assets_file = _Entry("assets.json")
    weights_file = _Entry("weights.safetensors")
    checkpoint_file = _Entry("checkpoint.safetensors")
    phases_folder = _Entry("phases")
    history_file = _Entry("history.json")
    catalog_folder = _Entry(CATALOG)
    """The products on offer."""
    index_file = _Entry(INDEX)
    extractors_folder = _Entry("extractors")
    reranker_file = _Entry("reranker.json")
    predictions_file = _Entry("predictions.jsonl")
    report_file = _Entry("report.html")
    metrics_file = _Entry(METRICS)
    """Written last, so it marks a finished run."""
    sample_file = _Entry("sample.jsonl")
    training_hashes_file = _Entry("training_hashes.npy")
    sample_streams_folder = _Entry("sample_streams")

    def __init__(self, path: Path, home: Path | None = None) -> None:
        self.path = path
        self.home = home or path
        """For a continuation, the folder of the finished run that it will replace."""
        self.swaps_folder = self.home / "swapped_catalogs"
        self.indexing_folder = self.home / "indexing"
        """The work done so far on an index that is not yet whole."""
        self.log_file = self.home / "log.txt"
        self.continuation_folder = path / "continuation"

    def entry(self, name: str) -> Path:
        """A finished continuation counts at once, though its files are moved up one by one."""
        newer = self.continuation_folder
        return newer / name if (newer / METRICS).exists() and (newer / name).exists() else self.place_of(name)

    def place_of(self, name: str) -> Path:
        """After `catalog index`, the catalog and its index lie with the latest swap."""
        is_swappable = name in (CATALOG, INDEX) and self.path == self.home
        return ((is_swappable and self.latest_swap()) or self.path) / name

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

    def info(self) -> RunInfo:
        if not self.info_file.is_file():
            raise UserError(f"{self.path} is not a run folder: it has no run.json. `mmdialog run` makes one.")
        return read_versioned(self.info_file, RunInfo, FORMAT)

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

    def latest_swap(self) -> Path | None:
        """What `catalog index` last wrote: a catalog and an index, named as the run's first were."""
        swaps = (each for each in self.swaps_folder.glob("*") if each.name.isdecimal())
        return max(swaps, key=lambda each: int(each.name), default=None)

    def require(self, file: Path) -> Path:
        if not file.exists():
            raise UserError(f"{self.path} has no {file.name} yet. Repeat its `mmdialog run` command to finish it.")
        return file

    def forget_results(self) -> None:
        """Remove what an unfinished run has made from its weights, before they change."""
        for file in (self.metrics_file, self.index_file, self.reranker_file, self.predictions_file, self.report_file):
            file.unlink(missing_ok=True)


def short_names(folders: Sequence[Path]) -> list[str]:
    """The shortest ends of the paths that tell different ones apart."""
    parts = 1
    while len({folder.parts[-parts:] for folder in folders}) < len(set(folders)):
        parts += 1
    return [Path(*folder.parts[-parts:]).as_posix() for folder in folders]
