"""Reads anyone's answers and references, and pairs them by id or, where a side has none, by order."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, model_validator

from mmdialog.core.dialog import examples_of, next_reply
from mmdialog.core.errors import UserError
from mmdialog.core.files import checked_record, read_json
from mmdialog.core.options import refuse
from mmdialog.data.dialog_files import read_dialogs
from mmdialog.data.json_lines import json_records
from mmdialog.data.text import read_text

UNDISCLOSED = "__UNDISCLOSED__"


@dataclass(frozen=True, slots=True)
class _Answer:
    """One reply in a file, which may stand on either side."""

    text: str | None
    """None in the formats that hold only references."""
    references: tuple[str, ...]
    """Empty for a turn that only shows items."""
    dialog: str | None = None
    position: int | None = None
    """Among the dialog's turns. None means its last reply."""
    answers_last_question: bool = True

    @property
    def id(self) -> str:
        return f"{self.dialog}" if self.position is None else f"{self.dialog}:{self.position}"


@dataclass(frozen=True)
class Pairs:
    hypotheses: list[str]
    references: list[tuple[str, ...]]
    last_turns_only: bool
    """Whether earlier answers were left out, because of the protocol or because one file lacks them."""


def read_pairs(hypothesis_file: Path, *reference_files: Path, last_turn_only: bool = False) -> Pairs:
    """Each answer with its references from all the files, in the order of the first."""
    reference_file = reference_files[0]
    answers, truths = _read(hypothesis_file), _read_references(reference_files)
    if truths[0].dialog is None and answers[0].dialog is None and any("\t" in (each.text or "") for each in answers):
        _refuse_columns(hypothesis_file, answers)
    if any(answer.text is None for answer in answers):
        raise UserError(f"{hypothesis_file}: this is a file of references. Name it second, after the hypotheses.")
    everything = max(len(answers), len(truths))
    by_id = answers[0].dialog is not None and truths[0].dialog is not None
    if by_id:
        dialogs = {truth.dialog for truth in truths}
        if all(answer.position is None for answer in answers) or all(answer.id in dialogs for answer in answers):
            # Whole dialogs are named, even if an id happens to end in a colon and a number.
            answers = [replace(answer, dialog=answer.id, position=None) for answer in answers]
            truths = [replace(truth, position=None) for truth in _last(t for t in truths if t.answers_last_question)]
        elif all(truth.position is None for truth in truths):
            answers = [replace(answer, position=None) for answer in _last(answers)]
        elif len(dialogs) == len(truths):
            last_turn_only = True
    if last_turn_only:
        answers, truths = _last(answers), _last(truths)
    left_out = max(len(answers), len(truths)) < everything

    pair = _pair_by_id if by_id else _pair_by_order
    pairs = pair(answers, truths, hypothesis_file, reference_file)
    if not pairs:
        raise UserError(f"{reference_file}: none of the turns to score has a reference text.")
    hypotheses, references = [answer.text or "" for answer, _ in pairs], [truth.references for _, truth in pairs]
    if count := sum(UNDISCLOSED in text for text in hypotheses):
        raise UserError(f"{hypothesis_file}: {count} of the answers are still {UNDISCLOSED}. Fill them in.")
    if count := sum(UNDISCLOSED in texts for texts in references):
        raise UserError(f"{reference_file}: {count} of the answers are {UNDISCLOSED}. Give the file of references.")
    return Pairs(hypotheses, references, left_out)


def _last(answers: Iterable[_Answer]) -> list[_Answer]:
    """The last answer of each dialog. A line of plain text is its own dialog."""
    last: dict[str | int, _Answer] = {}
    for number, answer in enumerate(answers):
        key = number if answer.dialog is None else answer.dialog
        last[key] = max(answer, last.get(key, answer), key=lambda each: each.position or 0)
    return list(last.values())


