"""Reads dialogs in the toolkit's own format: one JSON object a line."""

from collections.abc import Iterator
from pathlib import Path

from mmdialog.core.dialog import Dialog
from mmdialog.core.files import checked_record
from mmdialog.data.json_lines import json_records


def read_dialogs(file: Path) -> Iterator[Dialog]:
    """The file's dialogs. Photos and streams are found from its folder; a missing id is the line number."""
    for number, place, record in json_records(file):
        dialog = checked_record(record, Dialog, place).within_limits(place)
        yield dialog.model_copy(update={"id": dialog.id or str(number)}).relative_to(file.parent)
