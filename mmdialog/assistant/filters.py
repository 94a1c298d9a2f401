"""A request's filters as a mask over the catalog."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mmdialog.core.request import Filters
from mmdialog.data.catalog import Catalog
from mmdialog.data.text import normalise_label

_CATEGORY = ""


class FilterMasks:
    """Reads the catalog when a filter first needs it."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def allowed(self, filters: Filters) -> NDArray[np.bool_]:
        """(products,): True for those that pass every filter."""
        mask = np.ones(len(self._catalog), dtype=bool)
        for key, values in [*filters.wanted.items(), (_CATEGORY, filters.categories)]:
            mask &= self._having(key, values) if values else True
        for key, values in [*filters.unwanted.items(), (_CATEGORY, filters.unwanted_categories)]:
            mask &= ~self._having(key, values)
        if filters.min_price is not None:
            mask &= self._amounts >= filters.min_price
        if filters.max_price is not None:
            mask &= self._amounts <= filters.max_price
        return mask

    def _having(self, key: str, values: Iterable[str]) -> NDArray[np.bool_]:
        mask = np.zeros(len(self._catalog), dtype=bool)
        for value in [values] if isinstance(values, str) else values:
            mask[self._rows.get((normalise_label(key), normalise_label(value)), [])] = True
        return mask

    @cached_property
    def _rows(self) -> dict[tuple[str, str], list[int]]:
        rows = defaultdict(list)
        for row, product in enumerate(self._catalog.products()):
            for key, value in [*product.labels(), *((_CATEGORY, each) for each in product.taxonomy)]:
                rows[key.lower(), value.lower()].append(row)
        return rows

    @cached_property
    def _amounts(self) -> NDArray[np.float64]:
        """NaN where there is no price."""
        return np.array([product.amount for product in self._catalog.products()], dtype=np.float64)