def _pair_by_id(
    answers: list[_Answer], truths: list[_Answer], hypothesis_file: Path, reference_file: Path
) -> list[tuple[_Answer, _Answer]]:
    given, known = {answer.id: answer for answer in answers}, {truth.id for truth in truths}
    scored = [truth for truth in truths if truth.references]
    problems = []
    if missing := [truth.id for truth in scored if truth.id not in given]:
        problems.append(f"it has no answer for {_some(missing)} of {reference_file}")
    if extra := [each for each in given if each not in known]:
        problems.append(f"{reference_file} has no reference for {_some(extra)}")
    if problems:
        raise UserError(f"{hypothesis_file}: {', and '.join(problems)}. Both files must cover the same turns.")
    return [(given[truth.id], truth) for truth in scored]


def _pair_by_order(
    answers: list[_Answer], truths: list[_Answer], hypothesis_file: Path, reference_file: Path
) -> list[tuple[_Answer, _Answer]]:
    # A dialog's turn that only shows items has no line of text, but a blank line keeps its place.
    answers, truths = ([each for each in side if each.references or each.dialog is None] for side in (answers, truths))
    while len(answers) > len(truths) and answers[-1].dialog is None and not (answers[-1].text or "").strip():
        answers.pop()
    if len(answers) != len(truths):
        raise UserError(
            f"{hypothesis_file} has {len(answers)} answers, but {reference_file} has {len(truths)} to score under this "
            "protocol. Plain text is matched by order, one answer a line, and an empty line is an empty answer."
        )
    return [(answer, truth) for answer, truth in zip(answers, truths, strict=True) if truth.references]


def _some(ids: list[str]) -> str:
    return f"the id '{ids[0]}'" + (f" and {len(ids) - 1} more" if ids[1:] else "")


def _refuse_columns(file: Path, answers: list[_Answer]) -> None:
    if all("\t" in each.text.strip() for each in answers if each.text and each.text.strip()):
        raise UserError(
            f"{file}: every line holds a tab, as if it had an id or several answers. Give one answer a line, or JSONL "
            'with "id" and "text".'
        )


