"""Reads CSV, TSV, xlsx and JSONL files as one kind of table: a header over rows of text."""

import csv
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import accumulate, chain, islice
from pathlib import Path

from mmdialog import Findings, UserError, did_you_mean
from mmdialog.data import CatalogOptions, normalise_label, stamp, text_encoding, tidy
from mmdialog_plugins.catalogs.alignment import Alignment, shape_of
from mmdialog_plugins.catalogs.json_tables import is_json, json_rows
from mmdialog_plugins.catalogs.workbooks import Sheet, is_workbook, open_sheets

MAX_CELL_CHARACTERS = 10_000_000
_HEADER_WITHIN_LINES = 50
_XML_SUFFIXES = (".xml", ".rss", ".atom")
_HEAD_ROWS = 1000
_SEPARATORS = ",;\t|"
_OPEN_CELL = re.compile(f'(^|[{_SEPARATORS}])"([^"]|"")*+$')
_TOTAL = re.compile(
    r"\s*(grand |sub-? ?)?(total[es]{0,2}|totaal|sum(me)?|gesamt(summe)?|итого|合计|合計)[\s:(]*([\s:(]\d.*)?", re.I
)
_NO_WORD = re.compile(r"[\W\d]*(\d\s*[^\W\d]+\s*)?")

HeaderScore = Callable[[str], tuple[int, ...]]
Rows = Iterator[tuple[int, list[str]]]


@dataclass
class Table:
    file: Path
    header: list[str]
    header_number: int
    rows: Rows
    unit: str = "line"
    """What the rows' numbers count."""
    separator: str = ""
    """Empty unless the file is delimited text."""
    hidden_columns: Collection[int] = ()
    left_out: Findings = field(default_factory=Findings)
    """What a workbook holds beside these rows. It is complete once they are read."""

    @cached_property
    def labels(self) -> list[str]:
        return [normalise_label(cell) for cell in self.header]

    @cached_property
    def head(self) -> list[list[str]]:
        """The first rows, which show what the columns are like. Ask before reading `rows`."""
        first = list(islice(self.rows, _HEAD_ROWS))
        self.rows = chain(first, self.rows)
        return [cells for _, cells in first if any(cells)]

    def error(self, number: int, problem: str) -> UserError:
        return UserError(f"{self.file}, {self.unit} {number}: {problem}")

    def refuse_product_as_header(self) -> None:
        if any(shape_of(cell) not in ("", "code", "text") for cell in self.header):
            raise self.error(
                self.header_number, "this is a product, so the header is missing. Add a row of column names."
            )

    def position(self, column: str) -> int:
        name, labels = normalise_label(column), self.labels
        if name not in labels:
            self.refuse_product_as_header()
            hint = did_you_mean(name, filter(None, labels))
            raise self.error(self.header_number, f"there is no column '{column}'. {hint}")
        if labels.count(name) > 1:
            raise self.error(self.header_number, f"two columns are named '{column}'. Rename one.")
        return labels.index(name)

    def filled_rows(self, findings: Findings) -> Rows:
        """The rows that are neither blank, nor the header again, nor a spreadsheet's totals."""
        names = {mark + cell for cell in self.header for mark in ("", "\ufeff")}  # Joined files keep their marks.
        for number, cells in self.rows:
            filled = filter(str.strip, cells)
            if (first := next(filled, None)) is None:
                continue
            if first in names and self._is_header(number, cells):
                findings.count("repeated headers left out", f"{self.unit} {number}")
            elif _TOTAL.fullmatch(first) and all(map(_NO_WORD.fullmatch, filled)):
                findings.count("rows of totals left out", f"{self.unit} {number}")
            else:
                yield number, cells
        findings.include(self.left_out)

    def _is_header(self, number: int, cells: list[str]) -> bool:
        own, again = ([normalise_label(cell.lstrip("\ufeff")) for cell in row if cell] for row in (self.header, cells))
        if own != again and set(own) == set(again):
            raise self.error(number, "the header comes again in another order. Give all rows the same columns.")
        return own == again

    def whole_rows(self, columns: Iterable[str], findings: Findings, free_text: str | None = None) -> Rows:
        """Rows with a cell for each header. If the `free_text` column is last, it may hold bare separators."""
        width, last_needed = len(self.header), max(map(self.position, columns), default=0)
        last_is_free = bool(self.separator and free_text and self.position(free_text) == width - 1)
        alignment = Alignment(self.head, width, last_needed, last_is_free)
        for number, cells in self.filled_rows(findings):
            if len(cells) != width:
                if self.separator and not alignment.holds_for(cells):
                    raise self.error(
                        number,
                        f"{len(cells)} cells stand under {width} headers. "
                        "Fill the row, and put quotes around a cell that holds a separator.",
                    )
                if last_is_free:
                    cells = [*cells[: width - 1], f"{self.separator} ".join(filter(None, cells[width - 1 :]))]
                cells = cells + [""] * (width - len(cells))
            yield number, cells

    def records(self, columns: Iterable[str], findings: Findings) -> Iterator[tuple[int, dict[str, str]]]:
        """Each whole row's number and its tidied cells."""
        positions = {column: self.position(column) for column in columns}
        for number, cells in self.whole_rows(positions, findings):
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
def open_table(
    catalog: CatalogOptions, likely: Collection[str] = (), is_known: Callable[[str], bool] = lambda header: False
) -> Iterator[Table]:
    """The table whose header is the first row with the most of the recipe's columns, and then of the others given."""
    file, named, others = catalog.path, set(map(normalise_label, catalog.columns())), set(map(normalise_label, likely))

    def score(line: str) -> tuple[int, ...]:
        labels = {normalise_label(cell.replace('"', "")) for cell in re.split(f"[{_SEPARATORS}]", line)} - {""}
        # Failing both, a title seldom fills three cells.
        return len(labels & named), sum(label in others or is_known(label) for label in labels), min(len(labels), 3)

    if is_workbook(file):
        with open_sheets(file) as sheets:
            yield _best_sheet(file, sheets, score)
    elif is_json(file):
        yield Table(file, *json_rows(file))
    else:
        encoding = encoding_of(catalog)
        try:
            with file.open(encoding="utf-8-sig" if encoding == "utf-8" else encoding, newline="") as lines:
                yield _delimited_table(file, lines, score)
        except UnicodeError:
            raise _wrong_encoding(file, encoding) from None


