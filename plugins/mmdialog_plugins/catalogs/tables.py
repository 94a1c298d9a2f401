"""Reads CSV, TSV, xlsx and JSONL files as one kind of table: a header over rows of text."""

import csv
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain, islice
from pathlib import Path
from typing import Any

from mmdialog import Findings, UserError, did_you_mean
from mmdialog.data import CatalogOptions, json_records, normalise_label, stamp, text_encoding, tidy
from mmdialog_plugins.catalogs.cells import as_text
from mmdialog_plugins.catalogs.workbooks import is_workbook, open_sheets

MAX_CELL_CHARACTERS = 10_000_000
_HEADER_WITHIN_LINES = 50
_SEPARATORS = ",;\t|"
_OPEN_CELL = re.compile(f'(^|[{_SEPARATORS}])"([^"]|"")*+$')
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_TOTAL = re.compile(
    r"\s*(grand |sub-? ?)?(total[es]{0,2}|totaal|sum(me)?|gesamt(summe)?|итого|合计|合計)[\s:(]*([\s:(]\d.*)?", re.I
)
_NO_WORD = re.compile(r"[\W\d]*(\d\s*[^\W\d]+\s*)?")

HeaderScore = Callable[[str], tuple[int, ...]]


@dataclass(frozen=True)
class Table:
    file: Path
    header: list[str]
    header_number: int
    rows: Iterator[tuple[int, list[str]]]
    unit: str = "line"
    """What the rows' numbers count."""
    separator: str = ""
    """Empty unless the file is delimited text."""

    @property
    def labels(self) -> list[str]:
        return [normalise_label(cell) for cell in self.header]

    def error(self, number: int, problem: str) -> UserError:
        return UserError(f"{self.file}, {self.unit} {number}: {problem}")

    def position(self, column: str) -> int:
        name, labels = normalise_label(column), self.labels
        if name not in labels:
            hint = did_you_mean(name, filter(None, labels))
            raise self.error(self.header_number, f"there is no column '{column}'. {hint}")
        if labels.count(name) > 1:
            raise self.error(self.header_number, f"two columns are named '{column}'. Rename one.")
        return labels.index(name)

    def filled_rows(self, findings: Findings) -> Iterator[tuple[int, list[str]]]:
        """The rows that are neither blank nor a spreadsheet's totals."""
        for number, cells in self.rows:
            filled = filter(str.strip, cells)
            if (first := next(filled, None)) is None:
                continue
            if _TOTAL.fullmatch(first) and all(map(_NO_WORD.fullmatch, filled)):
                findings.count("rows of totals left out", f"{self.unit} {number}")
            else:
                yield number, cells

    def records(
        self, columns: Iterable[str], findings: Findings, free_text: str | None = None, may_be_short: bool = False
    ) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's number and its tidied cells. If the `free_text` column is last, it may hold bare separators."""
        positions = {column: self.position(column) for column in columns}
        width, last_needed = len(self.header), max(positions.values())
        last_is_free = self.separator and free_text and self.position(free_text) == width - 1
        for number, cells in self.filled_rows(findings):
            if len(cells) != width and (not self.separator or (may_be_short and len(cells) < width)):
                cells += [""] * (width - len(cells))
            elif last_is_free and any(cells[width:]):
                cells[width - 1 :] = [f"{self.separator} ".join(filter(None, cells[width - 1 :]))]
            elif any(cells[width:]) or len(cells) <= last_needed:
                raise self.error(
                    number,
                    f"{len(cells)} cells stand under {width} headers. "
                    "Fill the row, and put quotes around a cell that holds a separator.",
                )
            yield number, {column: tidy(cells[position]) for column, position in positions.items()}


class Ids:
    """The ids met so far in a table. An empty or repeated one is refused."""

    def __init__(self, table: Table, column: str) -> None:
        self.table, self.column = table, column
        self.numbers: dict[str, int] = {}

    def add(self, row_id: str, number: int) -> None:
        if not row_id:
            raise self.table.error(number, f"the '{self.column}' cell is empty. Fill it, or remove the row.")
        if (first := self.numbers.setdefault(row_id, number)) != number:
            raise self.table.error(number, f"the id '{row_id}' is already on {self.table.unit} {first}. Change one.")


