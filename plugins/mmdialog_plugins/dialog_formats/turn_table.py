"""Reads tables with one row for each turn."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from dateutil import parser

from mmdialog import DialogFormat, Split, UserError
from mmdialog.data import Row
from mmdialog_plugins.dialog_formats.csv_files import column_name, is_table, table_rows
from mmdialog_plugins.dialog_formats.roles import role_of

_DIALOG_WORDS = ("dialog", "dialogue", "conversation", "conv", "session", "chat", "thread")
_REQUIRED = {
    "dialog": (*(word + ending for ending in ("_id", "id", "") for word in _DIALOG_WORDS), "id"),
    "speaker": ("speaker", "role", "from", "sender", "author"),
    "text": ("text", "content", "utterance", "message", "value", "body"),
}
_ORDER = ("turn", "turn_id", "turn_index", "turn_idx", "turn_number", "position", "timestamp", "created_at", "time")
_LISTS = ("images", "items", "negatives", "negative_texts", "references")
_LISTS_OF_TEXTS = ("negative_texts", "references")
_SINGULARS = {"image": "images", "item": "items"}
_WHOLE_DIALOGS = {"messages", "conversations"}


class TurnTableFormat(DialogFormat):
    """A row for each turn, with its dialog's id, its speaker and its text: in CSV, or in any other kind of file."""

    class Options(DialogFormat.Options):
        type: Literal["turn_table"] = "turn_table"

    def rows(self, path: Path, split: Split) -> Iterable[Row] | None:
        if not is_table(path):
            return None
        if rows := table_rows(path, _has_turns) or table_rows(path, lambda names: bool(_WHOLE_DIALOGS & {*names})):
            return rows
        raise UserError(
            f"{path}: a table of dialogs has a row for each turn, with the columns dialog_id, speaker and text.\n"
            "A table of queries has the columns query and id, and perhaps grade."
        )

    def recognises(self, record: Any) -> bool:
        return isinstance(record, dict) and "turns" not in record and _has_turns([*map(column_name, record)])

    def translate(self, rows: Iterable[Row]) -> Iterator[Row]:
        dialogs, roles = defaultdict(list), set()
        for row in rows:
            given = row.value.items() if isinstance(row.value, dict) else ()
            cells = {_SINGULARS.get(name := column_name(key), name): cell for key, cell in given}
            cells |= {meaning: _cell(cells, names) for meaning, names in _REQUIRED.items()}
            if cells["dialog"] in (None, ""):
                raise UserError(f"{row.place}: this turn has no dialog id. Give every row one.")
            cells["speaker"] = role_of(cells["speaker"], row.place)
            roles.add(cells["speaker"])
            dialogs[str(cells["dialog"])].append(row._replace(value=cells))
        if len(dialogs) > 1 and all(len(turns) == 1 for turns in dialogs.values()) and len(roles) > 1:
            raise UserError(f"{row.place}: every row has an id of its own. Add a column dialog_id that joins them.")
        # Beside an assistant, "system" gives instructions. Without one, it is the assistant.
        replier = "assistant" if "assistant" in roles else "system"
        for name, turns in dialogs.items():
            yield turns[0]._replace(value=self._dialog(name, _in_order(turns), replier))

    def _dialog(self, name: str, rows: list[Row], replier: str) -> dict[str, Any]:
        turns, instructions = [], []
        for row in rows:
            cells = row.value
            lists = {key: _list_in(cells.get(key), key) for key in _LISTS}
            if cells["speaker"] == "tool":
                self.findings.count("tool calls and results, which are left out", name)
            elif cells["speaker"] not in ("user", replier):
                instructions.append(str(cells["text"] or ""))
            elif cells["text"] not in (None, "") or any(lists.values()):
                turns.append({"speaker": cells["speaker"], "text": cells["text"], "tag": cells.get("tag"), **lists})
            else:
                self.findings.count("empty messages, which are left out", name)
        subject = next((row.value["subject"] for row in rows if row.value.get("subject")), "")
        texts = {"instructions": "\n\n".join(instructions)} if instructions else {}
        return {"id": name, "turns": turns, "subject": subject, "texts": texts}


def _has_turns(names: Collection[str]) -> bool:
    return all(any(name in names for name in known) for known in _REQUIRED.values())


def _cell(cells: dict[str, Any], names: Iterable[str]) -> Any:
    return next((cells[name] for name in names if name in cells), None)


def _list_in(cell: Any, column: str) -> list[Any]:
    if isinstance(cell, list | None):
        return cell or []
    with suppress(ValueError, RecursionError):
        if isinstance(listed := json.loads(str(cell)), list):
            return listed
    if column in _LISTS_OF_TEXTS:
        return [*filter(str.strip, str(cell).split("|"))]
    names = (each.strip(" '\"") for each in re.split("[|;,]", str(cell).strip("[]")))
    # In a column with gaps, pandas makes the id 15 into 15.0.
    return [re.sub(r"^(\d+)\.0$", r"\1", name) for name in names if name]


def _in_order(rows: list[Row]) -> list[Row]:
    """By the turns' numbers or times. Rows that have none, or the same, keep the file's order."""
    column = next((name for name in _ORDER if any(row.value.get(name) not in (None, "") for row in rows)), None)
    return sorted(rows, key=lambda row: _position(row, column)) if column else rows


def _position(row: Row, column: str) -> float:
    cell = row.value.get(column)
    with suppress(TypeError, ValueError):
        return float(cell)
    with suppress(ValueError, OverflowError):
        time = cell if isinstance(cell, datetime) else parser.parse(str(cell or ""))
        return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
    raise UserError(f"{row.place}: {column} orders the turns, so it must be a number or a time, not {cell!r:.40}.")
