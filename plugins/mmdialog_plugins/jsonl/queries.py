"""Reads a shop's own search queries, with the products that are right for each, as dialogs of one exchange."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

from pydantic import NonNegativeFloat

from mmdialog import Dialog, Options, Turn, UserError
from mmdialog.data import checked_record, json_records, normalise_label, read_price, read_text, tidy

_TABLE_SUFFIXES = (".csv", ".tsv")
_SEPARATORS = ",;\t"


class Query(Options):
    query: str
    items: tuple[str, ...] = ()
    relevance: dict[str, NonNegativeFloat] = {}
    id: str = ""
    tag: str = ""


def holds_queries(file: Path) -> bool:
    if file.suffix.lower() in _TABLE_SUFFIXES:
        return True
    first = next((record for _, _, record in json_records(file)), None)
    return isinstance(first, dict) and "query" in first


def read_queries(file: Path) -> Iterator[Dialog]:
    for number, place, record in (_table_records if file.suffix.lower() in _TABLE_SUFFIXES else json_records)(file):
        each = checked_record(record, Query, place)
        if not each.query.strip() or not (each.items or each.relevance):
            raise UserError(f"{place}: give a `query`, and the right products' ids as `items` or as `relevance`.")
        truth = Turn(speaker="system", relevance=dict.fromkeys(each.items, 1.0) | each.relevance, tag=each.tag)
        yield Dialog(id=each.id or str(number), turns=(Turn(speaker="user", text=each.query), truth)).within_limits(
            place
        )


def _table_records(file: Path) -> Iterator[tuple[int, str, object]]:
    """A row for each query and right product: `query`, `id` and, if some are better than others, `grade`."""
    text = read_text(file)
    header = next((line for line in text.splitlines() if "query" in line.lower()), "")
    rows = csv.reader(
        io.StringIO(text, newline=None), delimiter=max(_SEPARATORS, key=header.count), skipinitialspace=True
    )
    grades: dict[str, tuple[int, dict[str, float]]] = {}
    try:
        names = next((labels for row in rows if {"query", "id"} <= {*(labels := [*map(normalise_label, row)])}), [])
        if not names or {*names} - {"query", "id", "grade", ""}:
            raise UserError(f"{file}: a table of queries has the columns query and id, and perhaps grade.")
        for row in filter(lambda row: "".join(row).strip(), rows):
            cells = dict(zip(names, map(tidy, row), strict=False))
            grade = read_price(written)[0] if (written := cells.get("grade", "1"))[:1].isdigit() else None
            if any(row[len(names) :]) or not (cells.get("query") and cells.get("id")) or grade is None:
                raise UserError(
                    f"{file}, line {rows.line_num}: give one query, one product's id and any grade, from 0 up."
                )
            grades.setdefault(cells["query"], (rows.line_num, {}))[1][cells["id"]] = grade
    except csv.Error as error:
        raise UserError(f"{file}, line {rows.line_num}: {error}. Check its quotes.") from None
    for query, (number, own) in grades.items():
        yield number, f"{file}, line {number}", {"query": query, "relevance": own}
