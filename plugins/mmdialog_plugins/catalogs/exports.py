"""The base of the formats that are a shop system's export: a table with a known header."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import lru_cache
from typing import ClassVar

from mmdialog import CatalogFormat, Findings, Item, UserError
from mmdialog.data import CatalogOptions, stamp
from mmdialog_plugins.catalogs.tables import Table, open_table


class Export(CatalogFormat):
    signatures: ClassVar[list[set[str]]]
    """A header with all the columns of any one of these is this system's."""

    def recognises(self, catalog: CatalogOptions) -> bool:
        labels = _header(catalog, stamp([catalog.path]))
        return any(map(labels.issuperset, self.signatures))

    def products(self, catalog: CatalogOptions, findings: Findings) -> Iterator[Item]:
        with open_table(catalog, export_columns()) as table:
            yield from self.read(table, catalog, findings)

    @abstractmethod
    def read(self, table: Table, catalog: CatalogOptions, findings: Findings) -> Iterator[Item]: ...


def export_columns() -> set[str]:
    """They tell an export's header from a title above it."""
    return {column for system in Export.__subclasses__() for each in system.signatures for column in each}


@lru_cache(maxsize=4)
def _header(catalog: CatalogOptions, version: str) -> frozenset[str]:
    """Opening a workbook is slow, and every export asks."""
    try:
        with open_table(catalog, export_columns()) as table:
            return frozenset(table.labels)
    except (UserError, OSError):
        return frozenset()  # It may be another format's. If not, reading it will say what is wrong.
