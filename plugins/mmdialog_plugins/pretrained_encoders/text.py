"""Texts through a pretrained transformer."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import torch
from pydantic import Field
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from mmdialog import Encoded, Encoder, Setup
from mmdialog.data import Transcript, batched
from mmdialog.nn import ModelName, Padded, PretrainedFiles, evaluating, groups_by_length, inference, pad_ids, stacked
from mmdialog_plugins.pretrained_encoders.tower import PretrainedOptions, Tower

_MOST_CHARACTERS_IN_A_TOKEN = 16
_TOKENS_IN_A_FROZEN_BATCH = 4096


class Tokens(NamedTuple):
    groups: list[Padded]
    """The texts in groups of like length, so that little padding is computed."""
    places: Tensor


class States(NamedTuple):
    """What a frozen model gave."""

    states: Tensor
    mask: Tensor


class TextTower(Tower):
    within = "text_model"

    def describe(self, files: PretrainedFiles, whole: Any, has_pooler: bool) -> dict[str, Any]:
        network = self._part_of(whole)
        if network.main_input_name != "input_ids":
            raise files.refusal("does not read text")
        tokenizer = files.load("PreTrainedTokenizerFast" if files.settings("tokenizer.json") else "AutoTokenizer")
        # Where the tokenizer's files are missing, transformers makes one that has special tokens only.
        if not hasattr(tokenizer, "backend_tokenizer") or len(tokenizer) <= len(tokenizer.all_special_ids):
            raise files.refusal("has no tokenizer.json")
        return {
            "keeps_pooler": False,
            "tokenizer": tokenizer.backend_tokenizer.to_str(),
            "pools_first_token": files.pools_first_token(),
            "most_tokens": min(tokenizer.model_max_length, getattr(network.config, "max_position_embeddings", 2**20)),
        }

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        states: Tensor = self.network(input_ids=ids, attention_mask=mask.long()).last_hidden_state
        return states


class PretrainedText(Encoder):
    """A text's states in a pretrained transformer, and their mean. Of an encoder-decoder it takes the encoder."""

    class Options(PretrainedOptions):
        type: Literal["pretrained_text"] = "pretrained_text"
        model: ModelName = "sentence-transformers/all-MiniLM-L6-v2"
        """A model of transformers: its name on the Hugging Face hub, or a folder."""
        max_tokens: int = Field(default=128, ge=4)
        """Tokens read from one text, or as many as the model takes if that is less."""
        pooling: Literal["auto", "mean", "first"] = "auto"
        """`auto` is the mean, or the first token's state if sentence-transformers would take that."""

    reads = "text"

    def __init__(self, options: Options, setup: Setup, query_width: int | None) -> None:
        from tokenizers import Tokenizer

        super().__init__(options, setup, query_width)
        self.tower, self.place = TextTower.of(options, options.model, setup), setup.place
        described = self.tower.description
        self.width, self.max_tokens = (
            self.tower.network.config.hidden_size,
            min(options.max_tokens, described["most_tokens"]),
        )
        self.pools_first_token = (
            described["pools_first_token"] if options.pooling == "auto" else options.pooling == "first"
        )
        self.tokenizer = Tokenizer.from_str(described["tokenizer"])
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self._room = self.max_tokens - self.tokenizer.num_special_tokens_to_add(False)

    def collate(self, values: Sequence[str]) -> Tokens | States:
        texts = [tuple(self.tokenizer.post_process(self._read(text)).ids) or (0,) for text in values]
        if self.tower.is_frozen():
            mask = pad_ids(texts).mask
            return States(pad_sequence(self._frozen_states(texts), batch_first=True), mask)
        groups = groups_by_length([len(text) for text in texts])
        places = torch.tensor([row for rows in groups for row in rows]).argsort()
        return Tokens([pad_ids([texts[row] for row in rows]) for rows in groups], places)

    def encode(self, table: Tokens | States) -> Encoded:
        if isinstance(table, States):
            return self._pooled(*table)
        return stacked([self._pooled(self.tower(ids, mask), mask) for ids, mask in table.groups]).select(table.places)

    def cut(self, value: str) -> str | None:
        is_cut = len(value) > self._room and len(self.tokenizer.encode(value, add_special_tokens=False)) > self._room
        return f"a text cut at {self.max_tokens} tokens ({self.place}.max_tokens)" if is_cut else None

    def _read(self, text: str) -> Any:
        """The text's first tokens, or a transcript's last."""
        keeps_end, longest = isinstance(text, Transcript), self._room * _MOST_CHARACTERS_IN_A_TOKEN
        encoding = self.tokenizer.encode(text[-longest:] if keeps_end else text[:longest], add_special_tokens=False)
        encoding.truncate(self._room, direction="left" if keeps_end else "right")
        return encoding

    def _pooled(self, states: Tensor, mask: Tensor) -> Encoded:
        states = states * mask[..., None]
        vector = states[:, 0] if self.pools_first_token else states.sum(dim=1) / mask.sum(dim=1, keepdim=True)
        return Encoded(vector, states, mask)

    def _frozen_states(self, texts: Sequence[tuple[int, ...]]) -> list[Tensor]:
        known = {text: states for text in texts if (states := self.tower.recall(text)) is not None}
        new_by_length = defaultdict(list)
        for text in dict.fromkeys(text for text in texts if text not in known):
            new_by_length[len(text)].append(text)
        device = self.tower.network.device
        with evaluating(self.tower.modules() if new_by_length else ()), inference(device):
            for length, new in new_by_length.items():
                for batch in batched(new, max(1, _TOKENS_IN_A_FROZEN_BATCH // length)):
                    ids, mask = (each.to(device) for each in pad_ids(batch))
                    known.update(zip(batch, map(self.tower.remember, batch, self.tower(ids, mask).cpu()), strict=True))
        return [known[text] for text in texts]
