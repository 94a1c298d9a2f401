"""Tells which known column each of an export's headers stands for."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from html import unescape

from mmdialog.data import CatalogOptions
from mmdialog_plugins.catalogs.headers import known_headers, own_headers
from mmdialog_plugins.catalogs.tables import Table

NAME_IT = "List translated headers under their English names (`catalog init --headers FILE`), or export in English."


@dataclass
class Top:
    """A table's header and its first rows."""

    labels: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)


class Header:
    def __init__(self, top: Top, format_name: str, columns: Iterable[str], catalog: CatalogOptions) -> None:
        self.labels, self._rows, self._own = top.labels, top.rows, own_headers(catalog)
        self._columns = {_letters(column): column for column in columns}
        self._exact = known_headers(format_name, catalog)
        self._others = {_letters(other): known for other, known in self._exact.items()}
        self.stated = {self._own.get(label, label) for label in self.labels}
        """The headers as the file or the user writes them. Shipped names, such as "price", may be any table's."""
        self.names = [self.name_of(label) for label in self.labels]
        """Each column's known name, or ""."""

    def meaning(self, text: str) -> str:
        """What a file of headers lists `text` under, or ""."""
        return self._exact.get(text) or self._others.get(_letters(text), "")

    def values(self, position: int) -> set[str]:
        """Those of the first rows."""
        return {cell.strip() for row in self._rows for cell in row[position : position + 1]} - {""}

    def keep(self, is_known: Callable[[str], object]) -> None:
        """Read these columns too, under their own headers."""
        self.names = [label if is_known(label) else name for label, name in zip(self.labels, self.names, strict=True)]

    def labels_by_name(self, table: Table) -> dict[str, str]:
        """Of two columns with one meaning, the one that the user named counts, and then the one with the known name."""
        ranked: dict[str, list[tuple[bool, bool, str]]] = {}
        for label, name in zip(self.labels, self.names, strict=True):
            if name:
                ranked.setdefault(name, []).append((label in self._own, _letters(label) == _letters(name), label))
        for name, rivals in ranked.items():
            rivals.sort(reverse=True)
            if len(rivals) > 1 and rivals[0][:2] == rivals[1][:2]:
                both = f"'{rivals[1][2]}' and '{rivals[0][2]}'"
                raise table.error(table.header_number, f"the columns {both} both mean '{name}'. Remove one.")
        return {name: rivals[0][2] for name, rivals in ranked.items()}

    def name_of(self, label: str) -> str:
        if name := self._unnumbered_name(label):
            return name
        numbers = re.findall(r"\d+", label)
        first = self._unnumbered_name(label.replace(numbers[0], "1")) if len(numbers) == 1 else ""
        return first.replace("1", numbers[0]) if "1" in first else ""

    def _unnumbered_name(self, label: str) -> str:
        known = self.meaning(label) or label
        # The user may list a header under a name that is itself another name, such as a newer one.
        return self._columns.get(_letters(known)) or self._columns.get(_letters(self.meaning(known)), "")


@lru_cache(maxsize=2**13)
def _letters(label: str) -> str:
    """One spelling of "g:image_link" and "Image link", and of "En stock&nbsp;?" and "En stock?"."""
    return re.sub(r"^g:|[\W_]", "", unescape(label).lower())
