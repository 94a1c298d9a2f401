"""From a plain table's rows to products."""

import os
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import compress

from mmdialog import Findings, Item
from mmdialog.data import CatalogOptions
from mmdialog_plugins.catalogs.cells import distinct_labels
from mmdialog_plugins.catalogs.exports import export_columns
from mmdialog_plugins.catalogs.exports.labels import main_path
from mmdialog_plugins.catalogs.offers import HIDDEN
from mmdialog_plugins.catalogs.plain_table import fields
from mmdialog_plugins.catalogs.plain_table.availability import Availability
from mmdialog_plugins.catalogs.plain_table.categories import CategoryCells
from mmdialog_plugins.catalogs.plain_table.columns import Columns
from mmdialog_plugins.catalogs.plain_table.ids import made_ids
from mmdialog_plugins.catalogs.plain_table.meanings import Meanings
from mmdialog_plugins.catalogs.plain_table.merging import merged
from mmdialog_plugins.catalogs.plain_table.prices import prices_of
from mmdialog_plugins.catalogs.plain_table.variants import ListedVariants, variants_column
from mmdialog_plugins.catalogs.tables import Table, open_table


def read_products(catalog: CatalogOptions, findings: Findings) -> Iterator[Item]:
    meanings = Meanings(catalog)
    with open_table(catalog, export_columns()) as table:
        if (
            catalog.id == "id"
            and catalog.title
            and not any("id" in meanings.mentioned_in(each) for each in table.header)
        ):
            catalog = catalog.model_copy(update={"id": None})
        availability = Availability(table, catalog, meanings)
        listing = variants_column(table)
        names = [*catalog.columns(), *availability.columns(), *filter(None, [listing])]
        columns = Columns(table, names, findings, catalog.title)
    _count_hidden_columns(table, catalog, findings)
    ids = columns[catalog.id] if catalog.id else made_ids(columns, catalog, meanings)
    offered, in_stock = availability.of_rows(columns)
    variants = ListedVariants(listing, columns, availability, catalog, meanings) if listing else None
    items = partial(_items, columns, ids, in_stock, catalog, meanings)
    repeated = _repeated(ids, items(Findings()), offered, columns, catalog) if len(set(ids)) < len(ids) else {}
    for row, item in enumerate(items(findings)):
        if not offered[row]:
            findings.count(HIDDEN, item.id or columns.place(row))
        elif not (item.id and item.title) and _is_no_product(row, item, columns, catalog):
            findings.count("rows left out that name no product", columns.place(row))
        elif item.id not in repeated:
            yield variants.added_to(item, row) if variants else item
        elif rows := repeated[item.id]:
            findings.count("products that were joined from several rows", item.id)
            yield merged(rows, catalog, meanings)
            rows.clear()


def _repeated(
    ids: list[str], items: Iterator[Item], offered: list[bool], columns: Columns, catalog: CatalogOptions
) -> dict[str, list[Item]]:
    """The rows on offer that share an id. They must share a title too."""
    counts, first_rows = Counter(compress(ids, offered)), dict[str, int]()
    groups: dict[str, list[Item]] = {}
    for row, item in compress(enumerate(items), offered):
        if item.id and counts[item.id] > 1:
            (group := groups.setdefault(item.id, [])).append(item)
            first = first_rows.setdefault(item.id, row)
            if catalog.id and row != first and not (item.title and item.title.lower() == group[0].title.lower()):
                fix = "Change one, or set `id: null` to have ids made."
                raise columns.error(row, f"the id '{item.id}' is already on {columns.place(first)}. {fix}")
    return groups


def _items(
    columns: Columns,
    ids: list[str],
    in_stock: list[bool | None],
    catalog: CatalogOptions,
    meanings: Meanings,
    findings: Findings,
) -> Iterator[Item]:
    """One for each row."""
    attributes = [_attributes(columns, name, meanings) for name in catalog.attributes or [""]]
    for product_id, title, (taxonomy, tags), values, photo, (price, sale, mark), link, details, stocked in zip(
        ids,
        columns.read(catalog.title, fields.text_in),
        _categories_and_tags(columns, catalog),
        zip(*attributes, strict=True),
        _photos(columns, catalog, ids, findings),
        prices_of(columns, catalog),
        columns.read(catalog.link, partial(fields.link_in, shop_url=catalog.shop_url)),
        columns.read(catalog.details, fields.details_in),
        in_stock,
        strict=True,
    ):
        joined: dict[str, str] = {}
        for each in values:
            joined |= each
        yield Item(product_id, title, taxonomy, joined, photo, price, link, tags, details, stocked, sale, (), mark)


def _attributes(columns: Columns, name: str, meanings: Meanings) -> list[dict[str, str]]:
    only_pairs = fields.holds_pairs(name, columns[name], meanings)
    return columns.read(name, partial(fields.attributes_in, header=name, meanings=meanings, only_pairs=only_pairs))


def _categories_and_tags(
    columns: Columns, catalog: CatalogOptions
) -> Iterator[tuple[tuple[str, ...], tuple[str, ...]]]:
    readers = [CategoryCells(name, set(columns[name])) for name in catalog.taxonomy]
    known: dict[tuple[str, ...], tuple[tuple[str, ...], tuple[str, ...]]] = {}
    for cells in zip(columns[catalog.tags], *map(columns.__getitem__, catalog.taxonomy), strict=True):
        if cells not in known:
            listed = [main_path(reader.paths(cell)) for reader, cell in zip(readers, cells[1:], strict=True)]
            taxonomy = tuple(step for path, _ in listed for step in path)
            further = [step for _, steps in listed for step in steps if step not in taxonomy]
            known[cells] = taxonomy, distinct_labels([*fields.tags_in(cells[0]), *further])
        yield known[cells]


def _photos(columns: Columns, catalog: CatalogOptions, ids: list[str], findings: Findings) -> list[str]:
    photos = columns.read(catalog.photo, fields.photo_in)
    others = [row for row, photo in enumerate(photos) if photo and "://" not in photo]
    if 2 * len(others) <= sum(map(bool, photos)):  # Among URLs, "coming soon" is no file's name.
        for row in others:
            if not os.path.isfile((catalog.images or catalog.path.parent) / photos[row]):
                findings.count("photo cells left out that hold neither a URL nor a file's name", ids[row])
                photos[row] = ""
    return photos


def _is_no_product(row: int, item: Item, columns: Columns, catalog: CatalogOptions) -> bool:
    """Whether a row that lacks an id or a title is a heading, a row of units or a footnote."""
    if not catalog.id or (catalog.title and not (item.id or item.title)):
        return bool(catalog.title) or not item.id
    stands_alone = bool(columns.table.separator or columns.table.unit == "row") and columns.filled_in(row) == 1
    if not item.id and not (stands_alone and len(catalog.columns()) > 2):
        raise columns.error(row, f"the '{catalog.id}' cell is empty. Fill it, or set `id: null` to have ids made.")
    return not item.id or (bool(catalog.title) and stands_alone and " " in item.id)


def _count_hidden_columns(table: Table, catalog: CatalogOptions, findings: Findings) -> None:
    named = set(map(table.position, catalog.columns()))
    for position, name in enumerate(table.header):
        if name and position in table.hidden_columns and position not in named:
            findings.count("hidden columns left out", name)
