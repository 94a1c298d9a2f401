"""Joins MMD's product records to the image URLs that its dialogs mention."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from mmdialog import Findings, Item, UserError
from mmdialog.data import normalise_label, progress
from mmdialog_plugins.mmd.layout import Layout
from mmdialog_plugins.mmd.photos import Photos
from mmdialog_plugins.mmd.records import ProductRecord, read_record
from mmdialog_plugins.mmd.taxonomy import Taxonomy, shop_categories

_CSS = re.compile(r"background[\w-]*\s*:|#[0-9a-f]{3,8}\b|rgba?\(|url\(", re.IGNORECASE)


def read_products(layout: Layout, mentioned: Collection[str], photos: Photos, findings: Findings) -> Iterator[Item]:
    """An item for each URL mentioned, and one for the main photo of each record that no dialog shows."""
    for item in _joined(layout, mentioned, findings):
        photo = photos.file_of(item.id)
        if photos.are_listed and not photo:
            findings.count("product images with no photo file", item.id)
        yield replace(item, photo=photo) if photo else item


def _joined(layout: Layout, mentioned: Collection[str], findings: Findings) -> Iterator[Item]:
    files = layout.taxonomy_files()
    taxonomy = Taxonomy(files) if files else None
    if not taxonomy:
        findings.note("There are no meta_data/taxonomy files, so categories are the shops' own paths.")
    # Striking URLs off shares the dialogs' strings, where a set of those taken would hold a million of its own.
    unjoined = dict.fromkeys(mentioned)
    unshown: set[str] = set()
    for record, urls in _records(layout, findings):
        if any(url in mentioned for url in urls):
            ids = [url for url in urls if url in unjoined]
            for url in ids:
                del unjoined[url]
        else:
            findings.count("product records that no dialog shows", urls[0])
            ids = [] if urls[0] in unshown else urls[:1]
            unshown.add(urls[0])
        if ids:
            product = _product(record, taxonomy, findings)
            yield from (replace(product, id=url) for url in ids)
    for url in unjoined:
        findings.count("images in dialogs that join no product record, so have no category or attributes", url)
        yield Item(id=url)


def _records(layout: Layout, findings: Findings) -> Iterator[tuple[ProductRecord, list[str]]]:
    """Each record with its image URLs, the main one first."""
    with progress("Reading products", None) as advance:
        for file in map(Path, layout.product_files()):
            advance(1)
            try:
                record = read_record(file, ProductRecord)
            except UserError as error:
                findings.count("product files skipped as unreadable", str(error))
                continue
            if urls := list(dict.fromkeys(record.image_filename + record.image_filename_all)):
                yield record, urls
            else:
                findings.count("product records left out, as they name no image", file.name)


def _product(record: ProductRecord, taxonomy: Taxonomy | None, findings: Findings) -> Item:
    categories = shop_categories(record.taxonomy, record.name)
    if taxonomy:
        node = taxonomy.place(categories, record.name)
        if not node:
            findings.count("products that fit no leaf of the taxonomy", record.name or record.taxonomy)
        categories = node or ()
    attributes = {
        "colour": next((each for each in (record.color_name, record.color) if each and not _CSS.search(each)), ""),
        "material": record.material,
        "style": record.style,
        "fit": record.fit,
        "length": record.length,
        "care": record.care,
    }
    return Item(
        title=record.name,
        taxonomy=categories,
        attributes={key: normalise_label(value) for key, value in attributes.items() if value},
        price=f"{record.price} {record.currency}".strip() if record.price else "",
        link=record.url,
    )
