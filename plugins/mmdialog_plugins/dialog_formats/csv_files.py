"""Reads the cells of a CSV or TSV file."""

import csv
import io
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from mmdialog import UserError
from mmdialog.data import Row, normalise_label, read_text

_SEPARATORS = ",;\t"
_LINES_ABOVE_HEADER = 20
_LONGEST_CELL = 2**31 - 1


def is_table(path: Path) -> bool:
    return path.suffix.lower() in (".csv", ".tsv") and not path.is_dir()


def column_name(header: object) -> str:
    return normalise_label(str(header)).replace(" ", "_").replace("-", "_")


def table_rows(file: Path, is_header: Callable[[list[str]], bool]) -> Iterator[Row] | None:
    """The rows below the first one that `is_header`, by column name. None if there is no such row."""
    lines = io.StringIO(read_text(file), newline=None).readlines()
    for above, line in enumerate(islice(lines, _LINES_ABOVE_HEADER)):
        separator = max(_SEPARATORS, key=line.count)
        names = [column_name(cell.strip().strip('"')) for cell in line.split(separator)]
        if is_header(names):
            return _rows(file, lines, above + 1, names, separator)
    return None


def _rows(file: Path, lines: list[str], start: int, names: list[str], separator: str) -> Iterator[Row]:
    csv.field_size_limit(_LONGEST_CELL)  # A cell may hold a whole conversation.
    # Strict, or a quote that is never closed would swallow the rows after it.
    rows = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    number = start + 1
    try:
        for cells in rows:
            place = f"{file}, line {number}"
            if any(map(str.strip, cells[len(names) :])):
                raise UserError(
                    f"{place}: this has more cells than the header. Put a text with '{separator}' in quotes."
                )
            if "".join(cells).strip() and [*map(column_name, cells)] != names:
                padded = [*map(str.strip, cells), *[""] * len(names)]
                yield Row(number, place, {k: v for k, v in zip(names, padded, strict=False) if k}, file.parent)
            number = start + rows.line_num + 1
    except csv.Error as error:
        raise UserError(f"{file}, line {number}: {error}. Check its quotes.") from None
