"""Pairs answers with their references: by id or, where a side has none, by order."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from mmdialog import UserError
from mmdialog_plugins.answer_files.answer import Answer
from mmdialog_plugins.answer_files.reading import read_answers, read_references, some_ids


@dataclass(frozen=True)
class Pairs:
    hypotheses: list[str]
    references: list[tuple[str, ...]]
    last_turns_only: bool
    """Whether earlier answers were left out, because of the protocol or because one file lacks them."""


def read_pairs(hypothesis_file: Path, *reference_files: Path, last_turn_only: bool = False) -> Pairs:
    """Each answer with its references from all the files, in the order of the first."""
    reference_file = reference_files[0]
    answers, truths = read_answers(hypothesis_file), read_references(reference_files)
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
    if marks := [answer.withheld for answer, _ in pairs if answer.withheld]:
        raise UserError(f"{hypothesis_file}: {len(marks)} of the answers are still {marks[0]}. Fill them in.")
    if marks := [truth.withheld for _, truth in pairs if truth.withheld]:
        raise UserError(f"{reference_file}: {len(marks)} of the answers are {marks[0]}. Give the file of references.")
    return Pairs(hypotheses, references, left_out)


def _last(answers: Iterable[Answer]) -> list[Answer]:
    """The last answer of each dialog. A line of plain text is its own dialog."""
    last: dict[str | int, Answer] = {}
    for number, answer in enumerate(answers):
        key = number if answer.dialog is None else answer.dialog
        last[key] = max(answer, last.get(key, answer), key=lambda each: each.position or 0)
    return list(last.values())


def _pair_by_id(
    answers: list[Answer], truths: list[Answer], hypothesis_file: Path, reference_file: Path
) -> list[tuple[Answer, Answer]]:
    given, known = {answer.id: answer for answer in answers}, {truth.id for truth in truths}
    scored = [truth for truth in truths if truth.references]
    problems = []
    if missing := [truth.id for truth in scored if truth.id not in given]:
        problems.append(f"it has no answer for {some_ids(missing)} of {reference_file}")
    if extra := [each for each in given if each not in known]:
        problems.append(f"{reference_file} has no reference for {some_ids(extra)}")
    if problems:
        raise UserError(f"{hypothesis_file}: {', and '.join(problems)}. Both files must cover the same turns.")
    return [(given[truth.id], truth) for truth in scored]


def _pair_by_order(
    answers: list[Answer], truths: list[Answer], hypothesis_file: Path, reference_file: Path
) -> list[tuple[Answer, Answer]]:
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


def _refuse_columns(file: Path, answers: list[Answer]) -> None:
    if all("\t" in each.text.strip() for each in answers if each.text and each.text.strip()):
        raise UserError(
            f"{file}: every line holds a tab, as if it had an id or several answers. Give one answer a line, or JSONL "
            'with "id" and "text".'
        )
