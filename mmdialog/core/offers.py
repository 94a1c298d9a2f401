"""What a shop asks for a product: prices, sales and variants."""

import re
from dataclasses import dataclass, field, replace
from datetime import date
from functools import lru_cache
from typing import Self

from price_parser import Price

_COUNT_BEFORE_PRICE = re.compile(r"^\D*\d+\s+[^\W\d]+\s+(?=[^\w\s]\s?\d|\d)")  # As in "2 for $10".


@lru_cache(maxsize=2**16)
def read_price(text: str, decimal_mark: str = "") -> tuple[float | None, str]:
    """The number and the currency in a price's text. Without `decimal_mark`, "1.299" and "1,299" are both 1299."""
    price = Price.fromstring(text, decimal_separator=decimal_mark or None)
    if (count := _COUNT_BEFORE_PRICE.match(text)) and price.currency and price.currency not in count[0]:
        price = Price.fromstring(text[count.end() :], decimal_separator=decimal_mark or None)
    return (None, "") if price.amount is None else (price.amount_float, price.currency or "")


@dataclass(frozen=True, slots=True)
class Sale:
    """A reduced price, and the days on which it holds. Both ends count."""

    price: str
    regular_price: str
    starts: date | None = None
    ends: date | None = None

    def price_on(self, day: date) -> str:
        return self.price if (self.starts or day) <= day <= (self.ends or day) else self.regular_price


@dataclass(frozen=True, slots=True)
class Variant:
    """One way to buy a product, such as in red and size M."""

    id: str = ""
    options: dict[str, str] = field(default_factory=dict, hash=False)
    """One value for each key, in lower case. For a key that it lacks, it comes in all of its product's values."""
    price: str = ""
    sale: Sale | None = None
    in_stock: bool | None = None
    """None where the shop does not say."""

    def on(self, day: date) -> Self:
        return replace(self, price=self.sale.price_on(day)) if self.sale else self