def _read_references(files: Sequence[Path]) -> list[_Answer]:
    """Several files each give every answer one more reference."""
    first, *others = (_with_reference_columns(file, _read(file)) for file in files)
    for file, more in zip(files[1:], others, strict=True):
        if first[0].dialog is None and more[0].dialog is None:
            # Editors differ in the blank lines that they leave at the end.
            length = max(
                number
                for side in (first, more)
                for number, each in enumerate(side, 1)
                if each.references or number == 1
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


def _with_reference_columns(file: Path, truths: list[_Answer]) -> list[_Answer]:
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


def _read(file: Path) -> list[_Answer]:
    if file.suffix.lower() in (".csv", ".tsv", ".xlsx"):
        raise UserError(f'{file}: tables are not read. Give one answer a line, or JSONL with "id" and "text".')
    text = read_text(file)
    if text.strip() and (file.suffix.lower() in (".json", ".jsonl") or re.match(r'[\s\[]*\{\s*"', text)):
        answers = list(_json_answers(file, text))
    else:
        # Not `splitlines`, which also breaks at characters that an answer may hold.
        lines = re.sub(r"\r\n?", "\n", text).removesuffix("\n").split("\n") if text else []
        answers = [_Answer(line, (line,)) for line in lines]
    if not answers:
        raise UserError(f"{file}: this holds no answers.")
    counts = Counter(answer.id for answer in answers if answer.dialog is not None)
    if repeated := [each for each, count in counts.items() if count > 1]:
        raise UserError(f"{file}: there are several answers with {_some(repeated)}. Give each its own id.")
    return answers


def _json_answers(file: Path, text: str) -> Iterable[_Answer]:
    try:
        first, _ = json.JSONDecoder().raw_decode(text, len(text) - len(text.lstrip()))
    except (ValueError, RecursionError) as error:
        raise UserError(f"{file}: this is not valid JSON: {error}.") from None
    record = first[0] if isinstance(first, list) and first else first
    keys = record if isinstance(record, dict) else {}
    if "dialogs" in keys:
        return _avsd_answers(checked_record(read_json(file), _AvsdFile, file))
    if "annotations" in keys:
        return _coco_answers(checked_record(read_json(file), _CocoFile, file), file)
    return _dialog_answers(file) if "turns" in keys else _predicted_answers(file)


class _Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Prediction(_Record):
    id: str
    text: str | None = None
    references: tuple[str, ...] | None = None

    @model_validator(mode="after")
    def _has_a_text(self) -> Self:
        if not self.model_fields_set & {"text", "references"}:
            raise refuse("this key is required.", "text")
        return self


class _AvsdTurn(_Record):
    answer: str | tuple[str, ...]


class _AvsdDialog(_Record):
    image_id: str
    dialog: list[_AvsdTurn]


class _AvsdFile(_Record):
    dialogs: list[_AvsdDialog]


class _CocoImage(_Record):
    id: str
    name: str


class _CocoCaption(_Record):
    image_id: str
    caption: str


class _CocoFile(_Record):
    images: list[_CocoImage]
    annotations: list[_CocoCaption]


def _predicted_answers(file: Path) -> Iterator[_Answer]:
    for _, place, record in json_records(file):
        prediction = checked_record(record, _Prediction, place)
        text = (prediction.text or "") if "text" in prediction.model_fields_set else None
        references = (text or "",) if prediction.references is None else prediction.references
        turn = re.fullmatch(r"(.*):(0|[1-9][0-9]{0,8})", prediction.id)
        yield _Answer(text, references, turn[1], int(turn[2])) if turn else _Answer(text, references, prediction.id)


def _dialog_answers(file: Path) -> Iterator[_Answer]:
    for dialog in read_dialogs(file):
        asked_last = next_reply(dialog, {}).id
        for example in examples_of(dialog, {}):
            turn = dialog.turns[position := len(example.turns)]
            yield _Answer(turn.text, turn.truths(), dialog.id, position, example.id == asked_last)


def _avsd_answers(content: _AvsdFile) -> Iterator[_Answer]:
    last_turns_only = all(len(video.dialog) == 1 for video in content.dialogs)
    # DSTC10 lists six references for the scored turn. The turns before it are only its history.
    has_lists = any(isinstance(turn.answer, tuple) for video in content.dialogs for turn in video.dialog)
    seen: Counter[str] = Counter()
    for video in content.dialogs:
        dialog = video.image_id + _repeat_suffix(video.image_id, seen)
        for number, turn in enumerate(video.dialog):
            position = None if last_turns_only else 2 * number + 1
            if isinstance(turn.answer, tuple):
                yield _Answer(None, turn.answer, dialog, position)
            elif not has_lists or turn is video.dialog[-1]:
                yield _Answer(turn.answer, (turn.answer,), dialog, position)


def _coco_answers(content: _CocoFile, file: Path) -> Iterator[_Answer]:
    """The references of DSTC7 and DSTC8, where an "image" named `<video>_<k>` is answer k."""
    captions: dict[str, list[str]] = {}
    for annotation in content.annotations:
        captions.setdefault(annotation.image_id, []).append(annotation.caption)
    seen: Counter[str] = Counter()
    for image in content.images:
        if not (name := re.fullmatch(r"(.+)_([0-9]{1,9})", image.name)) or image.id not in captions:
            raise UserError(f"{file}: the image '{image.name}' needs a caption, and a name like <video>_<turn>.")
        dialog = name[1] + _repeat_suffix(image.name, seen)
        yield _Answer(None, tuple(captions[image.id]), dialog, 2 * int(name[2]) + 1)


def _repeat_suffix(name: str, seen: Counter[str]) -> str:
    seen[name] += 1
    return f"#{seen[name]}" if seen[name] > 1 else ""
