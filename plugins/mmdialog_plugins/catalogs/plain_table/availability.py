"""Which rows of a table are on offer, and which of those are in stock."""

import json
import re
from collections.abc import Iterable
from functools import cache

from mmdialog.data import CatalogOptions, normalise_label, tidy
from mmdialog_plugins.catalogs.cells import is_placeholder, read_day
from mmdialog_plugins.catalogs.headers import shipped_names
from mmdialog_plugins.catalogs.notation import signed
from mmdialog_plugins.catalogs.plain_table.columns import Columns
from mmdialog_plugins.catalogs.plain_table.meanings import Meanings, record_kind, words_of
from mmdialog_plugins.catalogs.tables import Table

_FLAGS = {
    "published": ("offered", "withdrawn"),
    "withdrawn": ("withdrawn", "offered"),
    "in stock": ("in stock", "sold out"),
    "sold out": ("sold out", "in stock"),
    "stock": ("in stock", "sold out"),
    "status": ("offered", "withdrawn"),
    "stock is tracked": ("", "untracked"),
    "backorders": ("untracked", ""),
    "record kind": ("", "untracked"),
}
"""What yes and no say in a column of each meaning."""
_STATUS, _STOCK = ("status", "published", "withdrawn"), ("stock", "in stock", "sold out")
_ABOUT_STOCK = ("stock is tracked", "backorders", "record kind")
_COUNT = re.compile(r"[<>~≥]?=? ?(-?\d[\d.,]*)( ?\+| ?- ?\d+| ?[^\W\d]+\.?)?")
_ZERO_OR_ONE = re.compile(r"[01](\.0)?")
_MOST_STATUSES = 10
_SHORTEST_SENTENCE = 3


