"""Makes one product of the rows that share an id."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from mmdialog import Item, Variant
from mmdialog.data import CatalogOptions
from mmdialog_plugins.catalogs.cells import distinct_labels, joined_attributes
from mmdialog_plugins.catalogs.offers import with_variants
from mmdialog_plugins.catalogs.plain_table.meanings import Meanings


def merged(rows: Sequence[Item], catalog: CatalogOptions, meanings: Meanings) -> Item:
    """Further categories become tags. Rows that differ in a value, the price or the stock are variants."""
    first = rows[0]
    taxonomy = next((row.taxonomy for row in rows if row.taxonomy), ())
    other_categories = [step for row in rows for step in row.taxonomy if step not in taxonomy]
    values = {
        key: [row.attributes[key] for row in rows if key in row.attributes] for row in rows for key in row.attributes
    }
    # A rating differs between two visits of a scraper, and is nothing to choose.
    values |= {key: each[:1] for key, each in values.items() if meanings.of(key) == "rating"}
    choices = [key for key, each in values.items() if len(set(each)) > 1]
    product = replace(
        first,
        taxonomy=taxonomy,
        attributes=joined_attributes(
            (key, part) for key, each in values.items() for one in each for part in one.split(", ")
        ),
        tags=distinct_labels([*(tag for row in rows for tag in row.tags), *other_categories]),
        photo=_first(row.photo for row in rows),
        link=_first(row.link for row in rows),
        details=_first(row.details for row in rows),
        decimal_mark=_first(row.decimal_mark for row in rows),
    )
    variants: list[Variant] = []
    for row in rows:
        options: list[dict[str, str]] = [{}]
        for key in choices:
            options = [each | {key: value} for each in options for value in row.values_of(key)] or options
        variants += [Variant("", each, row.price, row.sale, row.in_stock) for each in options]
    variants = [variant for at, variant in enumerate(variants) if variant not in variants[:at]]
    return with_variants(replace(product, sale=None), variants, catalog) if len(variants) > 1 else product


def _first(values: Iterable[str]) -> str:
    return next(filter(None, values), "")
