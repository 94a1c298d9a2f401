"""Saves a run's search index, and swaps another catalog into a run without training."""

import gc
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from mmdialog.assistant.loading import load
from mmdialog.assistant.search import CatalogSearch
from mmdialog.core.dialog import Item
from mmdialog.core.errors import UserError
from mmdialog.core.findings import Findings
from mmdialog.core.processes import ProcessGroup
from mmdialog.core.recipe import Recipe
from mmdialog.core.registry import Registry
from mmdialog.data.cache import build_whole, discard
from mmdialog.data.catalog import Catalog
from mmdialog.runs.claiming import writing
from mmdialog.runs.folder import RunFolder
from mmdialog.runs.withdrawing import drop_outdated_prompts, remove_earlier_catalogs


def save_index(search: CatalogSearch, run: RunFolder, processes: ProcessGroup) -> None:
    """Of the catalog on offer. `search` is over the recipe's, which is another after a swap."""
    swap = run.latest_swap()
    if swap or not search.retriever.resources.model:
        # From the run's own copies of the photos, so that a later swap knows them again.
        processes.on_main(
            lambda: _index(search, (RunFolder(swap) if swap else run).catalog_folder, run.index_file, run)
        )
        processes.on_main(lambda: discard(run.indexing_folder))
    else:
        processes.on_main(lambda: search.save(run.index_file, run.weights_digest()))
    if not swap:
        search.restore(run.index_file, run.weights_digest())


def swap_catalog(
    run: Path, products_for: Callable[[Recipe], Iterable[Item]], findings: Findings, registry: Registry
) -> Catalog:
    """Have the run offer other products from now on, and remove its earlier ones. `products_for` gets its recipe."""
    folder = RunFolder(run)
    recipe = folder.recipe(registry)
    if not recipe.searches:
        raise UserError(f"{run} was not trained to show products, so it has no catalog to replace.")
    products = products_for(recipe)

    def build(path: Path) -> None:
        search = load(run, registry=registry).search
        assert search
        (new := RunFolder(path)).catalog_folder.mkdir()
        Catalog.keep(new.catalog_folder, products, recipe.train.keep_photos, findings)
        _index(search, new.catalog_folder, new.index_file, folder)
        drop_outdated_prompts(folder, search.catalog, Catalog(new.catalog_folder))
        # Windows renames no folder with a mapped file, and a step's caches may hold a catalog in a cycle.
        del search
        gc.collect()

    with writing(folder):
        latest = folder.latest_swap()
        folder.swaps_folder.mkdir(exist_ok=True)
        build_whole(folder.swaps_folder / str(int(latest.name) + 1 if latest else 1), build)
        remove_earlier_catalogs(folder)
        discard(folder.indexing_folder)
        return Catalog(folder.catalog_folder)


def _index(search: CatalogSearch, catalog_folder: Path, index_file: Path, run: RunFolder) -> None:
    """Index a catalog with a retriever like that of `search`."""
    resources = replace(search.retriever.resources, catalog=Catalog(catalog_folder))
    new = CatalogSearch(resources.build(search.retriever.options))
    new.earlier = search.earlier
    new.index(run.indexing_folder)
    new.save(index_file, run.weights_digest())
