"""Reads dialogs: JSON in the toolkit's own shape, and anything else through the plugin for its format."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from mmdialog.core.dialog import Dialog, Split
from mmdialog.core.files import checked_record
from mmdialog.core.findings import Findings
from mmdialog.core.options import Block, Component
from mmdialog.core.plugin_loading import load_registry
from mmdialog.core.registry import Registry
from mmdialog.data.json_lines import json_records


class Row(NamedTuple):
    """One record of a file, before it is checked."""

    number: int
    """The id of a dialog that states none."""
    place: str
    """What a message about it starts with, such as "a.jsonl, line 3"."""
    value: Any
    folder: Path = Path()
    """Where its file names start from."""


class DialogFormat(Component):
    """A kind of file, a shape of record, or both. Any format's rows may hold any other's shape."""

    class Options(Block):
        kind = "dialog_format"

    def __init__(self, options: Options, files: "DialogFiles") -> None:
        self.files, self.findings = files, files.findings

    def rows(self, path: Path, split: Split) -> Iterable[Row] | None:
        """The records of a file or folder, or None if it is of another kind. `split` chooses, if it holds several."""
        return None

    def splits(self, path: Path) -> Collection[Split]:
        """The splits that `path` keeps apart, if any."""
        return ()

    def recognises(self, record: Any) -> bool:
        """Whether a file with this first record is certainly of this shape. It must not raise."""
        return False

    def translate(self, rows: Iterable[Row]) -> Iterable[Row]:
        """The rows of a file that it recognises, as dialogs in the toolkit's own shape."""
        return rows


class DialogFiles:
    """Reads dialogs in any installed format. What is left out goes into `findings`."""

    def __init__(self, findings: Findings | None = None, registry: Registry | None = None) -> None:
        self.findings, registry = findings or Findings(), registry or load_registry()
        self._formats: list[DialogFormat] = [
            registry.build(registry.find("dialog_format", name).Options(type=name), self)
            for name in registry.names("dialog_format")
        ]

    def read(self, path: Path, split: Split = "test") -> Iterator[Dialog]:
        return self.dialogs(self.rows(path, split))

    def splits(self, path: Path) -> set[Split]:
        return {split for each in self._formats for split in each.splits(path)}

    def rows(self, path: Path, split: Split) -> Iterable[Row]:
        claims = (each.rows(path, split) for each in self._formats)
        return next((rows for rows in claims if rows is not None), _json_rows(path))

    def dialogs(self, rows: Iterable[Row]) -> Iterator[Dialog]:
        if first := next(rows := iter(rows), None):
            rows = chain([first], rows)
            shape = next((each for each in self._formats if each.recognises(first.value)), None)
            yield from map(_checked, shape.translate(rows) if shape else rows)


def read_dialogs(file: str | Path) -> Iterator[Dialog]:
    """The file's dialogs. Photos and streams are found from its folder; a missing id is the line number."""
    return DialogFiles().read(Path(file))


def read_saved_dialogs(file: Path) -> Iterator[Dialog]:
    """The dialogs of a file that the toolkit wrote, which needs no plugin."""
    return map(_checked, _json_rows(file))


def _json_rows(file: Path) -> Iterator[Row]:
    folder = file.parent
    for record in json_records(file):
        yield Row(*record, folder)


def _checked(row: Row) -> Dialog:
    dialog = checked_record(row.value, Dialog, row.place).within_limits(row.place)
    return dialog.model_copy(update={"id": dialog.id or str(row.number)}).relative_to(row.folder)
