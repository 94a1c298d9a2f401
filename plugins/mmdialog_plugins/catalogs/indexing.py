"""`catalog index`: swaps another table into a run, without training."""

from collections.abc import Iterator
from pathlib import Path

from mmdialog import Findings, Item, Recipe, Registry, swap_catalog
from mmdialog.data import CatalogOptions, PhotoFinder, read_catalog
from mmdialog_plugins.catalogs.init import guess_catalog


def index_catalog(run: Path, table: Path, images: Path | None, registry: Registry) -> list[str]:
    """Have the run offer the table's products from now on. Returns lines that say what was found."""
    table, images, findings = table.resolve(), images and images.resolve(), Findings()
    finders: list[PhotoFinder] = []

    def products_for(recipe: Recipe) -> Iterator[Item]:
        # A model knows attributes by the names that they had in training, so the same columns are read.
        if isinstance(first := getattr(recipe.data, "catalog", None), CatalogOptions):
            options = first.model_copy(update={"path": table, "images": images or first.images})
        else:
            options = guess_catalog(table, images, registry)
        finders.append(PhotoFinder(options))
        return read_catalog(options, findings, registry, finders[0])

    catalog = swap_catalog(run, products_for, findings, registry)
    # Only the kept catalog knows which photos could be read, but it takes seconds to go through a large one.
    with_photo = sum(bool(product.photo) for product in catalog.products()) if finders[0].found else 0
    return [f"{run} now offers {len(catalog):,} products, {with_photo:,} with a photo.", *findings.lines()]
