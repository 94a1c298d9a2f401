"""Builds a product's price, sale and variants from what a file says."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from mmdialog import Item, Sale, Variant
from mmdialog.data import CatalogOptions, read_price
from mmdialog_plugins.catalogs.cells import joined_attributes

HIDDEN = "products left out as unpublished, draft or hidden"


def with_currency(price: str, currency: str | None) -> str:
    """ "10" as "$10" or "10 EUR", unless it has a currency already."""
    if not currency or read_price(price)[0] is None or read_price(price)[1]:
        return price
    return f"{price} {currency}" if currency.isalpha() else currency + price


def sale_of(
    price: str, regular_price: str, starts: date | None = None, ends: date | None = None, decimal_mark: str = ""
) -> Sale | None:
    """None unless `price` is a reduction."""
    reduced, regular = read_price(price, decimal_mark)[0], read_price(regular_price, decimal_mark)[0]
    return Sale(price, regular_price, starts, ends) if reduced and regular and reduced < regular else None


def with_variants(product: Item, variants: Sequence[Variant], catalog: CatalogOptions) -> Item:
    """The product with its variants' values, lowest price and stock. A value that is sold out is not listed."""
    if not variants:
        return product
    available = [each for each in variants if each.in_stock is not False]
    offered = variants if catalog.offer_sold_out or not available else available
    chosen = [pair for each in offered for pair in each.options.items()]
    fixed = {key for key, _ in chosen if all(key in each.options for each in offered)}
    listed = [pair for pair in product.labels() if pair[0] not in fixed or pair in chosen]
    return replace(
        product,
        attributes=joined_attributes([*listed, *chosen]),
        in_stock=(any(each.in_stock for each in available) or None) if available else False,
        variants=tuple(variants),
    ).priced_as(variants)
