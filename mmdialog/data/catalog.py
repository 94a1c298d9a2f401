"""Products on disk, by id or by row."""

import os
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date
from functools import lru_cache, partial
from pathlib import Path

from pydantic import TypeAdapter

from mmdialog.core.dialog import Item
from mmdialog.core.errors import UserError, as_damage_to
from mmdialog.core.findings import Findings
from mmdialog.core.progress import progress
from mmdialog.data.examples import batched
from mmdialog.data.photos import save_small_copy
from mmdialog.data.records import Records, records_digest, write_records

_ITEM = TypeAdapter(Item)
_RECENT_PRODUCTS = 20_000
_PHOTOS_IN_A_FOLDER = 1000
_DIGEST = "products.sha256"


class Catalog(Mapping[str, Item]):
    def __init__(self, folder: Path) -> None:
        with as_damage_to(folder):
            self._records = Records(stem := folder / "products")
            # A store's catalog, and that of a run of format 1, have no digest.
            if (file := folder / _DIGEST).exists() and file.read_text(encoding="ascii") != records_digest(stem):
                raise ValueError("its products do not match their digest")
        # None of these holds `self`, so the files are unmapped as soon as the catalog is dropped. Windows needs that
        # before it renames or removes their folder.
        self._stored = partial(_product_at, os.path.abspath(folder), self._records)
        self._recent = lru_cache(_RECENT_PRODUCTS)(self._stored)
        self._copies = copies if os.path.isdir(copies := os.path.abspath(folder / "photos")) else ""
        self.row_of = lru_cache(_RECENT_PRODUCTS)(self._records.row_of)

    def __reduce__(self) -> tuple[type["Catalog"], tuple[Path]]:
        return Catalog, (self._records.stem.parent,)

    @staticmethod
    def lies_in(folder: Path) -> bool:
        return (folder / "products.bin").is_file()

    @staticmethod
    def write(folder: Path, products: Iterable[Item]) -> None:
        records = ((item.id, _ITEM.dump_json(item, exclude_defaults=True)) for item in products)
        (folder / _DIGEST).unlink(missing_ok=True)
        write_records(folder / "products", records)

    @staticmethod
    def keep(folder: Path, products: Iterable[Item], with_photos: bool, findings: Findings) -> None:
        """A run's catalog. `with_photos`, small copies lie in the folder under relative names, so it can be moved."""

        def with_copy(row: int, product: Item) -> Item:
            if not product.photo:
                return product
            (shelf := folder / "photos" / str(row // _PHOTOS_IN_A_FOLDER)).mkdir(parents=True, exist_ok=True)
            try:
                copy = save_small_copy(product.photo, shelf / str(row)).relative_to(folder).as_posix()
            except UserError:
                copy = ""
                findings.count("product photos that are missing or damaged, and left out", product.photo)
            return replace(product, photo=copy)

        def copied() -> Iterator[Item]:
            with ThreadPoolExecutor() as pool, progress("Copying the catalog", None) as advance:
                for batch in batched(enumerate(products), _PHOTOS_IN_A_FOLDER):
                    spread = pool.map if any(product.photo for _, product in batch) else map
                    yield from spread(with_copy, *zip(*batch, strict=True))
                    advance(len(batch))

        Catalog.write(folder, copied() if with_photos else products)
        (folder / _DIGEST).write_text(records_digest(folder / "products"), encoding="ascii")

    def at(self, row: int) -> Item:
        return as_of_today(self._stored(row))

    def products(self) -> Iterator[Item]:
        return map(self.at, range(len(self)))

    def __getitem__(self, item_id: str) -> Item:
        if (row := self.row_of(item_id)) is None:
            raise KeyError(item_id)
        product = as_of_today(self._recent(row))
        # A swap removes the photos of a catalog that a program may still have open.
        return replace(product, photo="") if self._copies and not os.path.isdir(self._copies) else product

    def __iter__(self) -> Iterator[str]:
        return (item.id for item in self.products())

    def __len__(self) -> int:
        return len(self._records)


def as_of_today(product: Item) -> Item:
    return product.on(date.today()) if product.sale or product.variants else product


def _product_at(folder: str, records: Records, row: int) -> Item:
    try:
        product = _ITEM.validate_json(records[row])
    except (ValueError, IndexError, TypeError):
        raise UserError(f"{folder} is damaged at product {row}. Copy it again, or train anew.") from None
    if product.photo and not os.path.isabs(product.photo):
        return replace(product, photo=os.path.join(folder, product.photo))
    return product
