"""Dialogs, the items in them, and the examples that a model learns from."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, NonNegativeFloat, model_validator

from mmdialog.core.errors import UserError
from mmdialog.core.offers import Sale, Variant, read_price
from mmdialog.core.options import Options

Split = Literal["train", "valid", "test"]

MAX_TURNS = 1000
MAX_TURN_CHARACTERS = 20_000
MAX_NAMED_TEXT_CHARACTERS = 100_000
MAX_SHOWN = 100
"""Of items, and of photos, in one turn."""
MAX_NEGATIVES = 10_000
MAX_REFERENCES = 100

_SPEAKER_ALIASES = {"assistant": "system"}


def _speaker(value: Any) -> Any:
    name = str(value).strip().lower()
    return _SPEAKER_ALIASES.get(name, name)


def _file_name(value: Any) -> Any:
    if isinstance(value, str) and "\0" in value:
        raise ValueError("a file's name cannot hold a null character.")
    return os.fspath(value) if isinstance(value, os.PathLike) else value


FileName = Annotated[str, BeforeValidator(_file_name)]


def _without_nulls(record: dict[str, Any], depth: int = 1) -> dict[str, Any]:
    """Tables give every row the keys of all, even within `texts` and `relevance`."""
    return {
        key: _without_nulls(value, depth - 1) if depth and isinstance(value, dict) else value
        for key, value in record.items()
        if value is not None
    }


class _Record(Options):
    model_config = ConfigDict(str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _null_means_absent(cls, value: Any) -> Any:
        return _without_nulls(value) if isinstance(value, dict) else value


class Turn(_Record):
    """What one speaker says and shows."""

    speaker: Annotated[Literal["user", "system"], BeforeValidator(_speaker)]
    text: str = ""
    images: tuple[FileName, ...] = ()
    """The speaker's own photos. They carry no category or attributes."""
    items: tuple[str, ...] = ()
    """Ids of the catalog products shown, in order."""
    negatives: tuple[str, ...] = ()
    """Ids of products that would have been wrong here."""
    negative_texts: tuple[str, ...] = ()
    """Wrong replies, among which `text` is ranked."""
    relevance: dict[str, NonNegativeFloat] = Field(default_factory=dict)
    """Grades by product id, against which a search is scored. Default: 1 for each of `items`."""
    references: tuple[str, ...] = ()
    """The texts that a reply is scored against, where they are more than `text`."""
    tag: str = ""
    """A label by which scores are broken down."""
    context_only: bool = False
    """True for a system turn that later replies may read, but that is neither learned nor scored."""

    @property
    def is_example(self) -> bool:
        return self.speaker == "system" and not self.context_only

    def truths(self) -> tuple[str, ...]:
        """The texts that a reply in this turn's place is scored against."""
        return self.references or ((self.text,) if self.text else ())

    def grades(self) -> dict[str, float]:
        """The products that a search in this turn's place should find."""
        return {key: grade for key, grade in (self.relevance or dict.fromkeys(self.items, 1.0)).items() if grade}

    def __hash__(self) -> int:
        return hash((self.speaker, self.text, self.images, self.items))

    def candidates(self, most_negatives: int | None = None) -> tuple[str, ...]:
        """The first item, then the distinct negatives; empty when the turn poses no ranking task."""
        negatives = [each for each in dict.fromkeys(self.negatives) if each not in self.items]
        return (self.items[0], *negatives[:most_negatives]) if self.items and negatives else ()

    def reply_candidates(self) -> tuple[str, ...]:
        """The text, then the negative texts; empty when the turn poses no reply ranking."""
        return (self.text, *self.negative_texts) if self.text and self.negative_texts else ()


class Dialog(_Record):
    """A conversation, and what it is grounded in."""

    id: str = ""
    turns: tuple[Turn, ...]
    texts: dict[str, str] = Field(default_factory=dict)
    """Named texts, such as a caption."""
    streams: dict[str, FileName] = Field(default_factory=dict)
    """Named `.npy` files of shape (time, width)."""
    clip: FileName = ""
    """A video file. A model reads it by itself, or through extractors."""
    subject: str = ""
    """What the dialog is about, such as a video's id. Training may not share one with another split."""

    def within_limits(self, place: str) -> Self:
        """This dialog, or an error that starts with `place` and names the part that is too large."""
        for key, size, most, unit in self._sizes():
            if size > most:
                raise UserError(f"{place}: {key}: {size:,} {unit}, but the limit is {most:,}. Shorten or split it.")
        return self

    def _sizes(self) -> Iterator[tuple[str, int, int, str]]:
        yield "turns", len(self.turns), MAX_TURNS, "turns"
        for name, text in self.texts.items():
            yield f"texts.{name:.40}", len(text), MAX_NAMED_TEXT_CHARACTERS, "characters"
        for number, turn in enumerate(self.turns):
            yield f"turns.{number}.text", len(turn.text), MAX_TURN_CHARACTERS, "characters"
            if turn.images or turn.items or _has_truths(turn):
                yield f"turns.{number}.images", len(turn.images), MAX_SHOWN, "photos"
                yield f"turns.{number}.items", len(turn.items), MAX_SHOWN, "items"
                yield f"turns.{number}.negatives", len(turn.negatives), MAX_NEGATIVES, "negatives"
                yield f"turns.{number}.relevance", len(turn.relevance), MAX_NEGATIVES, "grades"
                yield f"turns.{number}.references", len(turn.references), MAX_REFERENCES, "references"
                yield f"turns.{number}.negative_texts", len(turn.negative_texts), MAX_NEGATIVES, "negative texts"
                for key, texts in {"references": turn.references, "negative_texts": turn.negative_texts}.items():
                    yield f"turns.{number}.{key}", max(map(len, texts), default=0), MAX_TURN_CHARACTERS, "characters"

    def relative_to(self, folder: str | os.PathLike[str]) -> Self:
        """This dialog with its file names made absolute, starting from `folder`."""

        def locate(name: str) -> str:
            return name and os.path.abspath(os.path.join(folder, name))

        turns = tuple(
            turn.model_copy(update={"images": tuple(map(locate, turn.images))}) if turn.images else turn
            for turn in self.turns
        )
        streams = {name: locate(file) for name, file in self.streams.items()}
        return self.model_copy(update={"turns": turns, "streams": streams, "clip": locate(self.clip)})


