"""From a run folder to an assistant."""

from os import PathLike
from pathlib import Path

from mmdialog.assistant.assistant import Assistant
from mmdialog.assistant.clips import ClipReader
from mmdialog.core.decoders import LogProbs, Reranker
from mmdialog.core.errors import UserError, as_damage_to
from mmdialog.core.files import read_json
from mmdialog.core.overrides import Overrides, parse_overrides
from mmdialog.core.plugin_loading import load_registry
from mmdialog.core.recipe import Recipe
from mmdialog.core.registry import Registry
from mmdialog.data.catalog import Catalog
from mmdialog.data.store import Store
from mmdialog.model.devices import pick_device
from mmdialog.model.skeleton import DialogModel
from mmdialog.runs.folder import RunFolder
from mmdialog.scoring.utility import build_reranker


def load(folder: str | PathLike[str], overrides: Overrides = (), *, registry: Registry | None = None) -> Assistant:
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
    model = _open_model(run, recipe, registry, store)
    catalog = store.catalog if store else Catalog(run.require(run.catalog_folder))
    reranker: Reranker | None = None
    if rerank and recipe.reranker:
        reranker = build_reranker(recipe, registry)
        with as_damage_to(run.reranker_file):
            reranker.restore(
                read_json(run.require(run.reranker_file)),
                lambda name: open_log_probs(RunFolder(run.entry(name)), recipe, registry, catalog, store),
            )
    sources = list(model.sources()) if model else []
    streams, texts = ([each.name for each in sources if each.kind == kind] for kind in ("stream", "text"))
    assistant = Assistant(
        model,
        catalog,
        recipe.decode,
        reranker,
        ClipReader(run.extractors_folder, streams, registry, texts),
        steps=recipe.assistant,
        registry=registry,
        assets=None if model else run.assets(),
        device=pick_device(recipe.train.device),
    )
    if assistant.search:
        assistant.search.earlier = run.index_file
    if assistant.search and (not store or _offers_catalog_of(store, run)) and run.index_file.exists():
        with as_damage_to(run.index_file):
            assistant.search.restore(run.index_file, run.weights_digest())
    return assistant


def open_log_probs(
    run: RunFolder, recipe: Recipe, registry: Registry, catalog: Catalog, store: Store | None
) -> LogProbs:
    """The model that a reranker trained in the subfolder `run`."""
    return Assistant(_open_model(run, recipe, registry, store), catalog, recipe.decode, registry=registry).log_probs


def _open_model(run: RunFolder, recipe: Recipe, registry: Registry, store: Store | None) -> DialogModel | None:
    model = run.model(recipe, registry).to(pick_device(recipe.train.device)) if recipe.model else None
    if model and store:
        model.prepare(store)
    return model


def _offers_catalog_of(store: Store, run: RunFolder) -> bool:
    return not run.latest_swap() and store.manifest.fingerprints["catalog"] == run.info().fingerprints.get("catalog")
