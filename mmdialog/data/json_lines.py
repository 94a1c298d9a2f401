"""Reads JSON records: one a line, an array of them, or a single one over many lines."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from mmdialog.core.errors import UserError
from mmdialog.core.files import checked_record

MAX_LINE_CHARACTERS = 50_000_000


def read_records[Record: BaseModel](file: Path, shape: type[Record]) -> Iterator[tuple[int, Record]]:
    """Each record with its number, checked against a pydantic model."""
    for number, place, record in json_records(file):
        yield number, checked_record(record, shape, place)


def json_records(file: Path) -> Iterator[tuple[int, str, Any]]:
    """Each record of a JSONL file or a JSON array, with its number and its place for messages."""
    with file.open("rb") as start:
        encoding = json.detect_encoding(start.read(4))
    number, is_first = 0, True
    try:
        with file.open(encoding=encoding) as lines:
            for number, line in enumerate(iter(partial(lines.readline, MAX_LINE_CHARACTERS + 1), ""), 1):
                if line.lstrip().startswith("["):
                    for entry, record in enumerate(json.loads(line + lines.read()), 1):
                        yield entry, f"{file}, entry {entry}", record
                elif len(line) > MAX_LINE_CHARACTERS:
                    raise UserError(
                        f"{file}, line {number}: a line may have at most {MAX_LINE_CHARACTERS:,} characters. "
                        "Write one object a line."
                    )
                elif is_first and _stays_open(line):
                    yield number, f"{file}, line {number}", json.loads(line + lines.read())
                elif line.strip():
                    is_first = False
                    yield number, f"{file}, line {number}", json.loads(line.rstrip())
    except json.JSONDecodeError as error:
        raise UserError(
            f"{file}, line {number + error.lineno - 1}: this is not valid JSON ({error.msg}, at column "
            f"{error.colno}). Write one object a line."
        ) from None
    except UnicodeDecodeError:
        raise UserError(f"{file}: JSON must be Unicode text. Save the file as UTF-8.") from None
    except ValueError:
        raise UserError(f"{file}, line {number}: a number here is too long. Put it in quotes.") from None
    except RecursionError:
        raise UserError(f"{file}, line {number}: this is nested too deeply.") from None


def _stays_open(line: str) -> bool:
    return line.rstrip().endswith(("{", "[", ","))
