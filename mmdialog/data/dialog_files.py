"""Reads dialogs in the toolkit's own format: one JSON object a line."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from mmdialog.core.dialog import Dialog
from mmdialog.core.errors import UserError, describe
from mmdialog.core.files import Record


def read_dialogs(file: Path) -> Iterator[Dialog]:
    """The file's dialogs. Photos and streams are found from its folder; a missing id is the line number."""
    for number, dialog in read_records(file, Dialog):
        yield dialog.model_copy(update={"id": dialog.id or str(number)}).relative_to(file.parent)


def read_records(file: Path, shape: type[Record]) -> Iterator[tuple[int, Record]]:
    """Each record with its number, checked against a pydantic model."""
    for number, place, record in json_records(file):
        try:
            yield number, shape.model_validate(record)
        except ValidationError as error:
            raise UserError(f"{place}: {describe(error)}") from None


def json_records(file: Path) -> Iterator[tuple[int, str, Any]]:
    """Each record of a JSONL file or a JSON array, with its number and its place for messages."""
    with file.open("rb") as start:
        encoding = json.detect_encoding(start.read(4))
    number = 0
    try:
        with file.open(encoding=encoding) as lines:
            for number, line in enumerate(lines, 1):
                if line.lstrip().startswith("["):
                    for entry, record in enumerate(json.loads(line + lines.read()), 1):
                        yield entry, f"{file}, entry {entry}", record
                elif line.strip():
                    yield number, f"{file}, line {number}", json.loads(line.rstrip())
    except json.JSONDecodeError as error:
        raise UserError(
            f"{file}, line {number + error.lineno - 1}: this is not valid JSON ({error.msg}, at column "
            f"{error.colno}). Write one object a line."
        ) from None
    except UnicodeDecodeError:
        raise UserError(f"{file}: JSON must be Unicode text. Save the file as UTF-8.") from None
    except RecursionError:
        raise UserError(f"{file}, line {number}: this is nested too deeply.") from None
