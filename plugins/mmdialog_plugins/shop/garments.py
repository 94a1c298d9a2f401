"""The built-in catalog: generated garments with drawn photos."""

import hashlib
import inspect
from dataclasses import replace
from pathlib import Path
from random import Random

import PIL

from mmdialog import Item
from mmdialog.data import generated_folder, progress
from mmdialog_plugins.shop import drawing

_GROUPS = {
    "t-shirt": "tops",
    "sweater": "tops",
    "dress": "dresses",
    "skirt": "bottoms",
    "trousers": "bottoms",
    "shorts": "bottoms",
    "sneaker": "shoes",
    "boot": "shoes",
    "handbag": "accessories",
    "cap": "accessories",
}
_OUTFITS = {"t-shirt": "shorts", "sweater": "trousers", "dress": "handbag", "skirt": "boot", "sneaker": "cap"}
PARTNERS = _OUTFITS | {partner: kind for kind, partner in _OUTFITS.items()}
"""The kind that goes with each kind."""

_MATERIALS = ("cotton", "linen", "wool", "denim", "polyester")
_BRANDS = ("Alder", "Brook & Co", "Fenwick Lane", "Juniper", "Marlow", "Northfield", "Oriel", "Tamsin")
_STYLES = ("Classic", "Everyday", "Weekend", "Essential", "Studio", "Heritage")
_TITLES = (
    "{brand} {colour} {kind}",
    "{brand} {colour} {pattern} {kind}",
    "{brand} {style} {kind}",
    "{style} {material} {kind} in {colour}",
    "{brand} {pattern} {material} {kind}",
    "{style} {kind} by {brand}",
)


def garments(count: int, seed: int) -> list[Item]:
    """`count` products. Their photos are drawn once, into the cache."""
    rng = Random(f"{seed} garments")
    products = [_garment(f"g{number:05}", rng) for number in range(1, count + 1)]
    pictures = {
        f"{each.id}.png": (
            each.taxonomy[-1],
            each.attributes["colour"],
            each.attributes["pattern"],
            rng.getrandbits(32),
        )
        for each in products
    }

    def draw(folder: Path) -> None:
        with progress("Drawing the catalog", count) as advance:
            for name, arguments in pictures.items():
                drawing.draw_garment(*arguments).save(folder / name, compress_level=1)
                advance(1)

    code = hashlib.sha256(inspect.getsource(drawing).encode()).hexdigest()
    folder = generated_folder("shop", [pictures, code, PIL.__version__], draw)
    return [replace(product, photo=str(folder / name)) for product, name in zip(products, pictures, strict=True)]


def _garment(product_id: str, rng: Random) -> Item:
    kind = rng.choice(list(_GROUPS))
    attributes = {
        "colour": rng.choice(list(drawing.COLOURS)),
        "pattern": rng.choice(drawing.PATTERNS),
        "material": rng.choice(_MATERIALS),
    }
    words = {key: word.capitalize() for key, word in {**attributes, "kind": kind}.items()}
    title = rng.choice(_TITLES).format(brand=rng.choice(_BRANDS), style=rng.choice(_STYLES), **words)
    return Item(product_id, title, (_GROUPS[kind], kind), attributes, price=f"${rng.randint(12, 119)}.99")
