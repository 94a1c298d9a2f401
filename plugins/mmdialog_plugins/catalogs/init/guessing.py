"""Guesses the `catalog` block for a product table, and finds its photos."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any

from mmdialog import Findings, Registry, UserError
from mmdialog.data import (
    CatalogOptions,
    PhotoFinder,
    checked_record,
    format_of,
    is_url,
    normalise_label,
    photos_by_stem,
    read_catalog,
)
from mmdialog_plugins.catalogs.exports import Export, export_columns
from mmdialog_plugins.catalogs.init.columns import Column, sample_columns
from mmdialog_plugins.catalogs.init.prices import currency_in
from mmdialog_plugins.catalogs.init.roles import Roles, lists_variants
from mmdialog_plugins.catalogs.plain_table.availability import Availability
from mmdialog_plugins.catalogs.plain_table.fields import photo_in
from mmdialog_plugins.catalogs.plain_table.meanings import ATTRIBUTES, PRICES, Meanings
from mmdialog_plugins.catalogs.tables import encoding_of, is_delimited, open_table

_IN_A_HEADER = {"id", "title", "category", "photo", "details", *PRICES, *ATTRIBUTES}
_NAMES_TRIED = 50


@dataclass(frozen=True)
class Guess:
    catalog: CatalogOptions
    unused: Sequence[Column] = ()
    """The columns of a plain table that shoppers do not see."""
    status: Sequence[str] = ()
    stock: Sequence[str] = ()
    uses_shop_url: bool = False


def guess(keys: Mapping[str, Any], registry: Registry) -> Guess:
    """Completes the keys that the user stated."""
    stated = checked_record(dict(keys), CatalogOptions, "catalog init")
    stems, recognised = _photo_stems(stated.path, stated.images), format_of(stated, registry)
    known = {"format": recognised.name, "encoding": encoding_of(stated) if is_delimited(stated.path) else None}
    options = stated.model_copy(update=known)
    if recognised.reads_columns:
        return _guess_columns(options, stems)
    photos = PhotoFinder(options)
    products = () if stated.images else read_catalog(options, Findings(), registry, photos)
    # The first URL settles the folder, which spares a large export a second whole reading.
    ids = [product.id for product in takewhile(lambda _: not photos.unfetched, products)]
    folder = stated.images or (_downloads(stated.path) if photos.unfetched else _folder_named_by(ids, stems))
    uses_shop_url = isinstance(recognised, Export) and recognised.uses_shop_url
    return Guess(options.model_copy(update={"images": folder}), uses_shop_url=uses_shop_url)


def _guess_columns(stated: CatalogOptions, stems: dict[Path, set[str]]) -> Guess:
    meanings = Meanings(stated)
    with open_table(stated, export_columns(), lambda header: meanings.of(header) in _IN_A_HEADER) as table:
        availability = Availability(table, stated, meanings)
        columns = sample_columns(table, meanings)
    if not any(column.meaning in _IN_A_HEADER for column in columns):
        table.refuse_product_as_header()
    _refuse_unreadable(columns, stated.path)
    roles = Roles(columns, stated, {stem for each in stems.values() for stem in each})
    single = dict(roles.single)
    folder = stated.images or (_folder_named_by(single["id"].cells, stems) if "id" in single else None)
    if photo := single.get("photo"):
        if photo.share(lambda cell: is_url(photo_in(cell))) > 0.3:
            folder = folder or _downloads(stated.path)
        elif holder := _folder_holding(photo, stems):
            folder = holder
        else:
            del single["photo"]
    guessed: dict[str, Any] = {"id": None} | {key: column.name for key, column in single.items()}
    guessed |= {
        "taxonomy": tuple(column.name for column in roles.taxonomy),
        "attributes": tuple(column.name for column in roles.attributes),
        "currency": currency_in(single["price"].name, meanings) if "price" in single else None,
    }
    catalog = CatalogOptions(**guessed | stated.model_dump(exclude_unset=True) | {"images": folder})
    if not (catalog.title or (catalog.id and (catalog.taxonomy or catalog.attributes or catalog.details or folder))):
        raise table.error(
            table.header_number,
            f"none of these is recognised as the products' names: {', '.join(each.name for each in columns):.300}.\n"
            "Name one, as in `mmdialog catalog init TABLE title=COLUMN`. If the header is missing, add it.",
        )
    used = set(map(normalise_label, [*catalog.columns(), *availability.columns()]))
    used |= {normalise_label(column.name) for column in columns if lists_variants(column)}
    unused = [column for column in columns if column.counts and normalise_label(column.name) not in used]
    return Guess(catalog, unused, list(availability.status), list(availability.stock))


def _refuse_unreadable(columns: list[Column], table: Path) -> None:
    if not columns:
        raise UserError(f"{table}: there are no products below the header.")
    # WooCommerce translates its headers, but not these values.
    fixed_values = [{"simple", "variable", "variation"}, {"visible", "hidden"}]
    if all(any(column.share(values.__contains__) > 0.5 for column in columns) for values in fixed_values):
        raise UserError(
            f"{table}: this looks like a WooCommerce export with translated headers that are not known.\n"
            "Give their English names in a file for `--headers`, or export again with WordPress set to English."
        )


def _downloads(table: Path) -> Path:
    return table.with_name(f"{table.stem}-photos")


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
    files = list(filter(None, map(photo_in, column.counts)))
    files = files[:: max(1, len(files) // _NAMES_TRIED)]
    return next((folder for folder in folders if any(os.path.isfile(folder / file) for file in files)), None)
