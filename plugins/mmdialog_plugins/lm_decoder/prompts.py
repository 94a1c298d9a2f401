"""What the model reads, as tokens, without a chat template. A turn costs one or two tokens more than its text."""

import re
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from mmdialog import Example, Item, Turn
from mmdialog_plugins.lm_decoder.tokeniser import Tokeniser

_DETACHED_PUNCTUATION = re.compile(r" ([.,?!])(?= |$)")


class Tokens(NamedTuple):
    ids: list[int]
    cuts: Sequence[str] = ()
    """As `TextDecoder.cuts`."""


class Prompts(ABC):
    def __init__(self, tokeniser: Tokeniser, texts: Sequence[str], max_tokens: int) -> None:
        self.tokeniser, self.texts, self.max_tokens = tokeniser, texts, max_tokens
        self.end = tokeniser.end

    @abstractmethod
    def context(self, example: Example) -> Tokens:
        """From two to `max_tokens` tokens. The example's target plays no part."""

    def reply(self, text: str) -> list[int]:
        return [*self.tokeniser.encode(text), self.end]

    def text_of(self, ids: list[int]) -> str:
        return " ".join(self.tokeniser.decode(ids).split())

    def from_turn(self, example: Example, first: int) -> Example:
        """The example without the turns before this one."""
        return replace(example, turns=example.turns[first:])

    def named_texts(self, example: Example) -> dict[str, str]:
        return {name: f"{name}: {example.texts[name]}" for name in self.texts if example.texts.get(name)}


class PlainPrompts(Prompts):
    """Writes each example so that it continues the one before it in its dialog, and their tokens can be shared."""

    def context(self, example: Example) -> Tokens:
        opening, closing = self._frame()
        texts = {name: self._line(text) for name, text in self.named_texts(example).items()}
        whole = [*opening, *(token for text in texts.values() for token in text), *self._turns(example, 0), *closing]
        if len(whole) <= self.max_tokens:
            return Tokens(whole)
        share = self.max_tokens // 2 // max(len(texts), 1)
        for text in texts.values():
            opening += text[:-1][: max(share - 1, 0)] + text[-1:][:share]
        room = self.max_tokens - len(opening) - len(closing)
        starts = range(len(example.turns) - 1)
        first = bisect_left(starts, True, key=lambda start: len(self._turns(example, start)) <= room)
        turns, is_cut = self._turns(example, first), {name: len(text) > share for name, text in texts.items()}
        is_cut |= {"conversation": first > 0, "message": len(turns) > room}
        return Tokens(opening + turns[-room:] + closing, list(filter(is_cut.get, is_cut)))

    def _frame(self) -> tuple[list[int], list[int]]:
        return [self.tokeniser.start, *self.tokeniser.line_break], []

    def _turns(self, example: Example, first: int) -> list[int]:
        ids: list[int] = []
        for turn, products in with_products(example.turns[first:], example):
            shown = [token for line in ["[photo]"] * len(turn.images) + products for token in self._line(line)]
            # The system's items follow its text, which was written without them.
            ids += shown + self._said(turn) if turn.speaker == "user" else self._said(turn) + shown
        return ids

    def _said(self, turn: Turn) -> list[int]:
        return self._line(turn.text) if turn.speaker == "user" else self.reply(turn.text)

    def _line(self, text: str) -> list[int]:
        return self.tokeniser.encode(text) + self.tokeniser.line_break


class SourcePrompts(PlainPrompts):
    """For the encoder of an encoder-decoder model. Many have no line break, so labels mark the speakers."""

    def _frame(self) -> tuple[list[int], list[int]]:
        before, after = self.tokeniser.frame()
        return before, self._line("A:") + after

    def _said(self, turn: Turn) -> list[int]:
        return self._line(f"{'Q' if turn.speaker == 'user' else 'A'}: {turn.text}")

    def _line(self, text: str) -> list[int]:
        # In a data set that is already split into words, each space before a mark would cost a token.
        return self.tokeniser.encode(_DETACHED_PUNCTUATION.sub(r"\1", text))


def with_products(turns: Sequence[Turn], example: Example) -> Iterator[tuple[Turn, list[str]]]:
    """Each turn, with a line for each product that it shows."""
    last_shown: tuple[str, ...] = ()
    for turn in turns:
        lines = [f"[{place}] {_described(example.product(each))}" for place, each in enumerate(turn.items, 1)]
        yield turn, ["[same]"] if turn.items and turn.items == last_shown else lines
        last_shown = turn.items or last_shown


def _described(item: Item) -> str:
    attributes = {"price": item.price} | item.attributes
    parts = [item.title, *item.taxonomy[-1:], *(f"{key} {value}" for key, value in attributes.items() if value)]
    return "; ".join(filter(None, parts))