@dataclass(frozen=True, slots=True)
class Item:
    """A catalog product, or (with no id) a user's own photo."""

    id: str = ""
    title: str = ""
    taxonomy: tuple[str, ...] = ()
    """Categories from the broadest to the narrowest."""
    attributes: dict[str, str] = field(default_factory=dict, hash=False)
    """Several values of one key, such as a product's sizes, are joined by ", "."""
    photo: str = ""
    price: str = ""
    """What a shopper pays today, as they see it. With variants, the lowest of those in stock."""
    link: str = ""
    tags: tuple[str, ...] = field(default=(), repr=False)
    details: str = field(default="", repr=False)
    """The shop's own text about it. No trained model reads this."""
    in_stock: bool | None = field(default=None, repr=False)
    """None where the shop does not say."""
    sale: Sale | None = field(default=None, repr=False)
    variants: tuple[Variant, ...] = field(default=(), repr=False)
    decimal_mark: str = field(default="", repr=False)
    """Set only where a price such as "1.299" has three decimals."""

    @property
    def amount(self) -> float | None:
        """The number in `price`."""
        return read_price(self.price, self.decimal_mark)[0]

    @property
    def currency(self) -> str:
        """The sign or the code in `price`, if it has one."""
        return read_price(self.price, self.decimal_mark)[1]

    def on(self, day: date) -> Self:
        """This product with the prices of that day."""
        if any(each.sale for each in self.variants):
            variants = tuple(each.on(day) for each in self.variants)
            return replace(self, variants=variants).priced_as(variants)
        return replace(self, price=self.sale.price_on(day)) if self.sale else self

    def priced_as(self, variants: Iterable[Variant]) -> Self:
        """This product at the lowest price of these variants. Those that are sold out count only if all are."""
        prices = [
            (each.in_stock is False, amount, each.price)
            for each in variants
            if (amount := read_price(each.price, self.decimal_mark)[0]) is not None
        ]
        return replace(self, price=min(prices)[2]) if prices else self

    def values_of(self, key: str) -> list[str]:
        """Each of an attribute's values by itself. Empty if the product lacks it."""
        return self.attributes[key].split(", ") if key in self.attributes else []

    def labels(self) -> list[tuple[str, str]]:
        """Each attribute's key with each of its values."""
        return [(key, value) for key in self.attributes for value in self.values_of(key)]

    @property
    def description(self) -> str:
        """The words by which a ranking candidate is read: its title, its keys and values, and its tags."""
        return " ".join([self.title, *(f"{key} {value}" for key, value in self.attributes.items()), *self.tags]).strip()


@dataclass(frozen=True, slots=True)
class Utterance:
    """A text with at most one item."""

    text: str = ""
    item: Item | None = None


@dataclass(frozen=True, slots=True)
class Example:
    """One reply to make: all that came before it and, while training or scoring, the true turn."""

    turns: tuple[Turn, ...]
    target: Turn | None = None
    texts: Mapping[str, str] = field(default_factory=dict)
    streams: Mapping[str, str] = field(default_factory=dict)
    catalog: Mapping[str, Item] = field(default_factory=dict, repr=False)
    dialog_id: str = ""
    clip: str = ""

    @property
    def id(self) -> str:
        """The dialog's id and the reply's position among its turns, counted from 0."""
        return f"{self.dialog_id}:{len(self.turns)}"

    def product(self, item_id: str) -> Item:
        """The product with this id. One that the catalog lacks has no features."""
        return self.catalog.get(item_id) or Item(id=item_id)

    def without_target(self) -> Self:
        return replace(self, target=None)


def _has_truths(turn: Turn) -> bool:
    return bool(turn.negatives or turn.negative_texts or turn.references or turn.relevance or turn.tag)


def _as_context(turn: Turn) -> Turn:
    return (
        Turn(speaker=turn.speaker, text=turn.text, images=turn.images, items=turn.items) if _has_truths(turn) else turn
    )


def examples_of(dialog: Dialog, catalog: Mapping[str, Item]) -> Iterator[Example]:
    """One example for each system turn that is not `context_only`."""
    context = tuple(map(_as_context, dialog.turns))
    for position, turn in enumerate(dialog.turns):
        if turn.is_example:
            yield Example(context[:position], turn, dialog.texts, dialog.streams, catalog, dialog.id, dialog.clip)


def next_reply(dialog: Dialog, catalog: Mapping[str, Item]) -> Example:
    """The example that answers the dialog's last user turn. System turns after it are left out."""
    dialog.within_limits(f"Dialog {dialog.id}" if dialog.id else "The dialog")
    turns = list(map(_as_context, dialog.turns))
    while turns and turns[-1].speaker == "system":
        turns.pop()
    return Example(tuple(turns), None, dialog.texts, dialog.streams, catalog, dialog.id, dialog.clip)