class Availability:
    def __init__(self, table: Table, catalog: CatalogOptions, meanings: Meanings) -> None:
        self.offered, self._states, self._meanings = catalog.offered, _states(), meanings
        self._of_variants = (*(() if catalog.status == () else _STATUS), *(() if catalog.stock == () else _STOCK))
        named = set(map(normalise_label, catalog.offered))
        found = {
            name: self._meaning(name, table, meanings)
            for name in map(tidy, table.header)
            if table.labels.count(label := name.lower()) == 1 and label not in named
        }

        def chosen(stated: Iterable[str] | None, kinds: tuple[str, ...]) -> dict[str, str]:
            if stated is None:
                return {name: meaning for name, meaning in found.items() if meaning in kinds}
            stated = [name for name in stated if normalise_label(name) not in named]
            return {name: meaning if (meaning := meanings.of(name)) in _FLAGS else kinds[0] for name in stated}

        self.status, self.stock = chosen(catalog.status, _STATUS), chosen(catalog.stock, _STOCK)
        self._kinds = self.status | self.stock | (chosen(None, _ABOUT_STOCK) if self.stock else {})

    def columns(self) -> list[str]:
        return [*self._kinds, *self.offered]

    def of_rows(self, columns: Columns) -> tuple[list[bool], list[bool | None]]:
        """For each row, whether it is on offer and whether it is in stock."""
        states = [self._states_in(name, columns) for name in self._kinds]
        for name, values in self.offered.items():
            allowed = dict.fromkeys(map(normalise_label, values), "offered")
            states.append([allowed.get(cell.lower(), "withdrawn") for cell in columns[name]])
        verdicts = list(map(_verdict, zip(columns[None], *states, strict=True)))
        return [each[0] for each in verdicts], [each[1] for each in verdicts]

    def of_variant(self, record: dict[str, str], columns: Columns, row: int) -> tuple[bool, bool | None]:
        """The same for one of the variants that a row lists."""
        # Shopify's API has a count even where none is kept, or where selling goes on without stock.
        is_untracked = record.get("inventory_management") == "" or record.get("inventory_policy") == "continue"
        states = ["untracked"] if is_untracked else []
        for name, cell in record.items():
            if (kind := self._meanings.of(name)) in self._of_variants:
                if (state := self._said_by(cell, kind)) is None:
                    key = "status" if kind in _STATUS else "stock"
                    problem = f"it is unclear whether a variant whose '{name}' is '{cell}' is on offer."
                    raise columns.error(row, f"{problem}\nWrite true or false, or set `{key}: []` to ignore this.")
                states.append(_meant(state, kind))
            elif kind in _ABOUT_STOCK:
                states.append(_meant(self._said_by(cell, kind) or "", kind))
        return _verdict(tuple(states))

    def _meaning(self, name: str, table: Table, meanings: Meanings) -> str:
        """A status is recognised more freely than a public column, as here it is the miss that leaks."""
        at, meaning, mentioned = table.position(name), meanings.of(name), meanings.mentioned_in(name)
        values = {tidy(cells[at]) for cells in table.head if len(cells) > at} - {""}
        if meaning == "category" and values and all(map(record_kind, values)):
            return "record kind"
        if meaning not in ("", "perhaps status"):
            return meaning
        if mentioned == {"status"}:
            return "status"
        if not values or len(values) > _MOST_STATUSES or not mentioned <= {*_FLAGS, "perhaps status"}:
            return ""
        states = {"yes" if _ZERO_OR_ONE.fullmatch(value) else self._states.get(_key(value)) for value in values}
        if states <= {"yes", "no"}:
            asked = self._states.get(_key(name))  # As "Not for sale" asks.
            return "status" if meaning else asked if asked in ("withdrawn", "sold out") else ""
        # One plain status makes it such a column, so that its other values are asked about.
        is_status = states & {"offered", "withdrawn", "sold out"} or states <= {"in stock", "no obstacle"}
        return "status" if is_status or (meaning and set(map(len, values)) == {1}) else ""

    def _states_in(self, name: str, columns: Columns) -> list[str]:
        kind = self._kinds[name]
        said = {cell: self._said_by(cell, kind) for cell in dict.fromkeys(columns[name])}
        if unknown := [cell for cell, state in said.items() if state is None and kind not in _ABOUT_STOCK]:
            key = "status" if name in self.status else "stock"
            example = json.dumps({name: unknown[:1]}, ensure_ascii=False)
            raise columns.error_at(
                name,
                unknown[0],
                f"it is unclear whether a product whose '{name}' is '{unknown[0]}' is on offer.\n"
                f"List all values that are, as in `offered: {example}`, or set `{key}: []` to ignore this.",
            )
        if "sales" in said.values():
            return columns[None]  # This "Sold" counts sales, so its 1 is no yes.
        if "" in said and set(said.values()) == {"yes", ""} and kind in ("published", "in stock"):
            said[""] = "no"  # A column of ticks.
        return columns.read(name, {cell: _meant(state or "", kind) for cell, state in said.items()}.__getitem__)

    def _said_by(self, cell: str, kind: str) -> str | None:
        """A state, "yes" or "no". It is empty if the cell says nothing, and None if it is not understood."""
        if not cell or is_placeholder(cell):
            return ""
        if kind == "record kind":
            return "no" if record_kind(cell) == "not counted" else ""
        if kind == "stock is tracked" and _key(cell).endswith(("option", "variant")):
            return "no"  # The product's own count then stays 0.
        if state := self._states.get(_key(cell)):
            return state if kind not in _ABOUT_STOCK or state in ("yes", "no") else ""
        if read_day(cell) or (kind == "published" and re.fullmatch(r"\d{4}(-\d\d)?", cell)):
            return "withdrawn" if kind == "withdrawn" else ""  # Or the year in which a book was published.
        if count := _COUNT.fullmatch(signed(cell)):
            is_positive = count[1][0] != "-" and bool(count[1].strip("0.,"))
            if kind in ("stock", "in stock") or count[1].removesuffix(".0") in ("-1", "0", "1"):
                return "yes" if is_positive else "no"
            return "sales" if kind == "sold out" else None
        if kind not in _STOCK:
            return None
        # Scraped pages say such things as "Only 3 left in stock - order soon".
        words = words_of(cell)
        phrases = {"".join(words[start : start + n]) for n in (1, 2, 3, 4) for start in range(len(words))}
        states = {self._states.get(phrase) for phrase in phrases - {"out", "sold"}}
        state = next((each for each in ("withdrawn", "sold out", "in stock") if each in states), None)
        return state or ("" if len(words) >= _SHORTEST_SENTENCE or re.search(r"\d", cell) else None)


def _meant(state: str, kind: str) -> str:
    # A count yields to a column that says so in words, as "pre-order" does beside a stock of 0.
    yes, no = ("some", "none") if kind == "stock" else _FLAGS[kind]
    return yes if state == "yes" else no if state == "no" else state


def _key(cell: str) -> str:
    """ "In stock", "in_stock" and "https://schema.org/InStock" have one key."""
    if len(cell) == 1 or re.search(r"\d", cell):
        return cell.lower()
    return "".join(words_of(cell[:200].rpartition("schema.org/")[2]))


def _states() -> dict[str, str]:
    return {_key(value): state for value, state in shipped_names("table-statuses").items()}


@cache
def _verdict(states: tuple[str, ...]) -> tuple[bool, bool | None]:
    in_stock = {"sold out": False, "in stock": True, "some": True, "untracked": None, "none": False}
    return "withdrawn" not in states, next((value for state, value in in_stock.items() if state in states), None)
