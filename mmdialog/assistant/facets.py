"""A catalog's prices, stock, values and categories, and a request's filters as a mask over them.

Filters are applied to offers: each variant, or a product that has none. So "red, in M, under $40" holds of one
thing that can be bought, and not of three different variants.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from mmdialog.assistant.catalog_words import CatalogWords
from mmdialog.assistant.lookup import Arrays, Lookup, as_array, from_array
from mmdialog.core.dialog import Item
from mmdialog.core.offers import Variant, read_price
from mmdialog.core.request import CATEGORY, PRICE, SALE, STOCK, Filters
from mmdialog.data.text import normalise_label
from mmdialog.data.words import word_keys

Mask = NDArray[np.bool_]
_STEP, _TAG = "", " "  # As keys, which no attribute can have.
_UNKNOWN, _SOLD_OUT, _WITHDRAWN, _IN_STOCK = range(4)


class Facets(Lookup):
    def __init__(self, words: CatalogWords) -> None:
        super().__init__(words.catalog)
        self._words = words

    def build(self) -> Arrays:
        holders: defaultdict[tuple[str, str], array[int]] = defaultdict(lambda: array("i"))
        rows, amounts, stock, sales, paths, currency = array("i"), array("d"), array("b"), [], set(), ""
        has_photos = False
        for row, product in enumerate(self.catalog.products()):
            has_photos |= bool(product.photo)
            paths.add(product.taxonomy)
            currency = currency or product.currency
            shared = [*product.labels(), *((_STEP, each) for each in product.taxonomy)]
            shared += [(_TAG, each) for each in product.tags]
            for offer in product.variants or [product]:
                options = offer.options if isinstance(offer, Variant) else {}
                for label in [*(each for each in shared if each[0] not in options), *options.items()]:
                    holders[label].append(len(rows))
                priced = offer if offer.price else product
                if sale := priced.sale:
                    days = (sale.starts or date.min).toordinal(), (sale.ends or date.max).toordinal()
                    sales.append((len(rows), _amount(sale.price, product), *days))
                amounts.append(_amount(sale.regular_price if sale else priced.price, product))
                stock.append(_stock(offer, product))
                rows.append(row)
        # A product's further categories are among its tags.
        for key, value in [label for label in holders if label[0] == _TAG]:
            tagged = holders.pop((key, value))
            if (_STEP, value) in holders:
                holders[_STEP, value].extend(tagged)
        return {
            "names": as_array({"labels": list(holders), "paths": sorted(paths - {()}), "currency": currency}),
            "has_photos": np.array([has_photos]),
            "starts": np.array([0, *accumulate(map(len, holders.values()))]),
            "holders": np.concatenate([np.zeros(0, np.int32), *holders.values()]),
            "rows": np.asarray(rows),
            "amounts": np.asarray(amounts),
            "stock": np.asarray(stock),
            "sales": np.array(sales, dtype=np.float64).reshape(-1, 4),
        }

    @cached_property
    def values(self) -> dict[str, list[str]]:
        """Each attribute's values."""
        return {key: list(spans) for key, spans in self._spans.items() if key != _STEP}

    @cached_property
    def paths(self) -> list[tuple[str, ...]]:
        """Each distinct taxonomy."""
        return [tuple(each) for each in from_array(self.arrays["names"])["paths"]]

    @cached_property
    def currency(self) -> str:
        return str(from_array(self.arrays["names"])["currency"])

    @property
    def has_photos(self) -> bool:
        return bool(self.arrays["has_photos"][0])

    @cached_property
    def fields(self) -> frozenset[str]:
        """What at least one product states, by the names of `Filters.fields`."""
        stated = {
            PRICE: not np.isnan(self.arrays["amounts"]).all(),
            STOCK: self.arrays["stock"].any(),
            SALE: len(self.arrays["sales"]),
            CATEGORY: self.paths,
        }
        return frozenset([*self.values, *filter(stated.get, stated)])

    def allowed(self, filters: Filters, by_title: bool = True) -> Mask:
        """(products,): True for those with an offer that passes every filter.

        `by_title`, a product that lacks an attribute has a wanted value if its title says so. `unwanted_words`
        are not applied, since they need each product's whole text.
        """
        mask = self._of_products(self._passing(filters, by_title))
        for key, values in filters.unwanted.items():
            mask &= ~(self._of_products(self._having(key, values)) | self._titled(values))
        return mask

    def lowest_amounts(self, filters: Filters) -> NDArray[np.float64]:
        """(products,): today's lowest price among the offers that pass, or NaN."""
        amounts = np.where(self._passing(filters), self._today()[0], np.nan)
        return np.fmin.reduceat(amounts, self._first_offers[:-1]) if len(amounts) > len(self.catalog) else amounts

    def as_offered(self, rows: Iterable[int], filters: Filters) -> list[Item]:
        """The products, each at the price of its cheapest variant that passes."""
        products = {row: self.catalog.at(row) for row in rows}
        if filters != Filters() and any(each.variants for each in products.values()):
            passing = self._passing(filters)
            for row, product in products.items():
                own = zip(product.variants, passing[self._first_offers[row] :], strict=False)
                products[row] = product.priced_as(variant for variant, passes in own if passes)
        return list(products.values())

    def _passing(self, filters: Filters, by_title: bool = True) -> Mask:
        stock = self.arrays["stock"]
        mask: Mask = (stock != _WITHDRAWN) & ((stock != _SOLD_OUT) | (not filters.in_stock))
        for key, values in filters.wanted.items():
            if values:
                mask &= self._having(key, values) | (by_title and self._only_titled(key, values))
        if filters.categories:
            mask &= self._within(filters.categories)
        if filters.unwanted_categories:
            mask &= ~self._within(filters.unwanted_categories)
        if {PRICE, SALE} & set(filters.fields()):
            amounts, reduced = self._today()
            mask &= reduced if filters.on_sale else True
            mask &= True if filters.min_price is None else amounts >= filters.min_price
            mask &= True if filters.max_price is None else amounts <= filters.max_price
        return mask

    def _having(self, key: str, values: Iterable[str]) -> Mask:
        mask, spans = np.zeros(len(self.arrays["rows"]), dtype=bool), self._spans.get(normalise_label(key), {})
        for value in [values] if isinstance(values, str) else values:
            for span in spans.get(normalise_label(value), ()):
                mask[self.arrays["holders"][span]] = True
        return mask

    def _titled(self, values: Iterable[str]) -> Mask:
        titled = np.zeros(len(self.catalog), dtype=bool)
        for value in [values] if isinstance(values, str) else values:
            if len(value) > 2 and not value[0].isdigit():  # A title's "M" or "10" need not be a size.
                titled[self._words.titled(word_keys(value))] = True
        return titled

    def _only_titled(self, key: str, values: Iterable[str]) -> Mask:
        if (key := normalise_label(key)) not in self._lacking:
            self._lacking[key] = ~self._having(key, self._spans.get(key, ()))
        return self._titled(values)[self.arrays["rows"]] & self._lacking[key]

    def _within(self, categories: Iterable[str]) -> Mask:
        paths = ([self._having(_STEP, step) for step in each.split(" > ")] for each in categories)
        mask: Mask = np.any([np.all(steps, axis=0) for steps in paths], axis=0)
        return mask

    def _of_products(self, offers: Mask) -> Mask:
        if len(offers) == len(self.catalog):
            return offers
        return np.logical_or.reduceat(offers, self._first_offers[:-1])

    def _today(self) -> tuple[NDArray[np.float64], Mask]:
        """Each offer's price, and whether it is reduced."""
        sales, day = self.arrays["sales"], date.today().toordinal()
        current = sales[(sales[:, 2] <= day) & (day <= sales[:, 3])]
        amounts, offers = self.arrays["amounts"].copy(), current[:, 0].astype(np.intp)
        reduced = np.zeros(len(amounts), dtype=bool)
        amounts[offers], reduced[offers] = current[:, 1], True
        return amounts, reduced

    @cached_property
    def _lacking(self) -> dict[str, Mask]:
        return {}

    @cached_property
    def _first_offers(self) -> NDArray[np.intp]:
        return self.arrays["rows"].searchsorted(np.arange(len(self.catalog) + 1))

    @cached_property
    def _spans(self) -> dict[str, dict[str, list[slice]]]:
        """Where the offers with each key and value lie in `holders`. A reader may spell a value in two cases."""
        spans: dict[str, dict[str, list[slice]]] = {}
        labels, starts = from_array(self.arrays["names"])["labels"], self.arrays["starts"].tolist()
        for (key, value), span in zip(labels, pairwise(starts), strict=True):
            spans.setdefault(key.lower(), {}).setdefault(value.lower(), []).append(slice(*span))
        return spans


def _amount(price: str, product: Item) -> float:
    amount = read_price(price, product.decimal_mark)[0] if price else None
    return np.nan if amount is None else amount


def _stock(offer: Item | Variant, product: Item) -> int:
    if product.in_stock is False:  # It is in the catalog, so the shop offers what is sold out.
        return _SOLD_OUT
    return {None: _UNKNOWN, True: _IN_STOCK, False: _WITHDRAWN}[offer.in_stock]
