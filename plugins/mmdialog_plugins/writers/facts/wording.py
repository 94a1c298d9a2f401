"""Products and conditions as parts of an English sentence."""

from mmdialog import CATEGORY, PRICE, SALE, STOCK, Filters, Item
from mmdialog.data import broadest, field_name, listed, price_range, shown_value

_MOST_VALUES_NAMED = 4
_INTRODUCTIONS = {"colour": "in", "color": "in", "material": "in", "size": "in size", "gender": "for", "brand": "by"}


def name_of(product: Item) -> str:
    return product.title.rstrip(".") or f"product {product.id}"


def with_price(product: Item) -> str:
    sold_out = " (sold out)" if product.in_stock is False else ""
    return (f"{name_of(product)}, at {product.price}" if product.price else name_of(product)) + sold_out


def condition(filters: Filters, field: str, currency: str) -> str:
    """What the filters ask of one field: "under $40", "in size M"."""
    if field == PRICE:
        return price_range(filters, currency)
    if field in (STOCK, SALE):
        return "in stock" if field == STOCK else "on sale"
    if field == CATEGORY and filters.categories:
        return f"in {min(filters.categories, key=len)}"
    values = next(own for key, own in filters.wanted.items() if key.lower() == field)
    if len(broadest(values)) > _MOST_VALUES_NAMED:
        return f"with the {field_name(field)} that you asked for"
    named = listed((shown_value(field, each) for each in broadest(values)), "or")
    return f"{_INTRODUCTIONS.get(kind := field_name(field), f'with {kind}')} {named}"
