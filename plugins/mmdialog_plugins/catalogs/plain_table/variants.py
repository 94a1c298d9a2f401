"""Reads the variants that a product lists in one cell, as the JSON of most shops does."""

from collections.abc import Iterator
from dataclasses import replace

from mmdialog import Item, Variant
from mmdialog.data import CatalogOptions, read_price, tidy
from mmdialog_plugins.catalogs.cells import as_text, structure_in
from mmdialog_plugins.catalogs.exports.labels import options_of
from mmdialog_plugins.catalogs.offers import sale_of, with_currency, with_variants
from mmdialog_plugins.catalogs.plain_table.availability import Availability
from mmdialog_plugins.catalogs.plain_table.columns import Columns
from mmdialog_plugins.catalogs.plain_table.fields import text_in
from mmdialog_plugins.catalogs.plain_table.meanings import ATTRIBUTES, Meanings
from mmdialog_plugins.catalogs.plain_table.prices import price_in
from mmdialog_plugins.catalogs.tables import Table

VARIANT_HEADERS = ("variants", "variations", "varianten", "variantes", "varianti")
_PRICES = ("sale price", "selling price", "price", "retail price", "list price")
_UNNAMED = "default title"  # Shopify's name for the one variant of a product without options.


def variants_column(table: Table) -> str | None:
    single = (label for label in VARIANT_HEADERS if table.labels.count(label) == 1)
    return next((label for label in single if table.position(label) not in table.hidden_columns), None)


def records_in(cell: str) -> list[dict[str, str]]:
    entries = listed if isinstance(listed := structure_in(cell), list) else []
    return [
        {str(key): tidy(as_text(value)) for key, value in each.items()} for each in entries if isinstance(each, dict)
    ]


class ListedVariants:
    def __init__(
        self, name: str, columns: Columns, availability: Availability, catalog: CatalogOptions, meanings: Meanings
    ) -> None:
        self.name, self.columns, self.availability = name, columns, availability
        self.catalog, self.meanings = catalog, meanings

    def added_to(self, product: Item, row: int) -> Item:
        if not (records := records_in(self.columns[self.name][row])):
            return product
        variants = list(self._offered(records, product, row))
        if not variants:
            return replace(product, in_stock=False)
        # Prices that do not include the product's own are something else, such as cents or surcharges.
        amounts = {read_price(each.price, product.decimal_mark)[0] for each in variants}
        if product.price and product.amount not in amounts:
            variants = [replace(each, price="", sale=None) for each in variants]
        variants = [
            replace(each, price=product.price, sale=product.sale or each.sale)
            if read_price(each.price, product.decimal_mark)[0] == product.amount or not each.price
            else each
            for each in variants
        ]
        if not (only := variants[0]).options and all(each == only for each in variants):
            return replace(product, price=only.price, sale=only.sale, in_stock=only.in_stock)
        return with_variants(replace(product, sale=None), variants, self.catalog)

    def _offered(self, records: list[dict[str, str]], product: Item, row: int) -> Iterator[Variant]:
        for record in records:
            is_offered, in_stock = self.availability.of_variant(record, self.columns, row)
            if is_offered:
                in_stock = product.in_stock if in_stock is None or product.in_stock is False else in_stock
                yield replace(self._priced(record, product), options=self._options(record, product), in_stock=in_stock)

    def _priced(self, record: dict[str, str], product: Item) -> Variant:
        stated = {self.meanings.of(key): cell for key, cell in reversed(record.items())}
        if stated.get("price") and stated.get("retail price"):
            return Variant()  # Either may be what a shopper pays, and "price" may be the supplier's.
        texts = filter(None, (price_in(stated.get(meaning, "")) for meaning in _PRICES))
        prices = [with_currency(each, product.currency or self.catalog.currency) for each in texts] or [""]
        return Variant(price=prices[0], sale=sale_of(prices[0], prices[-1], decimal_mark=product.decimal_mark))

    def _options(self, record: dict[str, str], product: Item) -> dict[str, str]:
        """Its colour and size and those of the product's attributes, or else its name."""
        meanings = {key: self.meanings.of(key) for key in record}
        own_keys = {self.meanings.of(key): key for key in product.attributes}
        pairs = [
            (key if meaning == "attribute" else own_keys.get(meaning, key), text_in(record[key]))
            for key, meaning in meanings.items()
            if meaning in ("colour", "size") or (meaning in ATTRIBUTES and key.lower() in product.attributes)
        ]
        name = next((text_in(record[key]).lower() for key in record if meanings[key] == "title"), "")
        if options := options_of(pairs):
            return options
        if name in ("", _UNNAMED):
            return {}
        return options_of([(next((key for key, value in product.labels() if value == name), "variant"), name)])
