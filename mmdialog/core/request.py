"""What a parser understood of a dialog."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Self

Intent = Literal["search", "more", "product_question", "shop_question", "small_talk"]
Order = Literal["relevance", "cheapest", "dearest"]
PRICE, STOCK, SALE, CATEGORY, DETAILS = "price", "stock", "sale", "category", "details"
"""The fields of a product that are not attributes."""


@dataclass(frozen=True)
class Filters:
    """What every product shown must satisfy. Names and values are compared in lower case."""

    min_price: float | None = None
    max_price: float | None = None
    """Both ends count. A product with no price is in no range."""
    wanted: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each of these attributes, a product has at least one of the values."""
    unwanted: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """A product has none of these, as a value or in its title."""
    categories: tuple[str, ...] = ()
    """A product is in at least one of them, at any level. It is in "men > jackets" if it is in both."""
    unwanted_categories: tuple[str, ...] = ()
    unwanted_words: tuple[str, ...] = ()
    """No title, value, tag or description has one of these phrases, other than to deny it."""
    in_stock: bool = False
    on_sale: bool = False

    def fields(self) -> list[str]:
        """The fields that a product must state in order to pass."""
        asked = {
            PRICE: self.min_price is not None or self.max_price is not None,
            STOCK: self.in_stock,
            SALE: self.on_sale,
            **self.wanted,
            CATEGORY: self.categories or self.wanted.get(CATEGORY),
        }
        return [name.lower() for name, is_asked in asked.items() if is_asked]

    def without(self, fields: Collection[str]) -> Self:
        """These filters, less what they ask of those fields. What is unwanted stays so."""
        return replace(
            self,
            min_price=None if PRICE in fields else self.min_price,
            max_price=None if PRICE in fields else self.max_price,
            wanted={key: values for key, values in self.wanted.items() if key.lower() not in fields},
            categories=() if CATEGORY in fields else self.categories,
            in_stock=self.in_stock and STOCK not in fields,
            on_sale=self.on_sale and SALE not in fields,
        )


@dataclass(frozen=True)
class Request:
    """Plain data. It comes from the turns alone, so a server keeps no conversation."""

    intent: Intent = "search"
    """Only `search` and `more` get products."""
    text: str = ""
    """The words to search for. In a question, those that name no topic."""
    wording: str = ""
    """Where several messages led to the search, they themselves. A model may read more in them than `text` keeps."""
    photos: tuple[str, ...] = ()
    filters: Filters = field(default_factory=Filters)
    """In a question such as "is it wool?", the values that it asks about."""
    order: Order = "relevance"
    """Of the products that match well."""
    points_at: tuple[str, ...] = ()
    """Ids of the shown products that the user means, as by "the second one"."""
    follows: tuple[str, ...] = ()
    """Ids of the products last shown for the same search. They show what kind of thing it is about."""
    topics: tuple[str, ...] = ()
    """The fields that a question is about, a question of `assistant.faq`, or a kind of small talk."""
    only_describes: bool = False
    """The text names no kind of product, as "something waterproof" does not. So the shop cannot be said to lack it."""
    filters_suffice: bool = False
    """The filters say all that the text does, so every product that passes them is a match."""
    may_repeat: bool = False
    """Products that the dialog has shown may be shown again."""
    takes_nearest: bool = False
    """If nothing passes the filters, the user wants to see what comes nearest."""
    standing: Filters = field(default_factory=Filters, compare=False)
    """In a question or small talk, the filters of the search that it interrupts."""

    @property
    def filters_in_force(self) -> Filters:
        return self.filters if self.wants_products else self.standing

    @property
    def wants_products(self) -> bool:
        return self.intent in ("search", "more")