@contextmanager
def open_table(catalog: CatalogOptions, likely: Collection[str] = ()) -> Iterator[Table]:
    """The table whose header is the first row with the most of the recipe's columns, and then of the `likely` ones."""
    file, wanted = catalog.path, [set(map(normalise_label, names)) for names in (catalog.columns(), likely)]

    def score(line: str) -> tuple[int, ...]:
        labels = {normalise_label(cell.replace('"', "")) for cell in re.split(f"[{_SEPARATORS}]", line)} - {""}
        # Failing both, a title seldom fills three cells.
        return *(len(labels & names) for names in wanted), min(len(labels), 3)

    if is_workbook(file):
        with open_sheets(file) as sheets:
            yield _best_sheet(file, sheets, score)
    elif file.suffix.lower() in _JSON_SUFFIXES:
        yield _json_table(file)
    else:
        with file.open(encoding=catalog.encoding or _encoding(file, stamp([file])), newline="") as lines:
            yield _delimited_table(file, lines, score)


@lru_cache(maxsize=4)
def _encoding(file: Path, version: str) -> str:
    """Finding it takes a pass over the whole file, which is opened once to recognise it and again to read it."""
    return text_encoding(file)


def _empty(file: Path) -> UserError:
    return UserError(f"{file}: the file is empty.")


def _delimited_table(file: Path, lines: Iterator[str], score: HeaderScore) -> Table:
    top = list(islice(lines, _HEADER_WITHIN_LINES))
    if not "".join(top).strip():
        raise _empty(file)
    start = max(range(len(top)), key=lambda index: score(_first_row(top[index:])))
    header_text = _first_row(top[start:])
    sniffer = csv.Sniffer()
    sniffer.preferred = sorted(_SEPARATORS, key=header_text.count, reverse=True)  # "id;Price, net;name"
    try:
        separator = sniffer.sniff(header_text, delimiters=_SEPARATORS).delimiter
    except csv.Error:
        raise UserError(f"{file}: no header with commas, semicolons or tabs was found.") from None
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))  # Descriptions may embed pictures.
    reader = csv.reader(chain(top[start:], lines), delimiter=separator, skipinitialspace=True, strict=True)

    def numbered() -> Iterator[tuple[int, list[str]]]:
        line = start + 1
        try:
            for cells in reader:
                yield line, cells
                line = start + reader.line_num + 1
        except csv.Error as error:
            raise UserError(f"{file}, line {line}: {error}. Check its quotes.") from None

    rows = numbered()
    number, header = next(rows)
    return Table(file, header, number, rows, separator=separator)


def _first_row(lines: list[str]) -> str:
    """The first line, and the next ones while a quoted cell, such as a wrapped header, is still open."""
    if not _OPEN_CELL.search(lines[0]):
        return lines[0]
    return next((text for text in accumulate(lines) if text.count('"') % 2 == 0), lines[0])


def _best_sheet(file: Path, sheets: list[Iterator[list[str]]], score: HeaderScore) -> Table:
    tables = []
    for sheet in sheets:
        rows = enumerate(sheet, 1)
        top = list(islice(rows, _HEADER_WITHIN_LINES))
        tables += [Table(file, cells, n, chain(top[n:], rows), "row") for n, cells in top if any(cells)]
    if not tables:
        raise _empty(file)
    return max(tables, key=lambda table: score("\t".join(table.header)))


def _json_table(file: Path) -> Table:
    """Any record may bring a new key, so the header takes a pass of its own."""
    spellings: dict[str, None] = {}
    first = None
    for number, place, record in json_records(file):
        if not isinstance(record, dict):
            raise UserError(f'{place}: a product is a JSON object, such as {{"id": 1, "name": "Hat"}}.')
        first = first or (number, place.split()[-2])
        spellings.update((key, None) for key, _ in _flat(record))
    if first is None:
        raise _empty(file)
    header: dict[str, str] = {}
    for key in spellings:
        header.setdefault(normalise_label(key), key)
    position_of_label = {label: position for position, label in enumerate(header)}
    positions = {key: position_of_label[normalise_label(key)] for key in spellings}

    def rows() -> Iterator[tuple[int, list[str]]]:
        for number, place, record in json_records(file):
            cells = [""] * len(header)
            for key, value in _flat(record):
                if cells[positions[key]]:
                    raise UserError(f"{place}: two keys are named '{key}'. Rename one.")
                cells[positions[key]] = as_text(value)
            yield number, cells

    return Table(file, list(header.values()), first[0], rows(), first[1])


def _flat(record: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from ((f"{key}.{inner}", each) for inner, each in value.items())
        else:
            yield key, value
