"""From a run folder to an assistant."""

from pathlib import Path

from mmdialog.core.decoders import LogProbs, Reranker
from mmdialog.core.errors import UserError, blaming
from mmdialog.core.files import read_json
from mmdialog.core.plugin_loading import load_registry
from mmdialog.core.recipe import Recipe
from mmdialog.core.recipe_loading import Overrides, parse_overrides
from mmdialog.core.registry import Registry
from mmdialog.data.catalog import Catalog
from mmdialog.data.store import Store
from mmdialog.inference.assistant import Assistant
from mmdialog.model.devices import pick_device
from mmdialog.runs.folder import RunFolder
from mmdialog.video import ClipReader


def load(folder: str | Path, overrides: Overrides = (), *, registry: Registry | None = None) -> Assistant:
    """The assistant of a finished run. `overrides` may change `decode` and `train.device`."""
    registry = registry or load_registry()
    run = RunFolder(Path(folder))
    return open_assistant(run, saved_recipe(run, overrides, ("decode",), registry), registry)


def saved_recipe(run: RunFolder, overrides: Overrides, open_sections: tuple[str, ...], registry: Registry) -> Recipe:
    """The run's recipe, with overrides that leave the trained model as it is."""
    recipe, changed = run.recipe(registry, overrides), parse_overrides(overrides)
    for section, changes in changed.items():
        if section not in open_sections and not (section == "train" and list(changes) == ["device"]):
            raise UserError(f"'{section}' cannot be changed here. Override {', '.join(open_sections)} or train.device.")
    if "train" in changed:
        return recipe
    # Where a run was trained says nothing about where it is used.
    return recipe.model_copy(update={"train": recipe.train.model_copy(update={"device": "auto"})})


def open_assistant(
    run: RunFolder, recipe: Recipe, registry: Registry, store: Store | None = None, rerank: bool = True
) -> Assistant:
    """An assistant over the run's own catalog, or over the catalog and caches of a `store`."""
    model = run.model(recipe, registry).to(pick_device(recipe.train.device))
    reranker: Reranker | None = None
    if rerank and recipe.model.reranker:
        reranker = registry.build(recipe.model.reranker)
        with blaming(run.reranker_file):
            reranker.restore(
                read_json(run.require(run.reranker_file)),
                lambda name: open_log_probs(RunFolder(run.path / name), recipe, registry, store),
            )
    clips = ClipReader(run.extractors_folder, [name for kind, name, _ in model.sources() if kind == "stream"])
    if store:
        model.prepare(store)
        return Assistant(model, store.catalog, recipe.decode, reranker, clips)
    offered = run.offered()
    assistant = Assistant(model, Catalog(offered.catalog_folder), recipe.decode, reranker, clips)
    if offered.vectors_file.exists():
        with blaming(offered.vectors_file):
            assistant.search.restore(offered.vectors_file, run.weights_digest())
    return assistant


def open_log_probs(run: RunFolder, recipe: Recipe, registry: Registry, store: Store | None) -> LogProbs:
    """The model that a reranker trained in the subfolder `run`."""
    return open_assistant(run, recipe, registry, store, rerank=False).log_probs
