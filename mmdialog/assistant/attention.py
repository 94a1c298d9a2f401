"""What a model's encoders and fusions attended to while it read a dialog."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from mmdialog.core.dialog import Example, Utterance
from mmdialog.core.encoded import Encoded, Memory
from mmdialog.data.history import question_of
from mmdialog.model.section import Section
from mmdialog.model.skeleton import DialogModel
from mmdialog.nn.precision import evaluating, inference

Over = Literal["text", "item", "stream", "inputs"]


@dataclass(frozen=True)
class Attention:
    name: str
    """The encoder's name in the recipe; for a fusion, its section's."""
    over: Over
    """What the encoder reads, or a fusion's `inputs`."""
    utterance: Utterance
    """The utterance that was being read; in `grounding`, the question."""
    weights: tuple[float, ...]
    labels: tuple[str, ...] | None
    """One for each weight, if the component names the members of its set."""


def attention_of(model: DialogModel, example: Example) -> list[Attention]:
    """The history's attention, oldest first, then the grounding's. Weights that are all equal are left out."""
    with evaluating(model.modules()), inference(model.device):
        utterances, of_utterances, memory = model.read([example])
    found: list[Attention] = []
    if model.utterance:
        for row, utterance in enumerate(utterances):
            found += _in_section(model.utterance, of_utterances, row, utterance, utterance)
    if model.grounding:
        found += _in_section(model.grounding, memory, 0, example, Utterance(question_of(example)))
    return [each for each in found if len(set(each.weights)) > 1]


def _in_section(section: Section[Any], outputs: Memory, row: int, read: Any, shown: Utterance) -> Iterator[Attention]:
    for name, slot in zip(section.names, section.slots, strict=True):
        if value := section.value(read, slot):
            yield Attention(name, slot.encoder.reads, shown, *_members(outputs[name], row, slot.encoder.labels(value)))
    yield Attention(section.name, "inputs", shown, *_members(outputs[section.name], row, section.fused))


def _members(
    encoded: Encoded, row: int, labels: Sequence[str] | None
) -> tuple[tuple[float, ...], tuple[str, ...] | None]:
    """One row's weights without padding, and the labels if they fit them."""
    if encoded.weights is None:
        return (), None
    weights = encoded.weights[row]
    if encoded.mask is not None and encoded.mask.shape == encoded.weights.shape:
        weights = weights[encoded.mask[row]]
    # An encoder may inherit labels for a set other than the one that it weighs.
    if labels and len(labels) <= len(weights) and not weights[len(labels) :].any():
        return tuple(weights[: len(labels)].tolist()), tuple(labels)
    return tuple(weights.tolist()), None
