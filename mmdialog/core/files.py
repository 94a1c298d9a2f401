"""Writes that leave either the old content or the new, whenever the process dies."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mmdialog.core.errors import UserError

PARTIAL = ".partial"


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """Yields a temporary path, which takes the place of `file` once it is complete and on disk."""
    partial = file.with_name(file.name + PARTIAL)
    try:
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)


def write_text(file: Path, text: str) -> None:
    with replacing(file) as partial:
        partial.write_text(text, encoding="utf-8")


def write_json(file: Path, value: Any) -> None:
    write_text(file, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def read_json(file: Path) -> Any:
    """The value in a JSON file of any Unicode encoding."""
    try:
        return json.loads(file.read_bytes())
    except (ValueError, RecursionError) as error:
        raise UserError(f"{file}: this is not valid JSON: {error}.") from None
