"""Reads an xlsx workbook's cells as text, within limits."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mmdialog import Findings, UserError
from mmdialog_plugins.catalogs.cells import as_text
from mmdialog_plugins.catalogs.number_formats import formatted

MAX_UNPACKED_BYTES = 250_000_000
MAX_PACKING_RATIO = 100
MAX_ROWS, MAX_COLUMNS = 1_048_576, 16_384
_SMALL_BYTES = 5_000_000
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(file: Path) -> bool:
    with file.open("rb") as start:
        return start.read(4) in (_ZIP, _OLD_OFFICE)


class Sheet:
    def __init__(self, file: Path, sheet: Any) -> None:
        self.name: str = sheet.title
        self.is_visible: bool = sheet.sheet_state == "visible"
        self.hidden_columns: set[int] = set()
        """Their positions, which are known once a row is read."""
        self.left_out = Findings()
        self.rows = self._rows(file, sheet)
        """Those that are filled and not hidden, with their numbers."""

    def _rows(self, file: Path, sheet: Any) -> Iterator[tuple[int, list[str]]]:
        # The rows of a read-only sheet do not say whether they are hidden, but its parser does.
        from openpyxl.cell.read_only import ReadOnlyCell
        from openpyxl.worksheet._reader import WorkSheetParser

        book, size = sheet.parent, 0
        with _plain_errors(file), sheet._get_source() as source:
            parser = WorkSheetParser(source, sheet._shared_strings, True, book.epoch, book._date_formats)
            for number, row in parser.parse():
                cells = [""] * max((cell["column"] for cell in row), default=0)
                for cell in row:
                    cells[cell["column"] - 1] = _shown(ReadOnlyCell(sheet, **cell))
                for span in filter(_is_hidden, parser.column_dimensions.values()):
                    self.hidden_columns.update(range(int(span["min"]) - 1, min(int(span["max"]), MAX_COLUMNS)))
                parser.column_dimensions.clear()
                # Gaps and shared strings let a small file stand for far more cells and text than it holds.
                size += 10 * len(cells) + sum(map(len, cells))
                if size > MAX_UNPACKED_BYTES or number > MAX_ROWS:
                    raise _too_large(file)
                if _is_hidden(parser.row_dimensions.pop(str(number), {})) and any(cells):
                    self.left_out.count("hidden rows left out", f"row {number}")
                elif any(cells):
                    yield number, cells


@contextmanager
def open_sheets(file: Path) -> Iterator[list[Sheet]]:
    """A formula gives the value that was saved with it."""
    from openpyxl import load_workbook

    with file.open("rb") as stream:
        with _plain_errors(file), warnings.catch_warnings(action="ignore"):  # It warns of styles that it drops.
            with zipfile.ZipFile(stream) as archive:
                unpacked = sum(part.file_size for part in archive.infolist())
            # zipfile never gives more than a part's stated size.
            if unpacked > min(MAX_UNPACKED_BYTES, max(_SMALL_BYTES, MAX_PACKING_RATIO * file.stat().st_size)):
                raise _too_large(file)
            book = load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        yield [Sheet(file, sheet) for sheet in book.worksheets]


def _is_hidden(row_or_column: Any) -> bool:
    return row_or_column.get("hidden") in ("1", "true")


def _shown(cell: Any) -> str:
    return formatted(cell.value, cell.number_format) if type(cell.value) in (int, float) else as_text(cell.value)


def _too_large(file: Path) -> UserError:
    return UserError(
        f"{file}: a workbook may unpack to {MAX_UNPACKED_BYTES // 10**6} MB and {MAX_PACKING_RATIO} times its size, "
        f"with {MAX_ROWS:,} rows. Save the products as CSV."
    )


@contextmanager
def _plain_errors(file: Path) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip, XML and number parsers raise.
        raise UserError(
            f"{file}: this is no readable workbook ({error!s:.80}). Save it as xlsx with no password, or as CSV."
        ) from None