def is_delimited(file: Path) -> bool:
    """Whether it is text that does not state its own encoding, as JSON and XML do."""
    return file.is_file() and not (is_workbook(file) or is_json(file) or file.suffix.lower() in _XML_SUFFIXES)


def encoding_of(catalog: CatalogOptions) -> str:
    """The stated encoding, or else the one that the file appears to have."""
    file, stated = catalog.path, catalog.encoding
    apparent = _apparent_encoding(file, stamp([file]))
    # A code page decodes nearly any bytes, so it would garble a later export in UTF-8 without a word.
    if stated and apparent[:5] != stated[:5] and apparent.startswith("utf") and not file.read_bytes().isascii():
        raise _wrong_encoding(file, stated)
    return stated or apparent


@lru_cache(maxsize=4)
def _apparent_encoding(file: Path, version: str) -> str:
    """Finding it takes a pass over the whole file, which is opened once to recognise it and again to read it."""
    return text_encoding(file)


def _wrong_encoding(file: Path, encoding: str) -> UserError:
    apparent = _apparent_encoding(file, stamp([file]))
    fix = (
        "Save it as UTF-8" if apparent == encoding else f"Set data.catalog.encoding to its encoding, likely {apparent}"
    )
    return UserError(f"{file}: this is not text in {encoding}. {fix}.")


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
        raise UserError(f"{file}: no header with commas, semicolons, tabs or bars was found.") from None
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))  # Descriptions may embed pictures.
    reader = csv.reader(chain(top[start:], lines), delimiter=separator, skipinitialspace=True, strict=True)

    def numbered() -> Rows:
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


def _best_sheet(file: Path, sheets: list[Sheet], score: HeaderScore) -> Table:
    tops = {sheet: list(islice(sheet.rows, _HEADER_WITHIN_LINES)) for sheet in sheets}
    places = [(sheet, at) for sheet, top in tops.items() for at in range(len(top)) if sheet.is_visible]
    if not places:
        raise _empty(file)
    sheet, at = max(places, key=lambda place: score("\t".join(tops[place[0]][place[1]][1])))
    (number, header), *below = tops[sheet][at:]
    for other, top in tops.items():
        if top and other is not sheet:
            sheet.left_out.count("other sheets left out", other.name)
    rows = chain(below, sheet.rows)
    return Table(file, header, number, rows, "row", hidden_columns=sheet.hidden_columns, left_out=sheet.left_out)
