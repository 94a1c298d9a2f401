"""Reads a catalog: a plain product table, or a shop's export."""

import re
from collections.abc import Iterator

from mmdialog.core.dialog import Item
from mmdialog.core.errors import UserError
from mmdialog.core.findings import Findings
from mmdialog.data import shopify, woocommerce
from mmdialog.data.catalog_options import CatalogOptions, ExportFormat
from mmdialog.data.catalog_photos import PhotoFinder, is_url
from mmdialog.data.cells import category_path, distinct_labels, plain_text
from mmdialog.data.tables import Ids, Table, open_table
from mmdialog.data.text import normalise_label

_SIGNATURES: dict[ExportFormat, list[set[str]]] = {"shopify": shopify.SIGNATURES, "woocommerce": woocommerce.SIGNATURES}
EXPORT_COLUMNS = {column for signatures in _SIGNATURES.values() for each in signatures for column in each}


def read_catalog(options: CatalogOptions, findings: Findings | None = None) -> Iterator[Item]:
    """The products on offer, in order. What is left out or still to fetch goes into `findings`."""
    return read_products(options, PhotoFinder(options), findings or Findings())


def read_products(options: CatalogOptions, photos: PhotoFinder, findings: Findings) -> Iterator[Item]:
    readers = {"table": _plain_products, "shopify": shopify.products, "woocommerce": woocommerce.products}
    product = None
    with open_table(options.path, options.columns(), EXPORT_COLUMNS) as table:
        # Read as a plain table, an export would offer its hidden products.
        chosen = export_format(table) or options.format
        if chosen != options.format:
            keys = ", ".join(options.stated_column_keys())
            unused = f" These keys of data.catalog are not used: {keys}." if keys else ""
            findings.note(f"{options.path.name} is a {chosen} export, and is read as one.{unused}")
        for product in readers[chosen](table, options, photos, findings):
            yield product
    if product is None:
        causes = "".join(f"\n{line}" for line in findings.lines() if "left out" in line)
        raise UserError(f"{options.path}: there are no products to offer below the header.{causes}")
    photos.conclude(findings, product.id)


def export_format(table: Table) -> ExportFormat | None:
    labels = set(table.labels)
    return next((name for name, signatures in _SIGNATURES.items() if any(map(labels.issuperset, signatures))), None)


def _plain_products(table: Table, options: CatalogOptions, photos: PhotoFinder, findings: Findings) -> Iterator[Item]:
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
            photo=photos.find(product_id, row[options.photo] if options.photo else None),
            price=row[options.price] if options.price else "",
            link=link,
            tags=distinct_labels(re.split("[,;|]", row[options.tags])) if options.tags else (),
            details=plain_text(row[options.details]) if options.details else "",
        )
