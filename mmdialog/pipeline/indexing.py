"""`catalog index`: swaps another catalog into a run, without training."""

import shutil
from pathlib import Path

from mmdialog.core.errors import UserError
from mmdialog.core.findings import Findings
from mmdialog.core.registry import Registry
from mmdialog.data.cache import build_whole
from mmdialog.data.catalog import Catalog
from mmdialog.data.catalog_options import CatalogOptions
from mmdialog.data.catalog_table import read_catalog
from mmdialog.inference.loading import load
from mmdialog.inference.search import ProductSearch
from mmdialog.pipeline.catalog_init import guess_catalog
from mmdialog.runs.claiming import locked
from mmdialog.runs.folder import RunFolder


def index_catalog(run: Path, table: Path, images: Path | None, registry: Registry) -> list[str]:
    """Have the run offer the table's products from now on. Returns lines that say what was found."""
    folder, findings = RunFolder(run), Findings()
    recipe = folder.recipe(registry)
    if not recipe.model.decoders.items:
        raise UserError(f"{run} was not trained to show products, so it has no catalog to replace.")
    options = _columns(getattr(recipe.data, "catalog", None), table.resolve(), images and images.resolve())
    with locked(run):
        model = load(run, registry=registry).model

        def build(path: Path) -> None:
            new = RunFolder(path)
            new.catalog_folder.mkdir()
            Catalog.keep(new.catalog_folder, read_catalog(options, findings), recipe.train.keep_photos, findings)
            ProductSearch(model, Catalog(new.catalog_folder), recipe.decode).save(
                new.vectors_file, folder.weights_digest()
            )

        earlier = folder.swapped_catalogs()
        folder.swaps_folder.mkdir(exist_ok=True)
        build_whole(folder.swaps_folder / str(int(earlier[-1].name) + 1 if earlier else 1), build)
        # The one before stays, since a server may still be reading its photos. Windows keeps an older one too
        # while a server has it open, and the next swap then tries again.
        for path in earlier[:-1]:
            shutil.rmtree(path, ignore_errors=True)
    catalog = Catalog(folder.offered().catalog_folder)
    with_photo = sum(bool(product.photo) for product in catalog.products())
    return [f"{run} now offers {len(catalog):,} products, {with_photo:,} with a photo.", *findings.lines()]


def _columns(trained_on: object, table: Path, images: Path | None) -> CatalogOptions:
    """The model knows attributes by the names that they had in training, so the same columns are read."""
    if not isinstance(trained_on, CatalogOptions):
        return guess_catalog(table, images)
    return trained_on.model_copy(update={"path": table, "images": images or trained_on.images})
