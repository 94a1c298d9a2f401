"""Reads a shop's own search queries, with the products that are right for each, as dialogs of one exchange."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal

from pydantic import NonNegativeFloat

from mmdialog import DialogFormat, Options, Split, UserError
from mmdialog.data import Row, checked_record, read_price, tidy
from mmdialog_plugins.dialog_formats.csv_files import is_table, table_rows


class Query(Options):
    query: str
    items: tuple[str, ...] = ()
    relevance: dict[str, NonNegativeFloat] = {}
    id: str = ""
    tag: str = ""


class QueriesFormat(DialogFormat):
    """Search queries, each with the products that are right for it."""

    class Options(DialogFormat.Options):
        type: Literal["queries"] = "queries"

    def rows(self, path: Path, split: Split) -> Iterable[Row] | None:
        rows = table_rows(path, lambda names: {"query", "id"} <= {*names}) if is_table(path) else None
        return rows and _by_query(rows, path)

    def recognises(self, record: Any) -> bool:
        return isinstance(record, dict) and "query" in record

    def translate(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            each = checked_record(row.value, Query, row.place)
            if not each.query.strip() or not (each.items or each.relevance):
                raise UserError(
                    f"{row.place}: give a `query`, and the right products' ids as `items` or as `relevance`."
                )
            truth = {"speaker": "system", "relevance": dict.fromkeys(each.items, 1.0) | each.relevance, "tag": each.tag}
            yield row._replace(value={"id": each.id, "turns": [{"speaker": "user", "text": each.query}, truth]})


def _by_query(rows: Iterable[Row], file: Path) -> Iterator[Row]:
    """A table has a row for each query and right product: `query`, `id` and, if some are better, `grade`."""
    queries: dict[str, Row] = {}
    for row in rows:
        cells = {name: tidy(cell) for name, cell in row.value.items()}
        if cells.keys() - {"query", "id", "grade"}:
            raise UserError(f"{file}: a table of queries has the columns query and id, and perhaps grade.")
        grade = read_price(written)[0] if (written := cells.get("grade", "1"))[:1].isdigit() else None
        if not (cells["query"] and cells["id"]) or grade is None:
            raise UserError(f"{row.place}: give one query, one product's id and any grade, from 0 up.")
        first = queries.setdefault(cells["query"], row._replace(value={"query": cells["query"], "relevance": {}}))
        first.value["relevance"][cells["id"]] = grade
    yield from queries.values()
