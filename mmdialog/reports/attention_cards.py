"""Arranges attention for the report: by kind, with a card for each utterance."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from mmdialog.assistant.attention import Attention
from mmdialog.core.dialog import Utterance

_CARDS = 6
_BARS = 8
_COLUMNS = 100
_KINDS = {"text": "words", "item": "attributes", "stream": "time", "inputs": "modalities"}

Cards = dict[Utterance, list[Attention]]


class Member(NamedTuple):
    label: str
    weight: float


def attention_cards(by_example: Iterable[Sequence[Attention]]) -> dict[str, Cards]:
    """For each kind that occurs, each example's latest utterance that has it."""
    kinds: dict[str, Cards] = {kind: {} for kind in (*_KINDS.values(), "other")}
    for found in by_example:
        for kind, cards in kinds.items():
            if (of_kind := [each for each in found if _kind(each) == kind]) and len(cards) < _CARDS:
                latest = of_kind[-1].utterance
                cards.setdefault(latest, [each for each in of_kind if each.utterance == latest])
    return {kind: cards for kind, cards in kinds.items() if cards}


def heaviest(attention: Attention) -> list[Member]:
    """The members with the most weight, in their own order."""
    assert attention.labels
    rows = sorted(np.argsort(attention.weights)[-_BARS:])
    return [Member(attention.labels[row], attention.weights[row]) for row in rows]


def columns(attention: Attention) -> list[float]:
    """Heights from 0 to 1. In a long set, a column is the heaviest of several neighbours."""
    parts = np.array_split(np.array(attention.weights), min(len(attention.weights), _COLUMNS))
    top = max(attention.weights) or 1.0
    return [float(part.max() / top) for part in parts]


def _kind(attention: Attention) -> str:
    return _KINDS[attention.over] if attention.labels or attention.over == "stream" else "other"
