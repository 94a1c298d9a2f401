"""What a header means, by the words in headers/table.yaml and in the user's own file."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from mmdialog import UserError, did_you_mean
from mmdialog.data import CatalogOptions, normalise_label
from mmdialog_plugins.catalogs.headers import own_headers, shipped_names

ATTRIBUTES = frozenset({"colour", "size", "rating", "attribute"})
PRICES = ("sale price", "selling price", "price", "retail price", "price before tax", "unit price", "list price")
"""From the one that a shopper most surely pays."""
NAMED_VALUES = ("named values", "specifications")
DISCOUNTS = ("discount amount", "discount percent", "discount")

_FLAGS = ("withdrawn", "sold out", "in stock", "stock", "published", "perhaps status")
"""Of two in one header, as in "Hidden online", the first counts."""
_IGNORED = frozenset({"filler", "product", "currency code"})
_COMBINED = {
    frozenset({"id"}): "id",
    frozenset({"category"}): "category",
    frozenset({"photo"}): "photo",
    frozenset({"photo", "link"}): "photo",
    frozenset({"photo", "title"}): "photo",
    frozenset({"category", "title"}): "category",
    frozenset({"tags", "title"}): "tags",
    frozenset({"category", "part"}): "attribute",
    frozenset({"price", "reduced"}): "sale price",
    frozenset({"price", "regular"}): "list price",
}
_LEGEND = re.compile(r"\(\d ?=[^)]*\)")  # As in "Active (0 = No, 1 = Yes)".
_LONGEST_HEADER = 80


def words_of(header: str) -> list[str]:
    """Those of "baseColour_2" are "base" and "colour"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).casefold().replace("\u0131", "i")
    bare = "".join(each for each in unicodedata.normalize("NFKD", spaced) if not unicodedata.combining(each))
    return re.findall(r"[^\W\d_]+", bare)


def record_kind(cell: str) -> str:
    """ "counted" or "not counted" for a type such as "Storable product" or "Service", and else ""."""
    return shipped_names("table-kinds").get(cell.lower(), "")


class Meanings:
    def __init__(self, catalog: CatalogOptions) -> None:
        shipped = shipped_names("table")
        self._phrases = {"".join(words_of(name)): meaning for name, meaning in shipped.items()}
        self._any_order = {frozenset(words_of(name)): meaning for name, meaning in shipped.items()}
        self._prefixes = [phrase for phrase, meaning in self._phrases.items() if meaning == "product"]
        self.of = lru_cache(maxsize=4096)(self._of)
        """A header's key in headers/table.yaml, or "" unless every word of it is accounted for."""
        self._own: dict[str, str] = {}
        kinds = set(shipped.values())
        for name, known in own_headers(catalog).items():
            if not (meaning := known if known in kinds else self.of(known)):
                raise UserError(f"{catalog.headers}: '{known}' is no known header. {did_you_mean(known, kinds)}")
            self._own[name] = meaning

    def _of(self, header: str) -> str:
        if own := self._own.get(normalise_label(header)):
            return own
        if len(header) > _LONGEST_HEADER:
            return ""
        words = words_of(_LEGEND.sub("", header).replace("%", " percent"))
        unprefixed = [word for word in words if self._phrases.get(word) != "product"]
        # Alone, "Available" is about stock. In "Available sizes" it adds nothing.
        telling = [word for word in words if self._phrases.get(word) not in _IGNORED and word != "available"]
        for phrase in (words, unprefixed, telling):
            if (meaning := self._of_phrase(phrase)) and meaning not in ("filler", "part", "scope", "currency code"):
                return meaning
        meanings = frozenset(map(self.of_word, telling))
        if meanings & ATTRIBUTES and meanings <= ATTRIBUTES | {"part", "title", "category"}:
            return next((each for each in ("colour", "size") if each in meanings), "attribute")
        if (flags := [each for each in _FLAGS if each in meanings]) and meanings <= {*_FLAGS, "scope", "link"}:
            return flags[0]
        return _COMBINED.get(meanings, "")

    def of_word(self, word: str) -> str:
        return self._of_phrase([word])

    def mentioned_in(self, header: str) -> set[str]:
        """The meanings of the header's single words. They can be a reason to hold back or to ask, never to show."""
        return {self.of(header), *map(self.of_word, words_of(header))} - _IGNORED - {"", "scope"}

    def _of_phrase(self, words: list[str]) -> str:
        if not words:
            return ""
        found = (self._phrases.get(spelling) for spelling in self._spellings("".join(words)))
        return next(filter(None, found), "") or self._any_order.get(frozenset(words), "")

    def _spellings(self, joined: str) -> Iterator[str]:
        for stem in (joined, *(joined.removeprefix(each) for each in self._prefixes if joined.startswith(each))):
            yield stem
            if len(stem) > 3:
                yield stem.removesuffix("s")
