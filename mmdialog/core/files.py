"""Writes that leave either the old content or the new, whenever the process dies."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from mmdialog.core.errors import UserError, describe

PARTIAL = ".partial"


@contextmanager
def naming_errors(file: Path) -> Iterator[None]:
    """A full disk's error names no file."""
    try:
        yield
    except OSError as error:
        if error.errno and not error.filename:
            error.filename = str(file)
        raise


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """Yields a temporary path, which takes the place of `file` once it is complete and on disk."""
    partial = file.with_name(file.name + PARTIAL)
    try:
        with naming_errors(file):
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


def holds_other_files(folder: Path, own: str) -> bool:
    """Whether a folder that lacks the file `own` has content. Hidden and unfinished files are none."""
    # One listing, as another process may be writing `own` just now.
    names = os.listdir(folder) if folder.exists() else []
    return own not in names and any(not name.startswith(".") and not name.endswith(PARTIAL) for name in names)


def file_digest(file: str | Path, algorithm: str = "sha1") -> str:
    if not os.path.isfile(file):  # A pipe or a device would never end.
        raise UserError(f"{file}: there is no such file.")
    with open(file, "rb") as content:
        return hashlib.file_digest(content, algorithm).hexdigest()


@contextmanager
def sole_writer(lock_file: Path, refusal: str) -> Iterator[None]:
    with ExitStack() as held:
        try:
            held.enter_context(FileLock(lock_file, timeout=0))
        except Timeout:
            raise UserError(refusal) from None
        yield


def read_json(file: Path) -> Any:
    """The value in a JSON file of any Unicode encoding."""
    try:
        return json.loads(file.read_bytes())
    except (ValueError, RecursionError) as error:
        raise UserError(f"{file}: this is not valid JSON: {error}.") from None


def checked_record[Record: BaseModel](record: Any, shape: type[Record], place: object) -> Record:
    """A JSON object as a pydantic model, or an error that starts with `place`."""
    if not isinstance(record, dict):
        raise UserError(f"{place}: this should be a JSON object with the keys {', '.join(shape.model_fields)}.")
    try:
        return shape.model_validate(record)
    except ValidationError as error:
        raise UserError(f"{place}: {describe(error)}") from None


def read_versioned[Record: BaseModel](file: Path, shape: type[Record], version: int) -> Record:
    """A JSON file that states its `format`, which may be any up to `version`, checked against a pydantic model."""
    saved = read_json(file)
    if isinstance(saved, dict) and saved.get("format") not in range(1, version + 1):
        raise UserError(
            f"{file} has format {saved.get('format')}, and this mmdialog reads format {version}. Upgrade it."
        )
    try:
        return shape.model_validate(saved)
    except ValidationError as error:
        raise UserError(f"{file}: {describe(error)} Restore the file from a copy.") from None
