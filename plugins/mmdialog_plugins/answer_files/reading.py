"""Reads answers or references from plain text, JSONL, or the challenges' own files."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from pydantic import BaseModel, model_validator

from mmdialog import UserError
from mmdialog.data import checked_record, examples_of, json_records, next_reply, read_dialogs, read_text
from mmdialog_plugins.answer_files.answer import Answer
from mmdialog_plugins.answer_files.challenges import challenge_answers


def read_references(files: Sequence[Path]) -> list[Answer]:
    """Several files each give every answer one more reference."""
    first, *others = (_with_reference_columns(file, read_answers(file)) for file in files)
    for file, more in zip(files[1:], others, strict=True):
        if first[0].dialog is None and more[0].dialog is None:
            # Editors differ in the blank lines that they leave at the end.
            length = max(
                (row for side in (first, more) for row, each in enumerate(side, 1) if each.references), default=1
            )
            first, more = first[:length], more[:length]
        if [each.id for each in more] != [each.id for each in first]:
            raise UserError(
                f"{file} has {len(more)} references and {files[0]} has {len(first)}, or their ids differ. "
                "Each file of references must cover the same answers, in the same order."
            )
        first = [replace(a, references=a.references + b.references) for a, b in zip(first, more, strict=True)]
    while first and first[-1].dialog is None and not first[-1].references:
        first.pop()
    if not first:
        raise UserError(f"{files[0]}: this holds no answers.")
    return first


def _with_reference_columns(file: Path, truths: list[Answer]) -> list[Answer]:
    """In plain text, tabs part a line's references, as for sacrebleu. A blank is no reference."""
    if truths[0].dialog is not None:
        return [replace(each, references=tuple(filter(str.strip, each.references))) for each in truths]
    rows = [(each.text or "").split("\t") for each in truths]
    filled = {number: row for number, row in enumerate(rows, 1) if "".join(row).strip()}
    several = [number for number, row in filled.items() if sum(bool(cell.strip()) for cell in row) > 1]
    if several and (plain := [number for number, row in filled.items() if len(row) == 1]):
        raise UserError(
            f"{file}, line {several[0]}: a tab parts several references here, but line {plain[0]} has none. "
            "Replace the tab with a space, or give every line a tab."
        )
    if several and len({row[0] for row in filled.values() if row[0].strip().isdecimal()}) == len(filled):
        raise UserError(f"{file}: each line starts with a number and a tab. If that is an id, remove it or use JSONL.")
    return [replace(each, references=tuple(filter(str.strip, row))) for each, row in zip(truths, rows, strict=True)]


def read_answers(file: Path) -> list[Answer]:
    if file.suffix.lower() in (".csv", ".tsv", ".xlsx"):
        raise UserError(f'{file}: tables are not read. Give one answer a line, or JSONL with "id" and "text".')
    text = read_text(file)
    if text.strip() and (file.suffix.lower() in (".json", ".jsonl") or re.match(r'[\s\[]*\{\s*"', text)):
        answers = list(_json_answers(file, text))
    else:
        # Not `splitlines`, which also breaks at characters that an answer may hold.
        lines = re.sub(r"\r\n?", "\n", text).removesuffix("\n").split("\n") if text else []
        answers = [Answer(line, (line,)) for line in lines]
    if not answers:
        raise UserError(f"{file}: this holds no answers.")
    counts = Counter(answer.id for answer in answers if answer.dialog is not None)
    if repeated := [each for each, count in counts.items() if count > 1]:
        raise UserError(f"{file}: there are several answers with {some_ids(repeated)}. Give each its own id.")
    return answers


def _json_answers(file: Path, text: str) -> Iterable[Answer]:
    try:
        first, _ = json.JSONDecoder().raw_decode(text, len(text) - len(text.lstrip()))
    except (ValueError, RecursionError) as error:
        raise UserError(f"{file}: this is not valid JSON: {error}.") from None
    record = first[0] if isinstance(first, list) and first else first
    keys = record if isinstance(record, dict) else {}
    if answers := challenge_answers(file, keys):
        return answers
    return _dialog_answers(file) if "turns" in keys else _predicted_answers(file)


class _Prediction(BaseModel, coerce_numbers_to_str=True):
    id: str
    text: str | None = None
    references: tuple[str, ...] | None = None

    @model_validator(mode="after")
    def _has_a_text(self) -> Self:
        if not self.model_fields_set & {"text", "references"}:
            raise ValueError("text: this key is required.")
        return self


def _predicted_answers(file: Path) -> Iterator[Answer]:
    for _, place, record in json_records(file):
        prediction = checked_record(record, _Prediction, place)
        text = (prediction.text or "") if "text" in prediction.model_fields_set else None
        references = (text or "",) if prediction.references is None else prediction.references
        turn = re.fullmatch(r"(.*):(0|[1-9][0-9]{0,8})", prediction.id)
        yield Answer(text, references, turn[1], int(turn[2])) if turn else Answer(text, references, prediction.id)


def _dialog_answers(file: Path) -> Iterator[Answer]:
    for dialog in read_dialogs(file):
        asked_last = next_reply(dialog, {}).id
        for example in examples_of(dialog, {}):
            turn = dialog.turns[position := len(example.turns)]
            yield Answer(turn.text, turn.truths(), dialog.id, position, example.id == asked_last)


def some_ids(ids: list[str]) -> str:
    return f"the id '{ids[0]}'" + (f" and {len(ids) - 1} more" if ids[1:] else "")
