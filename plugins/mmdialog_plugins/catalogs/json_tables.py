"""Reads JSON products as a header and rows of text."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mmdialog import UserError
from mmdialog.data import json_records, normalise_label
from mmdialog_plugins.catalogs.cells import as_text

_SUFFIXES = (".json", ".jsonl", ".ndjson")
_WRAPPERS = ("products", "items", "data", "results", "records", "rows", "hits", "catalog")
_DEEPEST = 4


def is_json(file: Path) -> bool:
    return file.suffix.lower() in _SUFFIXES


def json_rows(file: Path) -> tuple[list[str], int, Iterator[tuple[int, list[str]]], str]:
    """The header, the first row's number, the numbered rows, and what the numbers count."""
    spellings: dict[str, None] = {}
    first = None
    for number, place, record in _products(file):  # Any record may bring a new key.
        first = first or (number, place.split()[-2])
        spellings.update((key, None) for key, _ in _flat(record))
    if first is None:
        raise UserError(f"{file}: the file is empty.")
    header: dict[str, str] = {}
    for key in spellings:
        header.setdefault(normalise_label(key), key)
    position_of_label = {label: position for position, label in enumerate(header)}
    positions = {key: position_of_label[normalise_label(key)] for key in spellings}

    def rows() -> Iterator[tuple[int, list[str]]]:
        for number, place, record in _products(file):
            cells = [""] * len(header)
            for key, value in _flat(record):
                if cells[positions[key]]:
                    raise UserError(f"{place}: two keys are named '{key}'. Rename one.")
                cells[positions[key]] = as_text(value)
            yield number, cells

    return list(header.values()), first[0], rows(), first[1]


def _products(file: Path) -> Iterator[tuple[int, str, dict[str, Any]]]:
    """The file's records, or the products that they wrap, as the pages of an API's answers do."""
    entry, are_wrappers = 0, None
    for number, place, record in json_records(file):
        if are_wrappers is None:
            are_wrappers = bool(_wrapped_in(record))
        if not are_wrappers:
            yield number, place, _checked(record, place)
            continue
        for product in _wrapped_in(record):
            entry += 1
            place = f"{file}, entry {entry}"
            yield entry, place, _checked(product, place)


def _checked(record: Any, place: str) -> dict[str, Any]:
    if not isinstance(record, dict):
        raise UserError(f'{place}: a product is a JSON object, such as {{"id": 1, "name": "Hat"}}.')
    return record


def _wrapped_in(record: Any, depth: int = 0) -> list[Any]:
    """The products in an object that is not one itself. A product may hold lists too, such as its reviews."""
    if not isinstance(record, dict) or depth > _DEEPEST:
        return []
    values = {key.lower(): value for key, value in record.items()}
    is_named = any(key.endswith(("id", "sku", "name", "title", "price")) for key in values)
    candidates = ["products"] if is_named else [*_WRAPPERS, *values]
    for value in map(values.get, candidates):
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return value
        if inner := _wrapped_in(value, depth + 1):
            return inner
    by_id = [{"id": key} | value for key, value in record.items() if isinstance(value, dict)]
    are_alike = len(by_id) == len(record) > 1 and len(by_id[0].keys() & by_id[1].keys()) > 1
    return by_id if are_alike and not is_named else []


def _flat(record: dict[str, Any], depth: int = 0) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict) and depth < _DEEPEST:
            yield from ((f"{key}.{inner}", each) for inner, each in _flat(value, depth + 1))
        else:
            yield key, value
