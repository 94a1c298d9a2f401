"""Reads Magento's product export, in which a variant is a product of its own that its parent lists."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal
from urllib.parse import quote

from mmdialog import Item, Variant
from mmdialog_plugins.catalogs.cells import distinct_labels, plain_text
from mmdialog_plugins.catalogs.exports import Export
from mmdialog_plugins.catalogs.exports.header import Header
from mmdialog_plugins.catalogs.exports.labels import attributes_of, main_path, options_of
from mmdialog_plugins.catalogs.exports.rows import YES_NO, Row, Rows
from mmdialog_plugins.catalogs.magento import offers
from mmdialog_plugins.catalogs.magento.entries import ATTRIBUTE, Entry, entries
from mmdialog_plugins.catalogs.magento.photos import Photos
from mmdialog_plugins.catalogs.tables import Table

_ENABLED = YES_NO | {"2": False, "enabled": True, "disabled": False}
_VISIBLE = {"catalog, search": True, "not visible individually": False, "catalog": True, "search": True}
_VISIBLE |= {"catalog,search": True, "1": False, "2": True, "3": True, "4": True}


class MagentoExport(Export):
    """The product export of Magento 2 or Adobe Commerce, or of Magento 1."""

    class Options(Export.Options):
        type: Literal["magento"] = "magento"

    signatures = [
        *({"sku", column} for column in ("attribute_set_code", "product_online", "configurable_variations")),
        *({"sku", column} for column in ("store_view_code", "_attribute_set")),
        {"sku", "attribute_set", "visibility"},
    ]
    required = ("sku", "name")
    uses_shop_url = True
    columns = (
        *("sku", "store_view_code", "product_type", "categories", "product_websites", "name", "description"),
        *("short_description", "product_online", "visibility", "url_key", "base_image", "small_image", "price"),
        *("special_price", "special_price_from_date", "special_price_to_date", "created_at", "updated_at"),
        *("qty", "is_in_stock", "manage_stock", "use_config_manage_stock", "additional_attributes"),
        *("configurable_variations", "associated_skus", "bundle_values", "bundle_price_type", "_category"),
        *("_super_products_sku", "_super_attribute_code", "_super_attribute_option", "_super_attribute_price_corr"),
    )

    def complete(self, header: Header, table: Table) -> None:
        """An attribute may also have a column of its own."""
        for position, label in enumerate(header.labels):
            if not header.names[position] and header.meaning(label) in (ATTRIBUTE, "brand"):
                header.names[position] = f"{ATTRIBUTE} {label}"

    def read(self, rows: Rows) -> Iterator[Item]:
        shop = _Shop(rows)
        for sku, entry in shop.entries.items():
            if shop.is_offered(entry):
                yield shop.product(entry)
            elif sku not in shop.variant_skus:
                rows.count_hidden(sku)


class _Shop:
    def __init__(self, rows: Rows) -> None:
        self.rows, self.entries, self.photos = rows, entries(rows), Photos(rows.catalog, rows.findings)
        self.variant_skus = {sku for entry in self.entries.values() for sku in entry.variations}
        self.has_websites = any(row["product_websites"] for row in rows)
        if self.entries and "visibility" in rows.header.names and not any(row["visibility"] for row in rows):
            problem = "the 'visibility' column is empty, so hidden products cannot be told. Export again in English."
            raise rows.table.error(rows.table.header_number, problem)

    def is_offered(self, entry: Entry) -> bool:
        visible = self.rows.says(entry.row, "visibility", _VISIBLE)
        in_a_shop = bool(entry.row["product_websites"]) or not self.has_websites
        listed = entry.row["sku"] not in self.variant_skus if visible is None else visible
        return self._is_enabled(entry.row) and in_a_shop and listed and bool(entry.row["name"])

    def product(self, entry: Entry) -> Item:
        row, shop_url = entry.row, self.rows.catalog.shop_url
        taxonomy, other_categories = main_path(entry.paths)
        page = f"{quote(row['url_key'])}.html" if row["url_key"] else f"catalogsearch/result/?q={quote(row['sku'])}"
        item = Item(
            id=row["sku"],
            title=plain_text(row["name"].replace("<", "&lt;")),
            taxonomy=taxonomy,
            attributes=attributes_of(entry.attributes),
            photo=self.photos.of([row, *(self.entries[sku].row for sku in entry.variations if sku in self.entries)]),
            link=f"{shop_url}/{page}" if shop_url else "",
            tags=distinct_labels(other_categories),
            details=plain_text(" ".join(dict.fromkeys([row["short_description"], row["description"]]))),
        )
        own = offers.of_bundle(self.rows, row, self._enabled_row) if row["bundle_values"] else offers.of(self.rows, row)
        variants = [each for sku in entry.variations if (each := self._variant(entry, sku))]
        variants += [offers.of(self.rows, each) for each in map(self._enabled_row, entry.members) if each]
        if own.in_stock is False:
            variants = [replace(each, in_stock=False) for each in variants]
        elif not variants and self.entries.keys() & {*entry.variations, *entry.members}:
            own = replace(own, in_stock=False)
        return self.rows.product(item, own, variants)

    def _is_enabled(self, row: Row) -> bool:
        return self.rows.says(row, "product_online", _ENABLED) is not False

    def _enabled_row(self, sku: str) -> Row | None:
        return entry.row if (entry := self.entries.get(sku)) and self._is_enabled(entry.row) else None

    def _variant(self, parent: Entry, sku: str) -> Variant | None:
        options = options_of(parent.variations[sku])
        if sku not in self.entries:
            return Variant(sku, options)
        if not (row := self._enabled_row(sku)):
            return None
        if sku in parent.surcharges:
            offer = offers.with_surcharges(self.rows, parent.row, parent.surcharges[sku])
            return replace(offer, id=sku, options=options, in_stock=offers.in_stock(self.rows, row))
        return replace(offers.of(self.rows, row), options=options)
