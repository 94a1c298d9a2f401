"""Writes the commented recipe that `catalog init` prints."""

import sys
from collections.abc import Iterator, Mapping
from typing import Any

import yaml

from mmdialog import Findings, Registry
from mmdialog.data import CatalogOptions, is_url, read_catalog
from mmdialog_plugins.catalogs.init.columns import Column
from mmdialog_plugins.catalogs.init.guessing import Guess, guess
from mmdialog_plugins.catalogs.init.prices import might_be_price
from mmdialog_plugins.catalogs.plain_table.fields import address_in, has_photo_suffix

_MEANINGS = {
    "format": "Recognised from the file. `mmdialog plugins NAME` says how it is read.",
    "id": "With null, ids are made from the products' cells.",
    "taxonomy": "Categories, from the broadest to the narrowest.",
    "photo": "File names, or URLs for `mmdialog catalog fetch`.",
    "sale_price": "Where it is filled, shoppers pay this.",
    "details": "Descriptions, for search.",
}


def catalog_recipe(keys: Mapping[str, Any], registry: Registry) -> str:
    """A recipe that completes these keys of a `catalog` block. The whole file is read, so that a fault shows now."""
    guessed, findings = guess(keys, registry), Findings()
    products = with_photo = 0
    for product in read_catalog(guessed.catalog, findings, registry):
        products += 1
        with_photo += bool(product.photo)
    lines = [
        _comment(f"An assistant for {guessed.catalog.path.name}: {products:,} products, {with_photo:,} with a photo."),
        *map(_comment, findings.lines()),
        "# Save this as shop.yaml, look it over, and then:",
        "#   mmdialog check shop.yaml",
        "#   mmdialog run shop.yaml",
        "extends: assistant",
        "data:",
        "  catalog:",
        *(f"    {line}" for line in [*_keys(guessed.catalog), *_columns(guessed), *_hints(guessed)]),
    ]
    return "\n".join(lines) + "\n"


def _keys(catalog: CatalogOptions) -> Iterator[str]:
    defaults = CatalogOptions(path=catalog.path).as_data()
    for key, value in catalog.as_data().items():
        is_wanted = key == "path" or (key == "id" and catalog.format == "table")
        if (value != defaults[key] or is_wanted) and key != "attributes":
            yield f"{key}: {_yaml(value)}" + (f"  # {_MEANINGS[key]}" if key in _MEANINGS else "")


def _columns(guessed: Guess) -> Iterator[str]:
    """The attributes, and each unused column as a line that works once its # is removed."""
    catalog, others = guessed.catalog, []
    proposed: dict[str, Column] = {}
    for column in guessed.unused:
        key = _likely_key(column)
        if not key or getattr(catalog, key) or proposed.setdefault(key, column) is not column:
            others.append(column)
    if catalog.attributes or others:
        yield "attributes: [  # What shoppers see and may ask for."
        yield from (f"  {_yaml(name)}," for name in catalog.attributes)
        if others:
            yield "  ## Not known to be public. Remove the # before a column to show it."
        yield from (f"  # {_yaml(column.name)}," for column in others)
        yield "  ]"
    for key, column in proposed.items():
        yield f"# {key}: {_yaml([column.name] if key == 'taxonomy' else column.name)}  # Remove the # to show it."


def _likely_key(column: Column) -> str:
    if "private" in (*column.mentions, column.meaning):
        return ""
    if might_be_price(column):
        return "price"
    if column.share(lambda cell: has_photo_suffix(address_in(cell))) > 0.5:
        return "photo"
    if column.share(is_url) > 0.5:
        return "link"
    if column.is_numeric or "id" in column.mentions:
        return ""
    if "category" in column.mentions:
        return "taxonomy"
    return "details" if column.length > 100 else "title" if column.variety > 0.5 else ""


def _hints(guessed: Guess) -> Iterator[str]:
    catalog = guessed.catalog
    if guessed.status and catalog.status is None:
        yield _comment(f"status: []  # Offers drafts and the like too, whatever {' or '.join(guessed.status)} says.")
    if (guessed.stock or catalog.format != "table") and not catalog.offer_sold_out:
        yield "# offer_sold_out: true"
    if not catalog.images:
        yield "## No photos were found. Name each after its product's id, and give their folder as `images`."
    if guessed.uses_shop_url and not catalog.shop_url:
        yield "# shop_url: https://shop.example  # Gives each product a link."


def _yaml(value: object) -> str:
    """On one line, and in ASCII, which survives any shell's redirection."""
    # As the item of a flow list, a scalar is quoted wherever YAML could misread it.
    return yaml.safe_dump([value], default_flow_style=True, width=sys.maxsize).strip()[1:-1]


def _comment(text: str) -> str:
    return "# " + "".join(each if " " <= each <= "~" else ascii(each)[1:-1] for each in text)
