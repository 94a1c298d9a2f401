"""Products on disk, by id or by row."""

import shutil
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from pydantic import TypeAdapter

from mmdialog.core.dialog import Item
from mmdialog.data.records import Records, write_records

_ITEM = TypeAdapter(Item)
_RECENT_PRODUCTS = 20_000


class Catalog(Mapping[str, Item]):
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._records = Records(folder / "products")
        self._find = lru_cache(_RECENT_PRODUCTS)(self._read)

    @staticmethod
    def write(folder: Path, products: Iterable[Item]) -> None:
        records = ((item.id, _ITEM.dump_json(item, exclude_defaults=True)) for item in products)
        write_records(folder / "products", records)

    def copy_to(self, folder: Path) -> None:
        for file in self._folder.glob("products.*"):
            shutil.copyfile(file, folder / file.name)

    def at(self, row: int) -> Item:
        return _ITEM.validate_json(self._records[row])

    def row_of(self, item_id: str) -> int | None:
        return self._records.row_of(item_id)

    def products(self) -> Iterator[Item]:
        return map(self.at, range(len(self)))

    def _read(self, item_id: str) -> Item:
        if (row := self.row_of(item_id)) is None:
            raise KeyError(item_id)
        return self.at(row)

    def __getitem__(self, item_id: str) -> Item:
        return self._find(item_id)

    def __iter__(self) -> Iterator[str]:
        return (item.id for item in self.products())

    def __len__(self) -> int:
        return len(self._records)
