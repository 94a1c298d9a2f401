"""From a run folder to an assistant."""

from pathlib import Path

from mmdialog.assistant.assistant import Assistant
from mmdialog.assistant.clips import ClipReader
from mmdialog.core.decoders import LogProbs, Reranker
from mmdialog.core.errors import UserError, as_damage_to
from mmdialog.core.files import read_json
from mmdialog.core.plugin_loading import load_registry
from mmdialog.core.recipe import AssistantOptions, Recipe
from mmdialog.core.recipe_loading import Overrides, parse_overrides
from mmdialog.core.registry import Registry
from mmdialog.data.catalog import Catalog
from mmdialog.data.store import Store
from mmdialog.model.devices import pick_device
from mmdialog.runs.folder import RunFolder


def load(folder: str | Path, overrides: Overrides = (), *, registry: Registry | None = None) -> Assistant:
    """The assistant of a finished run. `overrides` may change `assistant`, `decode` and `train.device`."""
    registry = registry or load_registry()
    run = RunFolder(Path(folder))
    return open_assistant(run, saved_recipe(run, overrides, ("assistant", "decode"), registry), registry)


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
    """An assistant over the catalog that the run offers, or over the catalog and caches of a `store`."""
    model = run.model(recipe, registry).to(pick_device(recipe.train.device)) if recipe.model else None
    reranker: Reranker | None = None
    if rerank and recipe.reranker:
        reranker = registry.build(recipe.reranker)
        with as_damage_to(run.reranker_file):
            reranker.restore(
                read_json(run.require(run.reranker_file)),
                lambda name: open_log_probs(RunFolder(run.path / name), recipe, registry, store),
            )
    if model and store:
        model.prepare(store)
    streams = [name for kind, name, _ in (model.sources() if model else ()) if kind == "stream"]
    indexed = run if store else run.offered()
    assistant = Assistant(
        model,
        store.catalog if store else Catalog(run.require(indexed.catalog_folder)),
        recipe.decode,
        reranker,
        ClipReader(run.extractors_folder, streams, registry),
        steps=recipe.assistant,
        registry=registry,
        assets=None if model else run.assets(),
    )
    is_indexed = not store or store.manifest.fingerprints["catalog"] == run.info().fingerprints.get("catalog")
    if assistant.search and is_indexed and indexed.index_file.exists():
        with as_damage_to(indexed.index_file):
            assistant.search.restore(indexed.index_file, run.weights_digest())
    return assistant


def open_log_probs(run: RunFolder, recipe: Recipe, registry: Registry, store: Store | None) -> LogProbs:
    """The model that a reranker trained in the subfolder `run`."""
    bare = recipe.model_copy(update={"assistant": AssistantOptions()})
    return open_assistant(run, bare, registry, store, rerank=False).log_probs
