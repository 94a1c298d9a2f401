"""Writes the commented recipe that `catalog init` prints."""

import sys
from pathlib import Path

import yaml

from mmdialog import Findings, Registry
from mmdialog.data import CatalogOptions, read_catalog, tidy
from mmdialog_plugins.catalogs.init.columns import STATUS, Column
from mmdialog_plugins.catalogs.init.guessing import guess_catalog
from mmdialog_plugins.catalogs.tables import open_table

_SMALL_CATALOG, _FEW_DIALOGS, _MANY_DIALOGS = 200, 3000, 12_000
_MEANINGS = {
    "format": "Recognised from the file. `mmdialog plugins NAME` says how it is read.",
    "id": "Distinct for each product.",
    "taxonomy": "Categories, from the broadest to the narrowest.",
    "attributes": "What shoppers may ask for.",
    "photo": "File names, or URLs for `mmdialog catalog fetch`.",
    "details": "Descriptions, for keyword search.",
}


def catalog_recipe(table: Path, images: Path | None, registry: Registry) -> str:
    """A recipe for an assistant over the table. The whole table is read, so that a fault in it shows now."""
    options, findings = guess_catalog(table, images, registry), Findings()
    products = with_photo = 0
    for product in read_catalog(options, findings, registry):
        products += 1
        with_photo += bool(product.photo)
    lines = [
        _comment(f"An assistant for {options.path.name}: {products:,} products, {with_photo:,} with a photo."),
        *map(_comment, findings.lines()),
        "# Save this as shop.yaml, look it over, and then:",
        "#   mmdialog check shop.yaml",
        "#   mmdialog run shop.yaml",
        "extends: umd-plus",
        "model: {history: {keep_shown: true}}  # Shoppers can go on about products after a question.",
        "data:",
        "  type: shop  # Simulated shoppers, who ask for these products.",
        f"  dialogs: {_FEW_DIALOGS if products < _SMALL_CATALOG else _MANY_DIALOGS}  # More teach more.",
        "  catalog:",
    ]
    for key, value in options.as_data().items():
        if value and not (key == "format" and value == "table") and not (key == "id" and options.format != "table"):
            meaning = f"  # {_MEANINGS[key]}" if key in _MEANINGS else ""
            lines.append(f"    {key}: {_yaml(value)}{meaning}")
    lines += [f"    {_comment(hint)}" for hint in _hints(options)]
    return "\n".join(lines) + "\n"


def _hints(options: CatalogOptions) -> list[str]:
    hints = [] if options.images else ["images: FOLDER  # No photos were found. Name each after its product's id."]
    if options.format != "table":
        return [*hints, "shop_url: https://shop.example  # Gives each product a link."]
    if not options.taxonomy:
        hints.append("taxonomy: [COLUMN]  # No category column was found.")
    with open_table(options) as table:
        unused = [name for name in map(tidy, table.header) if name and name not in options.columns()]
    if unused:
        hints.append(f"Columns not used: {', '.join(unused)}")
    if status := next((name for name in unused if Column(name, []).mentions(STATUS)), None):
        hints.append(f"Every row is offered, whatever '{status}' says. Remove the rows that shoppers may not see.")
    return hints


def _yaml(value: str | list[str]) -> str:
    """On one line, and in ASCII, which survives any shell's redirection."""
    # As the item of a flow list, a scalar is quoted wherever YAML could misread it.
    return yaml.safe_dump([value], default_flow_style=True, width=sys.maxsize).strip()[1:-1]


def _comment(text: str) -> str:
    return "# " + "".join(each if " " <= each <= "~" else ascii(each)[1:-1] for each in text)
