"""Holds out dialogs for validation and test, by what they say and never by where they stand in a file."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Self

from pydantic import Field, model_validator

from mmdialog.core.dialog import Dialog, Split
from mmdialog.core.errors import UserError
from mmdialog.core.findings import Findings
from mmdialog.core.options import Options
from mmdialog.data.records import key_hash
from mmdialog.data.text import normalise_label

_HASHES = 2**64


class Shares(Options):
    valid: float = Field(0.1, ge=0)
    """The share of the training dialogs that is held out for validation, where no others are given. 0 takes none."""
    test: float = Field(0.1, ge=0)
    """The same for the test."""

    @model_validator(mode="after")
    def _leave_some_to_train_on(self) -> Self:
        if self.valid + self.test >= 1:
            raise ValueError("the shares must add up to less than 1. Write a tenth as 0.1.")
        return self

    def of(self, lacking: Collection[Split]) -> dict[Split, float]:
        """What to hold out for the splits that were not given."""
        shares: dict[Split, float] = {"test": self.test, "valid": self.valid}
        return {split: share for split, share in shares.items() if share and split in lacking}


def content_hash(dialog: Dialog) -> int:
    """Equal for duplicates, whatever their ids, labels, case and spacing. Splits and saved runs depend on its value.

    Files count by their names alone, so that moving a folder or scaling its photos moves no dialog to another split.
    """

    def names(files: Iterable[str]) -> list[str]:
        return [*map(os.path.basename, files)]

    said = [(turn.speaker, normalise_label(turn.text), turn.items, names(turn.images)) for turn in dialog.turns]
    return key_hash(ascii([said, sorted(dialog.texts.items()), sorted(names([dialog.clip, *dialog.streams.values()]))]))


def assign_splits(
    dialogs: Iterable[Dialog], shares: Mapping[Split, float], name: str, findings: Findings
) -> list[Split]:
    """Each dialog's split. `shares` has those to hold out, and `name` is what messages call the dialogs.

    Test takes the groups with the lowest hashes and validation the highest, so neither depends on the other's share.
    """
    groups, with_replies = _groups(dialogs)
    if len(with_replies) <= len(shares):
        raise UserError(
            f"{name}: too few dialogs to split into {', '.join(['train', *shares])}: {len(with_replies)} with a "
            "system turn, counting those with one subject or the same words once.\n"
            f"Add dialogs, or set {' and '.join(f'data.{split}' for split in shares)}."
        )
    remaining, held_out = sorted(with_replies), dict[int, Split]()
    for done, (split, share) in enumerate(shares.items()):
        distances = {group: group if split == "test" else _HASHES - 1 - group for group in remaining}
        remaining.sort(key=distances.__getitem__)
        drawn = sum(distance < share * _HASHES for distance in distances.values())
        # By chance, a small file could leave this split or a later one empty.
        count = min(max(drawn, 1), len(remaining) - len(shares) + done)
        held_out |= dict.fromkeys(remaining[:count], split)
        del remaining[:count]
    assigned = [held_out.get(group, "train") for group in groups]
    counts = Counter(assigned)
    parts = ", ".join(f"{counts[split]:,} {split}" for split in ("train", "valid", "test") if split in counts)
    findings.note(f"The {len(assigned):,} dialogs of {name} were split into {parts}.")
    return assigned


def _groups(dialogs: Iterable[Dialog]) -> tuple[list[int], set[int]]:
    """A hash for each dialog, shared by all that a subject or a duplicate links; and the hashes that have replies."""
    linked: dict[int, int] = {}

    def root(key: int) -> int:
        while key in linked:
            key = linked[key]
        return key

    subject_of: dict[int, int] = {}
    contents, has_replies = [], []
    for dialog in dialogs:
        contents.append(content := content_hash(dialog))
        has_replies.append(any(turn.is_example for turn in dialog.turns))
        if dialog.subject:
            subject = key_hash(dialog.subject)
            low, high = sorted([root(subject), root(subject_of.setdefault(content, subject))])
            if low != high:
                linked[high] = low
    groups = [root(subject_of.get(content, content)) for content in contents]
    return groups, {group for group, has_reply in zip(groups, has_replies, strict=True) if has_reply}
