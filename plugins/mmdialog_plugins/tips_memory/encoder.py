"""The memory network (after Sukhbaatar et al. 2015), with a key and a value for each tip."""

import re
from collections.abc import Sequence
from typing import Literal

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from mmdialog import Encoded, Encoder, RecipePath, Setup
from mmdialog.nn import masked_softmax, pad_ids
from mmdialog_plugins.tips_memory.tips import mined_tips, read_tips


class TipsMemory(Encoder):
    """Looks up what goes with the things that the user and the context speak of.

    u_0 = A(question) + W query;  p = softmax_i(u . A(one_i) + log strength_i);  u_{h+1} = u_h + sum_i p_i C(other_i)
    """

    class Options(Encoder.Options):
        type: Literal["tips_memory"] = "tips_memory"
        source: str | None = "question"
        query: str | None = "context"
        tips: RecipePath | None = None
        """Lines such as `footwear , jacket , 718`. Default: the kinds that follow each other in training dialogs."""
        hidden: PositiveInt = 128
        hops: PositiveInt = 2

    reads = "text"
    takes_query = "always"
    ones: Tensor
    others: Tensor
    log_strengths: Tensor

    def __init__(self, options: Options, setup: Setup, query_width: int) -> None:
        super().__init__(options, setup, query_width)
        if file := options.tips:
            tips = setup.asset(setup.place, lambda _: read_tips(file))
        else:
            tips = setup.asset(setup.place, mined_tips, settings="mined tips")
        words = dict.fromkeys(word for one, other, _ in tips for word in _words(f"{one} {other}"))
        self.word_ids = {word: word_id for word_id, word in enumerate(words, 1)}
        self.register_buffer("ones", self.collate([one for one, _, _ in tips]))
        self.register_buffer("others", self.collate([other for _, other, _ in tips]))
        self.register_buffer("log_strengths", torch.tensor([float(strength) for _, _, strength in tips]).log())
        self.width, self.hops = options.hidden, options.hops
        self.keys = nn.EmbeddingBag(len(words) + 1, self.width, mode="sum", padding_idx=0)
        self.values = nn.EmbeddingBag(len(words) + 1, self.width, mode="sum", padding_idx=0)
        # A word then matches itself with a score near 4, and others near 0.
        for bag in (self.keys, self.values):
            bag.weight.data *= 2 / self.width**0.5
        self.project = nn.Linear(query_width, self.width)

    def collate(self, values: Sequence[str]) -> Tensor:
        return pad_ids([[self.word_ids[w] for w in _words(text) if w in self.word_ids] for text in values]).ids

    def encode(self, table: Tensor) -> Tensor:
        bags: Tensor = self.keys(table)
        return bags

    def read(self, rows: Tensor, index: Tensor, query: Tensor | None) -> Encoded:
        keys, values = self.keys(self.ones), self.values(self.others)
        state = rows.index_select(0, index) + self.project(query)
        for _ in range(self.hops):
            state = state + masked_softmax(state @ keys.T + self.log_strengths) @ values
        return Encoded(state)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
