"""Reads an xlsx workbook's cells as text, within limits."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mmdialog import UserError
from mmdialog_plugins.catalogs.cells import as_text

MAX_UNPACKED_BYTES = 250_000_000
MAX_PACKING_RATIO = 100
MAX_ROWS = 1_048_576
_SMALL_BYTES = 5_000_000
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_PADDED = re.compile(r'(?:"([^"]*)")?(0+)')
_DECIMALS = re.compile(r"0\.(0+)")
_CURRENCY = re.compile(r"[€£¥₹]|(?<!\[)\$")  # "[$-409]" names a language.


def is_workbook(file: Path) -> bool:
    with file.open("rb") as start:
        return start.read(4) in (_ZIP, _OLD_OFFICE)


@contextmanager
def open_sheets(file: Path) -> Iterator[list[Iterator[list[str]]]]:
    """The rows of each visible sheet. A formula gives the value that was saved with it."""
    from openpyxl import load_workbook

    with file.open("rb") as stream:
        with _plain_errors(file), warnings.catch_warnings(action="ignore"):  # It warns of styles that it drops.
            with zipfile.ZipFile(stream) as archive:
                unpacked = sum(part.file_size for part in archive.infolist())
            # zipfile never gives more than a part's stated size.
            if unpacked > min(MAX_UNPACKED_BYTES, max(_SMALL_BYTES, MAX_PACKING_RATIO * file.stat().st_size)):
                raise _too_large(file)
            book = load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        yield [_rows(file, sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"]


def _rows(file: Path, sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Some programs state a wrong size, which would cut rows off.
    # Gaps and shared strings let a small file stand for far more cells and text than it holds.
    size = 0
    with _plain_errors(file):
        for number, row in enumerate(sheet.rows, 1):
            cells = [_shown(cell) for cell in row]
            size += 10 * len(cells) + sum(map(len, cells))
            if size > MAX_UNPACKED_BYTES or number > MAX_ROWS:
                raise _too_large(file)
            yield cells


def _shown(cell: Any) -> str:
    """The value, with the zeros, currency or percent sign that its format adds. It is never rounded."""
    value = cell.value
    if value is None:
        return ""
    if type(value) not in (int, float) or (style := cell.number_format.partition(";")[0]) == "General":
        return as_text(value)
    if style.endswith("%"):
        return f"{as_text(value * 100)}%"
    text, currency = as_text(value), _CURRENCY.search(style)
    if text.isdigit() and (padded := _PADDED.fullmatch(style)):
        return (padded[1] or "") + text.zfill(len(padded[2]))
    # A whole number may be an id, so it gets decimals only as money.
    if (decimals := _DECIMALS.search(style)) and (currency or "." in text):
        whole, _, fraction = text.partition(".")
        text = f"{whole}.{fraction.ljust(len(decimals[1]), '0')}"
    if currency:
        return f"{text} {currency[0]}" if "0" in style[: currency.start()] else currency[0] + text
    return text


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
