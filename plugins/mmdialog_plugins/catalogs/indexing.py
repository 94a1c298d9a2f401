"""`catalog index`: swaps another table into a run, without training."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from mmdialog import Findings, Item, Recipe, Registry, UserError, swap_catalog
from mmdialog.data import CatalogOptions, PhotoFinder, checked_record, format_of, read_catalog
from mmdialog_plugins.catalogs.init import guess
from mmdialog_plugins.catalogs.tables import encoding_of, is_delimited

_OF_THE_SHOP = {"images", "shop_url", "headers", "currency", "offer_sold_out"}
"""The keys that hold whatever the table's format is."""


def index_catalog(
    run: Path, table: Path, images: Path | None, registry: Registry, keys: Mapping[str, Any] | None = None
) -> list[str]:
    """Have the run offer the table's products from now on. Returns lines that say what was found.

    `keys` replace those of the recipe's `catalog` block.
    """
    stated = {"path": table.resolve()} | ({"images": images.resolve()} if images else {}) | dict(keys or {})
    findings, finders = Findings(), list[PhotoFinder]()

    def products_for(recipe: Recipe) -> Iterator[Item]:
        first = getattr(recipe.data, "catalog", None)
        if not isinstance(first, CatalogOptions):
            options = guess(stated, registry).catalog
        elif stated.get("format", first.format) != first.format:
            options = guess(first.model_dump(include=_OF_THE_SHOP, exclude_defaults=True) | stated, registry).catalog
        else:
            options = _read_like(first, checked_record(stated, CatalogOptions, "catalog index"), registry)
        finders.append(PhotoFinder(options))
        return read_catalog(options, findings, registry, finders[0])

    catalog = swap_catalog(run, products_for, findings, registry)
    # Only the kept catalog knows which photos could be read, but it takes seconds to go through a large one.
    with_photo = sum(bool(product.photo) for product in catalog.products()) if finders[0].found else 0
    return [f"{run} now offers {len(catalog):,} products, {with_photo:,} with a photo.", *findings.lines()]


def _read_like(first: CatalogOptions, stated: CatalogOptions, registry: Registry) -> CatalogOptions:
    """The same columns are read, since a model knows attributes by the names that they had in training."""
    encoding = stated.encoding or _encoding(stated, first.encoding)
    options = first.model_copy(update=stated.model_dump(exclude_unset=True) | {"encoding": encoding})
    chosen = format_of(options, registry)
    if not (chosen.reads_columns or chosen.recognises(options) or "format" in stated.model_fields_set):
        raise UserError(
            f"{options.path}: the run was made from a {first.format} export, and this does not look like one.\n"
            f"Add format=table to read it as `catalog init` would, or format={first.format} if it is one."
        )
    return options


def _encoding(table: CatalogOptions, first: str | None) -> str | None:
    """Unicode shows itself, but one code page can be taken for another, so a change between two is not guessed."""
    if not is_delimited(table.path):
        return None
    apparent = encoding_of(table)
    if not first or first.startswith("utf") or apparent.startswith("utf"):
        return apparent
    content = table.path.read_bytes()
    if content.decode(first, "replace") != content.decode(apparent, "replace"):
        raise UserError(
            f"{table.path}: this looks like {apparent}, but the run's first table was {first}.\n"
            f"Add encoding={apparent} or encoding={first}, whichever is right, or save it as UTF-8."
        )
    return first
