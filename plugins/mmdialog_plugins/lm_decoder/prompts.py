"""What the model reads, as tokens. A turn costs one token more than its text, where a chat template costs five."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from mmdialog import Example, Item, Turn


class Tokens(NamedTuple):
    ids: list[int]
    is_cut: bool


class Tokeniser:
    def __init__(self, saved: Mapping[str, Any]) -> None:
        from tokenizers import Tokenizer

        self._saved = saved
        self._backend = Tokenizer.from_str(saved["tokenizer"])
        self._backend.no_padding()
        self._backend.no_truncation()
        self._backend.encode_special_tokens = True  # That is, as ordinary text.
        self.start: int = saved["start"]
        self.end: int = saved["end"]
        self.size: int = self._backend.get_vocab_size()
        added = self._backend.get_added_tokens_decoder()
        self.special = {self.start, self.end, *(number for number, token in added.items() if token.special)}
        self.line_break = self._ids("\n")[-1:] or [self.start]
        # A dialog's turns come up again for each of its replies.
        self.encode = lru_cache(maxsize=4096)(self._encode)

    def __reduce__(self) -> tuple[Any, ...]:
        return Tokeniser, (self._saved,)

    def decode(self, ids: list[int]) -> str:
        return " ".join(self._backend.decode(ids).split())

    def _encode(self, text: str) -> list[int]:
        """The text on one line. A space comes first, so that its first word has the same tokens as anywhere else."""
        ids = self._ids("".join(f" {word}" for word in text.split()))
        # Some vocabularies also hold their special tokens as ordinary pieces.
        return [part for each in ids for part in (self._spelled(each) if each in self.special else [each])]

    def _spelled(self, token: int) -> list[int]:
        letters = self._backend.id_to_token(token) or ""
        return [each for letter in letters for each in self._ids(letter) if each not in self.special]

    def _ids(self, text: str) -> list[int]:
        ids: list[int] = self._backend.encode(text, add_special_tokens=False).ids
        return ids


class Prompts:
    """Writes each example so that it continues the one before it in its dialog, and their tokens can be shared."""

    def __init__(self, tokeniser: Tokeniser, texts: Sequence[str], max_tokens: int) -> None:
        self.tokeniser, self.texts, self.max_tokens = tokeniser, texts, max_tokens

    def context(self, example: Example) -> Tokens:
        """From two to `max_tokens` tokens. The example's target plays no part."""
        opening = [self.tokeniser.start, *self.tokeniser.line_break]
        texts = [self._line(f"{name}: {example.texts[name]}") for name in self.texts if example.texts.get(name)]
        whole = [*opening, *(token for text in texts for token in text), *self._turns(example, 0)]
        if len(whole) <= self.max_tokens:
            return Tokens(whole, False)
        for text in texts:
            share = self.max_tokens // 2 // len(texts)
            opening += text[:-1][: max(share - 1, 0)] + text[-1:][:share]
        room = self.max_tokens - len(opening)
        starts = range(len(example.turns) - 1)
        first = bisect_left(starts, True, key=lambda start: len(self._turns(example, start)) <= room)
        return Tokens(opening + self._turns(example, first)[-room:], True)

    def reply(self, text: str) -> list[int]:
        return [*self.tokeniser.encode(text), self.tokeniser.end]

    def _turns(self, example: Example, first: int) -> list[int]:
        ids: list[int] = []
        last_shown: tuple[str, ...] = ()
        for turn in example.turns[first:]:
            shown = [token for line in _shown(turn, example, last_shown) for token in self._line(line)]
            last_shown = turn.items or last_shown
            if turn.speaker == "user":
                ids += shown + self._line(turn.text)
            else:
                # The items follow the text, which was written without them.
                ids += [*self.tokeniser.encode(turn.text), self.tokeniser.end, *shown]
        return ids

    def _line(self, text: str) -> list[int]:
        return self.tokeniser.encode(text) + self.tokeniser.line_break


def _shown(turn: Turn, example: Example, last_shown: tuple[str, ...]) -> list[str]:
    photos = ["[photo]"] * len(turn.images)
    if turn.items and turn.items == last_shown:
        return [*photos, "[same]"]
    return photos + [f"[{place}] {_described(example.product(each))}" for place, each in enumerate(turn.items, 1)]


def _described(item: Item) -> str:
    attributes = {"price": item.price} | item.attributes
    parts = [item.title, *item.taxonomy[-1:], *(f"{key} {value}" for key, value in attributes.items() if value)]
    return "; ".join(filter(None, parts))
