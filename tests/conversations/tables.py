"""The conversations' catalogs, read with the csv module alone."""

import csv
from pathlib import Path

from tests.conversations.checks import Row

HOMEWARE = Path(__file__).with_name("homeware.csv")
FAQ = {
    "How long does delivery take?": "Orders arrive within 3 working days.",
    "What is your return policy?": "You can return anything within 30 days.",
    "Which payment methods do you accept?": "We take Visa, Mastercard and PayPal.",
    "Do you offer gift wrapping?": "Yes, for $3 an item.",
}


def luma(real_data, folder):
    """417 colourways of sportswear."""
    return _table(real_data / "luma/products.csv", folder, "SKU", "Name", ["Category"], "Price")


def fashion(real_data, folder):
    """Every tenth product of the fashion table, which has no prices."""
    levels = ["masterCategory", "subCategory", "articleType"]
    return _table(real_data / "fashion/styles.csv", folder, "id", "productDisplayName", levels, None, step=10)


def homeware(real_data, folder):
    """A model-written shop for the home and garden. Some of its rows are sold out."""
    return _table(HOMEWARE, folder, "sku", "name", ["category"], "price")


def _table(source, folder, id_column, title, levels, price, step=1):
    """The rows, and a copy of them without their photos."""
    with source.open(newline="", encoding="utf-8") as file:
        records = [each for each in csv.DictReader(file) if None not in each][::step]
    with (copy := folder / source.name).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, [name for name in records[0] if name != "Image"], extrasaction="ignore")
        writer.writeheader()
        writer.writerows(records)
    return copy, [
        Row(
            each[id_column],
            each[title],
            frozenset(step for level in levels for step in each[level].lower().split(" > ")),
            float(each[price].lstrip("$")) if price else None,
            {column: frozenset(cell.lower().split(", ")) for column, cell in each.items()},
        )
        for each in records
    ]
