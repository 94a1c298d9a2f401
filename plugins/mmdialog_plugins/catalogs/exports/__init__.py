"""The base of the formats that are a shop system's export: a table with a known header."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import ClassVar

from mmdialog import CatalogFormat, Findings, Item, UserError
from mmdialog.data import CatalogOptions, stamp
from mmdialog_plugins.catalogs.exports.header import NAME_IT, Header, Top
from mmdialog_plugins.catalogs.exports.rows import Rows
from mmdialog_plugins.catalogs.tables import Table, open_table

_SAMPLED_ROWS = 50


class Export(CatalogFormat):
    signatures: ClassVar[list[set[str]]]
    """A header with all the columns of any one of these is this system's."""
    columns: ClassVar[tuple[str, ...]]
    """No other column is read, so no other reaches shoppers. One with a 1 in its name stands for every number."""
    required: ClassVar[tuple[str, ...]]
    uses_shop_url: ClassVar[bool] = False

    def recognises(self, catalog: CatalogOptions) -> bool:
        try:
            return self.claims(self._header(catalog))
        except (UserError, OSError):
            return False  # The user's file of headers is at fault, as reading will say.

    def claims(self, header: Header) -> bool:
        return any(map(header.stated.issuperset, self.signatures))

    def products(self, catalog: CatalogOptions, findings: Findings) -> Iterator[Item]:
        header = self._header(catalog)
        with open_table(catalog, export_columns()) as table:
            self.complete(header, table)
            columns = header.labels_by_name(table)
            if missing := [name for name in self.required if name not in columns]:
                problem = f"this {self.name} export has no column that is known as '{missing[0]}'."
                raise table.error(table.header_number, f"{problem}\n{NAME_IT}")
            rows = Rows(self.records(table, columns, findings), table, header, catalog, findings)
        yield from self.read(rows)

    def complete(self, header: Header, table: Table) -> None:
        """Name the columns that are known by something other than their header."""

    def records(
        self, table: Table, columns: dict[str, str], findings: Findings
    ) -> Iterator[tuple[int, dict[str, str]]]:
        for number, cells in table.records(columns.values(), findings):
            yield number, {name: cells[label] for name, label in columns.items()}

    @abstractmethod
    def read(self, rows: Rows) -> Iterator[Item]: ...

    def _header(self, catalog: CatalogOptions) -> Header:
        return Header(_top(catalog, stamp([catalog.path])), self.name, self.columns, catalog)


def export_columns() -> set[str]:
    """They tell an export's header from a title above it."""
    return {column for system in Export.__subclasses__() for each in system.signatures for column in each}


@lru_cache(maxsize=4)
def _top(catalog: CatalogOptions, version: str) -> Top:
    """Opening a workbook is slow, and every export asks."""
    top = Top()
    # It may be another format's file. If not, reading it will say what is wrong.
    with suppress(UserError, OSError, UnicodeError), open_table(catalog, export_columns()) as table:
        top.labels = table.labels
        top.rows.extend(cells for _, cells in islice(table.filled_rows(Findings()), _SAMPLED_ROWS))
    return top
