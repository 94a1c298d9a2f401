"""A plain product table, whose columns the recipe names."""

import re
from collections.abc import Iterator
from typing import Literal

from mmdialog import CatalogFormat, Findings, Item
from mmdialog.data import CatalogOptions, is_url, normalise_label
from mmdialog_plugins.catalogs.cells import category_path, distinct_labels, plain_text
from mmdialog_plugins.catalogs.exports import export_columns
from mmdialog_plugins.catalogs.tables import Ids, Table, open_table


class PlainTable(CatalogFormat):
    """A CSV, TSV, xlsx or JSON table with a row for each product."""

    class Options(CatalogFormat.Options):
        type: Literal["table"] = "table"

    reads_columns = True

    def recognises(self, catalog: CatalogOptions) -> bool:
        return False  # Every export is a table too. This is what a file is read as when no format knows it.

    def products(self, catalog: CatalogOptions, findings: Findings) -> Iterator[Item]:
        with open_table(catalog, export_columns()) as table:
            yield from _products(table, catalog, findings)


def _products(table: Table, options: CatalogOptions, findings: Findings) -> Iterator[Item]:
    ids = Ids(table, options.id)
    keys = {column: normalise_label(column) for column in options.attributes}
    for number, row in table.records(options.columns(), findings, free_text=options.title):
        ids.add(product_id := row[options.id], number)
        link = row[options.link] if options.link else ""
        if link and options.shop_url and not is_url(link):
            link = f"{options.shop_url}/{link.lstrip('/')}"
        yield Item(
            id=product_id,
            title=row[options.title] if options.title else "",
            taxonomy=tuple([step for column in options.taxonomy for step in category_path(row[column])]),
            attributes={key: row[column].lower() for column, key in keys.items() if row[column]},
            photo=row[options.photo] if options.photo else "",
            price=row[options.price] if options.price else "",
            link=link,
            tags=distinct_labels(re.split("[,;|]", row[options.tags])) if options.tags else (),
            details=plain_text(row[options.details]) if options.details else "",
        )
