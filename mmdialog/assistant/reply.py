"""What an assistant answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from mmdialog.assistant.selecting import Found
from mmdialog.core.decoders import Hypothesis
from mmdialog.core.dialog import Item
from mmdialog.core.request import Request
from mmdialog.data.phrases import shown_value

_VALUES_IN_A_VARIANT = 2


@dataclass(frozen=True)
class ScoredItem:
    id: str
    score: float
    title: str = ""
    price: str = ""
    link: str = ""
    variant: str = ""
    """What tells it from the reply's other products of the same title, such as its colour."""


@dataclass(frozen=True)
class ShownFilter:
    label: str
    remove: str = ""
    """The message that lifts it, if the parser reads one."""


@dataclass(frozen=True)
class Reply:
    text: str
    items: list[ScoredItem]
    """Best first."""
    hypotheses: list[Hypothesis] = field(default_factory=list, repr=False)
    """The decoder's own list, best first, before any reranking. Empty where a writer did not use the decoder."""
    request: Request = field(default_factory=Request, repr=False)
    """What was understood."""
    suggestions: list[str] = field(default_factory=list, repr=False)
    """A few messages that the user might send next."""
    filters: list[ShownFilter] = field(default_factory=list, repr=False)
    """Those that are in force after this turn."""
    notes: list[str] = field(default_factory=list, repr=False)
    """What the user should know, such as that only a part of their message was read."""

    def as_data(self) -> dict[str, Any]:
        extras = {"suggestions": self.suggestions, "filters": list(map(_stated, self.filters)), "notes": self.notes}
        data = {"text": self.text, "items": list(map(_stated, self.items))}
        return data | {key: each for key, each in extras.items() if each}


def scored_items(found: Found) -> list[ScoredItem]:
    products = [item for item, _ in found]
    return [
        ScoredItem(item.id, score, item.title, item.price, item.link, _variant(item, products)) for item, score in found
    ]


def _variant(product: Item, shown: Sequence[Item]) -> str:
    """The shortest of its values that tell it from its namesakes, and failing those its id."""
    namesakes = [each for each in shown if product.title and each.title == product.title and each.id != product.id]
    telling: list[str] = []
    for key, value in sorted(product.attributes.items(), key=lambda pair: ", " in pair[1]):
        if len(alike := [each for each in namesakes if each.attributes.get(key) == value]) < len(namesakes):
            telling, namesakes = [*telling, shown_value(key, value)], alike
    text = ", ".join([*telling[:_VALUES_IN_A_VARIANT], *([product.id] if namesakes else [])])
    return text[:1].upper() + text[1:] if telling else text


def _stated(record: ScoredItem | ShownFilter) -> dict[str, Any]:
    return {key: value for key, value in vars(record).items() if value != ""}
