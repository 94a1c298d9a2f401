"""Guesses the `catalog` block for a product table, and finds its photos."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from mmdialog import Findings, Registry, UserError
from mmdialog.data import CatalogOptions, PhotoFinder, format_of, is_url, photos_by_stem, read_catalog
from mmdialog_plugins.catalogs.exports import export_columns
from mmdialog_plugins.catalogs.init import columns as names
from mmdialog_plugins.catalogs.init.columns import Column, sample_columns
from mmdialog_plugins.catalogs.init.roles import Roles
from mmdialog_plugins.catalogs.tables import open_table

_LIKELY_HEADERS = names.ID | names.TITLE | names.CATEGORY | names.PRICE | names.ATTRIBUTE
_NAMES_TRIED = 50


def guess_catalog(table: Path, images: Path | None, registry: Registry) -> CatalogOptions:
    """The `catalog` block for a table or an export. Without `images`, photos are looked for beside the table."""
    table, images = table.expanduser().resolve(), images and images.expanduser().resolve()
    downloads = table.with_name(f"{table.stem}-photos")
    stems, recognised = _photo_stems(table, images), format_of(CatalogOptions(path=table), registry)
    if not recognised.reads_columns:
        options = CatalogOptions(path=table, format=recognised.name)
        photos = PhotoFinder(options)
        ids = [product.id for product in read_catalog(options, Findings(), registry, photos)]
        folder = images or (downloads if photos.unfetched else _folder_named_by(ids, stems))
        return options.model_copy(update={"images": folder})
    with open_table(CatalogOptions(path=table), _LIKELY_HEADERS | export_columns()) as opened:
        columns = sample_columns(opened)
    _refuse_unreadable(columns, table)
    found = Roles(columns, {stem for each in stems.values() for stem in each})
    if found.id is None:
        raise UserError(
            f"{table}: no column tells the products apart. Add an `id` column with a value for each.\n"
            "If it is not a table, install a plugin for its format."
        )
    photo, folder = found.photo, images or _folder_named_by(found.id.cells, stems)
    if photo and photo.share(is_url) > 0.5:
        folder = folder or downloads
    elif photo and (holder := _folder_holding(photo, stems)):
        folder = holder
    else:
        photo = None
    single = {"id": found.id, "title": found.title, "photo": photo, "price": found.price, "link": found.link}
    single |= {"tags": found.tags, "details": found.details}
    stated: dict[str, Any] = {key: column.name for key, column in single.items() if column}
    return CatalogOptions(
        path=table,
        images=folder,
        taxonomy=tuple(column.name for column in found.taxonomy),
        attributes=tuple(column.name for column in found.attributes),
        **stated,
    )


def _refuse_unreadable(columns: list[Column], table: Path) -> None:
    if not columns:
        raise UserError(f"{table}: there are no products below the header.")
    # WooCommerce translates its headers, but not these values.
    fixed_values = [{"simple", "variable", "variation"}, {"visible", "hidden"}]
    if all(any(column.share(values.__contains__) > 0.5 for column in columns) for values in fixed_values):
        raise UserError(
            f"{table}: this looks like a WooCommerce export with translated headers, so its hidden products cannot "
            "be told apart. Set your WordPress profile's language to English, and export again."
        )


def _photo_stems(table: Path, images: Path | None) -> dict[Path, set[str]]:
    """The names of the photos in `images`, or else in the table's folder and in each folder beside the table."""
    stems = {}
    for folder in [images] if images else [table.parent, *sorted(filter(os.path.isdir, table.parent.iterdir()))]:
        with suppress(OSError):
            stems[folder] = set(photos_by_stem(folder))
    return stems


def _folder_named_by(ids: Iterable[str], stems: dict[Path, set[str]]) -> Path | None:
    wanted = set(ids)
    counts = {folder: len(wanted & each) for folder, each in stems.items()}
    return max(filter(counts.get, counts), key=counts.__getitem__, default=None)


def _folder_holding(column: Column, folders: Iterable[Path]) -> Path | None:
    files = list(filter(None, column.cells))
    files = files[:: max(1, len(files) // _NAMES_TRIED)]
    return next((folder for folder in folders if any(os.path.isfile(folder / file) for file in files)), None)
