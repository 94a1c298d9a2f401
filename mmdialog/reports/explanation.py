"""The attention behind one reply, arranged for a person who asks why."""

from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Literal

from mmdialog.assistant.assistant import Assistant
from mmdialog.assistant.attention import Attention, attention_of
from mmdialog.core.dialog import Dialog, Utterance
from mmdialog.reports.attention_cards import columns, heaviest

_UTTERANCES = 12


@dataclass(frozen=True)
class Weighing:
    """How one encoder or fusion shared out its attention."""

    title: str
    shape: Literal["words", "bars", "strip"]
    """Every word of a text; the heaviest members of a named set; or a set in order, such as a stream's frames."""
    labels: list[str]
    weights: list[float]
    """Shares of the whole. In a strip they are heights, the tallest being 1, and there are no labels."""


@dataclass(frozen=True)
class Reading:
    """An utterance that the model read."""

    text: str
    """Left out where it is that of the reading above."""
    item: str
    """A product's title, "Your photo", or nothing."""
    item_id: str
    weighings: list[Weighing]


def explain(assistant: Assistant, dialog: Dialog) -> list[Reading]:
    """What the model attended to for its reply to `dialog`, the latest utterance first."""
    example = assistant.example_for(dialog)
    found = attention_of(assistant.model, example) if assistant.model else []
    readings = [_reading(utterance, list(group)) for utterance, group in groupby(found, lambda each: each.utterance)]
    latest = readings[::-1][:_UTTERANCES]
    return [*latest[:1], *(_without_repeats(reading, above) for above, reading in pairwise(latest))]


def _without_repeats(reading: Reading, above: Reading) -> Reading:
    """A turn that shows several items is read once for each, mostly with the same weights on its words."""
    if not (reading.item and above.item and reading.text == above.text):
        return reading
    new = [each for each in reading.weighings if each.shape != "words" or each not in above.weighings]
    return replace(reading, text="", weighings=new)


def _reading(utterance: Utterance, found: list[Attention]) -> Reading:
    item, weighings = utterance.item, list(map(_weighing, found))
    if item is None:
        return Reading(utterance.text, "", "", weighings)
    return Reading(utterance.text, item.title or item.id or "Your photo", item.id, weighings)


def _weighing(attention: Attention) -> Weighing:
    if attention.over == "stream":
        return Weighing(f"{attention.name}, over {len(attention.weights)} frames", "strip", [], columns(attention))
    if not attention.labels:
        return Weighing(f"{attention.name}, over {len(attention.weights)} members", "strip", [], columns(attention))
    if attention.over == "text":
        title = "words" if attention.name == "text" else f"{attention.name} words"
        return Weighing(title, "words", list(attention.labels), list(attention.weights))
    members = sorted(heaviest(attention), key=lambda member: -member.weight)
    title = "attributes" if attention.over == "item" else "modalities"
    return Weighing(title, "bars", [each.label for each in members], [each.weight for each in members])
