"""What the model reads, as its own chat template writes it."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from mmdialog import Example, Turn, UserError
from mmdialog_plugins.lm_decoder.prompts import Prompts, Tokens, with_products
from mmdialog_plugins.lm_decoder.tokeniser import Tokeniser

Message = dict[str, Any]
_TRIAL = "Trial"


class ChatPrompts(Prompts):
    def __init__(self, tokeniser: Tokeniser, texts: Sequence[str], max_tokens: int, processor: Any) -> None:
        """`processor` is the tokenizer or the processor of transformers that holds the template."""
        super().__init__(tokeniser, texts, max_tokens)
        self.processor = processor
        markup = [*(token.content for token in tokeniser.added.values() if token.content.strip()), *self._slots()]
        self._markup = re.compile(f"(?=(?:{'|'.join(map(re.escape, markup))}))(.)")
        question, answer = (self._message(role, _TRIAL, (), "") for role in ("user", "assistant"))
        prompt, whole = self._rendered([question]), self._rendered([question, answer], is_prompt=False)
        before, _, after = whole.rpartition(_TRIAL)
        lead = before.removeprefix(prompt)
        self._lead = lead if lead.isspace() else ""
        self.end = next((each for each in tokeniser.encode_marked_up(after) if each in tokeniser.special), self.end)

    def context(self, example: Example) -> Tokens:
        return self.fitted(example)[1]

    def fitted(self, example: Example) -> tuple[Example, Tokens]:
        """As much of the example as fits, and its tokens."""
        if len(whole := self._ids(example)) <= self.max_tokens:
            return example, Tokens(whole)
        share = self.max_tokens // 2 // max(len(self.texts), 1)
        texts = {name: self._part(text, slice(share)) for name, text in example.texts.items() if name in self.texts}
        is_cut = {name: len(text) < len(example.texts[name]) for name, text in texts.items()}
        example = replace(example, texts=texts)
        starts = range(len(example.turns) - 1)
        first = bisect_left(starts, True, key=lambda at: len(self._ids(self.from_turn(example, at))) <= self.max_tokens)
        example, is_cut["conversation"] = self.from_turn(example, first), first > 0
        while (excess := len(ids := self._ids(example)) - self.max_tokens) > 0:
            if not (example.turns and (text := example.turns[-1].text)):
                raise UserError(f"Even with no words, this dialog takes {len(ids):,} tokens. Raise `max_tokens`.")
            shorter = text[max(len(self._part(text, slice(excess))), 1) :].lstrip()
            last = example.turns[-1].model_copy(update={"text": shorter})
            example = replace(example, turns=(*example.turns[:-1], last))
            is_cut["message"] = True
        return example, Tokens(ids, list(filter(is_cut.get, is_cut)))

    def reply(self, text: str) -> list[int]:
        return [*self.tokeniser.encode_marked_up(self._lead + self._as_text(text)), self.end]

    def text_of(self, ids: list[int]) -> str:
        return self.tokeniser.decode(ids).strip()

    def _ids(self, example: Example) -> list[int]:
        return self.tokeniser.encode_marked_up(self._rendered(self._messages(example)))

    def _messages(self, example: Example) -> list[Message]:
        """Many templates want the user first, and the speakers in alternation."""
        opening = Turn(speaker="user", text="\n".join(self.named_texts(example).values()))
        turns = with_products([opening, *example.turns], example)
        messages: list[Message] = []
        for speaker, group in groupby(turns, key=lambda pair: pair[0].speaker):
            own = list(group)
            text = "\n".join(line for turn, products in own for line in (turn.text, *products) if line)
            photos = [file for turn, _ in own for file in turn.images]
            role, clip = "user" if speaker == "user" else "assistant", "" if messages else example.clip
            messages.append(self._message(role, self._as_text(text), photos, clip))
        return messages

    def _message(self, role: str, text: str, photos: Sequence[str], clip: str) -> Message:
        return {"role": role, "content": "[photo]\n" * len(photos) + text}

    def _slots(self) -> list[str]:
        """What the template writes where a photo or a clip belongs."""
        return []

    def _rendered(self, messages: list[Message], is_prompt: bool = True) -> str:
        return str(self.processor.apply_chat_template(messages, add_generation_prompt=is_prompt, tokenize=False))

    def _as_text(self, text: str) -> str:
        """A space breaks up whatever would be read as one of the template's own tokens."""
        return self._markup.sub(r"\1 ", text)

    def _part(self, text: str, tokens: slice) -> str:
        return self.text_of(self.tokeniser.encode_marked_up(self._as_text(text))[tokens])
