"""The `shop` reader: shares the products out among the splits, and sends simulated shoppers to each share."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Literal

from pydantic import Field

from mmdialog import Dialog, Findings, Item, Reader, Split, UserError
from mmdialog.data import CatalogOptions, normalise_label, read_catalog
from mmdialog_plugins.shop.garments import PARTNERS, garments
from mmdialog_plugins.shop.own_simulator import OwnSimulator
from mmdialog_plugins.shop.simulator import CANDIDATES, Simulator
from mmdialog_plugins.shop.wording import Wording

_DIALOG_SHARES = {"valid": 0.1, "test": 0.2}
_FEWEST_HELD_OUT_DIALOGS = 5
_PRODUCT_RANGES = {"train": (0, 0.65), "valid": (0.65, 0.8), "test": (0.8, 1)}
_FEWEST_PRODUCTS_TO_SHARE_OUT = 200
_NEEDS = {
    "photo": f"{CANDIDATES} pairs of photographed products, each pair alike in kind, colour and pattern",
    "position": f"a kind with {CANDIDATES} values of one attribute, and other products that have those values",
    "question": "a kind with three values of one attribute",
    "request": f"{CANDIDATES} products that differ a little in kind or attributes",
    "named": "titles or tags that tell products apart",
    "change": f"{CANDIDATES} near-alike products, and a kind with two values of one attribute",
    "more": f"{CANDIDATES} near-alike products, one of which has a twin",
    "alike": f"{CANDIDATES} near-alike products that each have a twin",
}


class ShopReader(Reader):
    """Generated dialogs of simulated shoppers, over a built-in drawn catalog or over your own."""

    class Options(Reader.Options):
        type: Literal["shop"] = "shop"
        dialogs: int = Field(3000, ge=1)
        """How many training dialogs. Validation gets a tenth as many, and test a fifth."""
        catalog: CatalogOptions | None = None
        """Your own products, in place of the built-in ones."""
        products: int = Field(1500, ge=20)
        """The size of the built-in catalog."""
        seed: int = 0
        """Decides the built-in catalog, each split's products and the dialogs."""

    def __init__(self, options: Options, findings: Findings) -> None:
        super().__init__(options, findings)
        self.options = options

    def files(self) -> Iterable[Path]:
        return self.options.catalog.files() if self.options.catalog else ()

    def read(self, split: Split) -> Iterator[Dialog]:
        what = "The dialogs are" if self.options.catalog else "The products and dialogs are"
        self.findings.note(
            f"{what} generated, so the scores say little about real shoppers. To use real data, set "
            "data.type=jsonl data.train=FILE and data.catalog; see docs/data.md."
        )
        simulator, count = self._simulator(split), self.options.dialogs
        if split != "train":
            count = max(_FEWEST_HELD_OUT_DIALOGS, round(count * _DIALOG_SHARES[split]))
        for number in range(1, count + 1):
            yield Dialog(id=f"{split}-{number}", turns=simulator.dialog())

    def products(self) -> list[Item]:
        return self._products

    @cached_property
    def _products(self) -> list[Item]:
        options = self.options
        return (
            list(read_catalog(options.catalog, self.findings, self.registry))
            if options.catalog
            else garments(options.products, options.seed)
        )

    def _simulator(self, split: Split) -> Simulator:
        products, catalog = self._share(split), self.options.catalog
        # An export's attributes are in no column, and a column's own spelling shows where its words part.
        key_names = {key: _spoken(key) for product in products for key in product.attributes}
        key_names |= {normalise_label(column): _spoken(column) for column in (catalog.attributes if catalog else ())}
        rng = Random(f"{self.options.seed} {split}")
        if catalog:
            simulator: Simulator = OwnSimulator(products, key_names, rng)
        else:
            simulator = Simulator(products, Wording(key_names, rng), PARTNERS, rng)
        if not simulator.scenes.keys() & {"request", "named"}:
            raise UserError(
                f"{catalog.path if catalog else 'data.products'}: shoppers choose among products that differ in title, "
                f"category or attributes, and the {len(products):,} products of the {split} split do not. Add "
                "products, or name more columns in data.catalog.taxonomy and data.catalog.attributes."
            )
        for tag, need in _NEEDS.items():
            if tag not in simulator.scenes and tag in {*simulator.possible_scenes(), "position", "question"}:
                self.findings.count(f"splits with no '{tag}' turns, which need {need}", split)
        return simulator

    def _share(self, split: Split) -> list[Item]:
        count = len(self._products)
        if count < _FEWEST_PRODUCTS_TO_SHARE_OUT:
            self.findings.note(
                f"With fewer than {_FEWEST_PRODUCTS_TO_SHARE_OUT} products, every split uses all {count}, "
                "so the scores do not show how the model does on new products."
            )
            return self._products
        start, end = (round(count * share) for share in _PRODUCT_RANGES[split])
        return Random(f"{self.options.seed} shares").sample(self._products, count)[start:end]


def _spoken(column: str) -> str:
    """A column's name as words: "baseColour" and "base_colour" are "base colour"."""
    return normalise_label(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", column))
