"""Turns one MMD dialog's records into turns."""

from collections.abc import Iterator
from itertools import groupby

from mmdialog import Findings, Turn
from mmdialog_plugins.mmd.photos import Photos
from mmdialog_plugins.mmd.records import TurnRecord, Utterance


def turns_of(records: list[TurnRecord], dialog_id: str, photos: Photos, findings: Findings) -> Iterator[Turn]:
    """The turns that say or show something. A system turn's tag is the type of the question that it answers."""
    shown: set[str] = set()
    tag = ""
    for speaker, run in groupby(_spoken(records, dialog_id, findings), key=lambda record: record.speaker.lower()):
        if speaker == "user":
            tag = ""
        for record in run:
            if speaker == "user":
                tag = record.question_type or tag
                turn = _user_turn(record.utterance, shown, photos, findings)
            else:
                turn = _system_turn(record.utterance, tag)
                shown.update(turn.items)
                if turn.items and not turn.negatives:
                    findings.count("replies that show products but have no negatives, so are not ranked", dialog_id)
            if turn.text or turn.items or turn.images:
                yield turn


def _spoken(records: list[TurnRecord], dialog_id: str, findings: Findings) -> Iterator[TurnRecord]:
    for record in records:
        if record.utterance.nlg or record.utterance.images:
            if record.speaker.lower() in ("user", "system"):
                yield record
            else:
                findings.count("turns left out, as their speaker is neither user nor system", dialog_id)


def _user_turn(said: Utterance, shown: set[str], photos: Photos, findings: Findings) -> Turn:
    """An image that the system has not shown is the user's own photo, and must not reveal a product's record."""
    if not said.images:
        return Turn(speaker="user", text=said.nlg)
    own = []
    for url in said.images:
        if url in shown:
            continue
        if file := photos.file_of(url):
            own.append(file)
        else:
            findings.count("users' own photos left out, as they have no file", url)
    return Turn(speaker="user", text=said.nlg, items=tuple(u for u in said.images if u in shown), images=tuple(own))


def _system_turn(said: Utterance, tag: str) -> Turn:
    if not said.images:
        return Turn(speaker="system", text=said.nlg, tag=tag)
    negatives = tuple(url for url in said.false_images if url not in said.images)
    return Turn(speaker="system", text=said.nlg, items=said.images, negatives=negatives, tag=tag)
