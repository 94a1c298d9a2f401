"""A plain product table, whose columns the recipe names."""

from collections.abc import Iterator
from typing import Literal

from mmdialog import CatalogFormat, Findings, Item
from mmdialog.data import CatalogOptions
from mmdialog_plugins.catalogs.plain_table.products import read_products


class PlainTable(CatalogFormat):
    """A CSV, TSV, xlsx or JSON table with a row for each product."""

    class Options(CatalogFormat.Options):
        type: Literal["table"] = "table"

    reads_columns = True

    def recognises(self, catalog: CatalogOptions) -> bool:
        return False  # Every export is a table too. This is what a file is read as when no format knows it.

    def products(self, catalog: CatalogOptions, findings: Findings) -> Iterator[Item]:
        return read_products(catalog, findings)
