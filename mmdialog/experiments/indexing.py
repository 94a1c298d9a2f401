"""Saves a run's search index, and swaps another catalog into a run without training."""

import shutil
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from mmdialog.assistant.loading import load
from mmdialog.assistant.search import CatalogSearch
from mmdialog.core.dialog import Item
from mmdialog.core.errors import UserError
from mmdialog.core.findings import Findings
from mmdialog.core.recipe import Recipe
from mmdialog.core.registry import Registry
from mmdialog.data.cache import build_whole
from mmdialog.data.catalog import Catalog
from mmdialog.runs.claiming import locked
from mmdialog.runs.folder import RunFolder


def save_indexes(search: CatalogSearch, run: RunFolder) -> None:
    """For the run's own catalog, and for one that was swapped in before training went on."""
    search.save(run.index_file, run.weights_digest())
    if (offered := run.offered()) is not run:
        _index(search, offered, run)


def swap_catalog(
    run: Path, products_for: Callable[[Recipe], Iterable[Item]], findings: Findings, registry: Registry
) -> Catalog:
    """Have the run offer other products from now on. `products_for` gets the run's recipe."""
    folder = RunFolder(run)
    recipe = folder.recipe(registry)
    if not recipe.searches:
        raise UserError(f"{run} was not trained to show products, so it has no catalog to replace.")
    products = products_for(recipe)

    def build(path: Path) -> None:
        (new := RunFolder(path)).catalog_folder.mkdir()
        Catalog.keep(new.catalog_folder, products, recipe.train.keep_photos, findings)
        assert search
        _index(search, new, folder)

    with locked(run):
        search, earlier = load(run, registry=registry).search, folder.swapped_catalogs()
        folder.swaps_folder.mkdir(exist_ok=True)
        build_whole(folder.swaps_folder / str(int(earlier[-1].name) + 1 if earlier else 1), build)
        # The one before stays, since a server may still be reading its photos. Windows keeps an older one too
        # while a server has it open, and the next swap then tries again.
        for path in earlier[:-1]:
            shutil.rmtree(path, ignore_errors=True)
    return Catalog(folder.offered().catalog_folder)


def _index(search: CatalogSearch, holder: RunFolder, run: RunFolder) -> None:
    """Index the catalog in `holder` with a retriever like that of `search`."""
    resources = replace(search.retriever.resources, catalog=Catalog(holder.catalog_folder))
    CatalogSearch(resources.build(search.retriever.options)).save(holder.index_file, run.weights_digest())
