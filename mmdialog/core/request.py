"""What a parser understood of a dialog."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Intent = Literal["search", "more", "product_question", "shop_question", "small_talk"]
Order = Literal["relevance", "cheapest", "dearest"]


@dataclass(frozen=True)
class Filters:
    """What every product shown must satisfy. Names and values are compared in lower case."""

    min_price: float | None = None
    max_price: float | None = None
    """Both ends count. A product with no price is in no range."""
    wanted: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each of these attributes, a product has at least one of the values."""
    unwanted: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    categories: tuple[str, ...] = ()
    """A product is in at least one of them, at any level."""
    unwanted_categories: tuple[str, ...] = ()


@dataclass(frozen=True)
class Request:
    """Plain data. It comes from the turns alone, so a server keeps no conversation."""

    intent: Intent = "search"
    """Only `search` and `more` get products."""
    text: str = ""
    """The words to search for."""
    photos: tuple[str, ...] = ()
    filters: Filters = field(default_factory=Filters)
    order: Order = "relevance"
    """Of the products that a search returns."""
    points_at: tuple[str, ...] = ()
    """Ids of the shown products that the user means, as by "the second one"."""
    topics: tuple[str, ...] = ()
    """The attributes or the `price` that a question is about; for small talk, `greeting`, `thanks` or `farewell`."""

    @property
    def wants_products(self) -> bool:
        return self.intent in ("search", "more")
