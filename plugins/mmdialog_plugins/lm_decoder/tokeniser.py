"""Between text and a pretrained model's tokens. Text that spells a special token stays text."""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Any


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
        self.added = self._backend.get_added_tokens_decoder()
        self.special = {self.start, self.end, *(number for number, token in self.added.items() if token.special)}
        self._markers = self.special - {saved.get("unknown")}
        self.line_break = self._ids("\n")[-1:] or [self.start]
        # A dialog's turns come up again for each of its replies.
        self.encode = lru_cache(maxsize=4096)(self._encode)

    def __reduce__(self) -> tuple[Any, ...]:
        return Tokeniser, (self._saved,)

    def decode(self, ids: list[int]) -> str:
        return str(self._backend.decode(ids))

    def encode_marked_up(self, text: str) -> list[int]:
        """For a chat template's output, whose special tokens are meant. White space stays as it is."""
        return list(self._marked_up.encode(text, add_special_tokens=False).ids)

    def frame(self) -> tuple[list[int], list[int]]:
        """The special tokens that the model is used to before a text, and those after it."""
        encoded = self._backend.encode("a")
        own = [place for place, is_added in enumerate(encoded.special_tokens_mask) if not is_added]
        return encoded.ids[: own[0]], encoded.ids[own[-1] + 1 :]

    @cached_property
    def _marked_up(self) -> Any:
        return self._backend.from_str(self._backend.to_str())

    def _encode(self, text: str) -> list[int]:
        """The text on one line. A space comes first, so that its first word has the same tokens as anywhere else."""
        ids = self._ids("".join(f" {word}" for word in text.split()))
        # Some vocabularies also hold their special tokens as ordinary pieces.
        return [part for each in ids for part in (self._spelled(each) if each in self._markers else [each])]

    def _spelled(self, token: int) -> list[int]:
        letters = self._backend.id_to_token(token) or ""
        return [each for letter in letters for each in self._ids(letter) if each not in self.special]

    def _ids(self, text: str) -> list[int]:
        ids: list[int] = self._backend.encode(text, add_special_tokens=False).ids
        return ids
