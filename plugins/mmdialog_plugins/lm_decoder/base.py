"""What the language-model decoders share: they differ only in their prompts and their soft tokens."""

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from pydantic import Field, NonNegativeInt, PositiveInt
from torch import Tensor

from mmdialog import (
    Corpus,
    DecodeOptions,
    Dropout,
    Example,
    Hypothesis,
    Loss,
    Memory,
    OnText,
    Setup,
    TextDecoder,
    UserError,
)
from mmdialog.nn import ModelName, Sequences, cross_entropy, sampling_seeds
from mmdialog_plugins.lm_decoder.generating import Search, generate
from mmdialog_plugins.lm_decoder.loading import Saved
from mmdialog_plugins.lm_decoder.network import Network
from mmdialog_plugins.lm_decoder.prompts import Prompts
from mmdialog_plugins.lm_decoder.remembering import Prefixes
from mmdialog_plugins.lm_decoder.scoring import Pass, causal_layout, seq2seq_layout, with_targets
from mmdialog_plugins.lm_decoder.shared_sources import FAMILIES, search_with_shared_sources
from mmdialog_plugins.lm_decoder.tokeniser import Tokeniser
from mmdialog_plugins.lm_decoder.trees.forward import trees_halve_the_work
from mmdialog_plugins.lm_decoder.trees.search import search_on_trees

_CACHED_TOKENS_WORTH_A_FAST_PATH = 60_000
"""transformers copies a padded prompt for each hypothesis at each step. About here, that doubles the time."""


class Replies(NamedTuple):
    passes: list[Pass]
    unread: Tensor
    """(replies,): how many of each one's tokens were left out."""
    seen: Tensor | None
    """Soft tokens that were computed while collating."""


@dataclass(frozen=True)
class Unanswered:
    prompts: list[list[int]]
    seeds: list[int]
    seen: Tensor | None


class PretrainedDecoder(TextDecoder):
    class Options(TextDecoder.Options):
        inputs: tuple[str, ...] = ()
        model: ModelName
        texts: tuple[str, ...] = ()
        """The dialog's named texts that it reads, such as `caption`."""
        lora: PositiveInt | None = None
        """The rank of LoRA adapters, which are then all of the model that learns. Default: train every weight."""
        lora_dropout: Dropout = 0.0
        frozen_layers: NonNegativeInt = 0
        """The embedding and so many of the first layers do not learn. With an encoder, these are the encoder's."""
        dropout: bool = True
        """False turns the model's own dropout off, which saves much time on a CPU."""
        max_turns: PositiveInt | None = None
        """How many of the latest turns are read. Default: all that fit in `max_tokens`."""
        max_tokens: int = Field(default=768, ge=16)
        """The most tokens read before a reply. Beyond it, the oldest turns are left out."""
        max_reply_tokens: PositiveInt = 128
        """The most tokens of a reply that are learned or written."""
        cache_mb: NonNegativeInt = 512
        """The memory in which the beginnings of conversations are kept for their follow-ups, with any frames."""

    prompts: Prompts
    prefixes: Prefixes

    def __init__(
        self, options: Options, setup: Setup, widths: Mapping[str, int], network: Network, saved: Saved
    ) -> None:
        super().__init__(options, setup, widths)
        self.options: Any = options
        self.place, self.texts, self.network, self._saved = setup.place, options.texts, network, saved
        self.tokeniser = Tokeniser(saved)
        start = self.tokeniser.start
        self._decoder_start = [start, *(each for each in self.tokeniser.frame()[0] if each != start)]
        # A tree's mask knows no window.
        windows = "sliding_window", "attention_chunk_size"
        self._tree_window = network.limit(*windows) if saved["is_exact_on_trees"] else 0

    def finish_building(self, soft_tokens: int = 0) -> None:
        """Check the lengths, and choose what learns."""
        options, network = self.options, self.network
        lengths = options.max_tokens + soft_tokens, options.max_reply_tokens
        if (needed := max(lengths) if network.has_encoder else sum(lengths)) > network.max_tokens:
            raise UserError(
                f"{self.place}: '{options.model}' attends to {network.max_tokens:,} tokens at most, but max_tokens, "
                f"max_reply_tokens and any soft tokens need {needed:,}. Lower them."
            )
        if options.frozen_layers:
            layers = network.layers()
            if options.frozen_layers > (most := len(layers) if network.has_encoder else len(layers) - 1):
                raise UserError(f"{self.place}.frozen_layers: at most {most} can be frozen in this model. Lower it.")
            layers[: options.frozen_layers].requires_grad_(False)
            network.embedding.requires_grad_(False)
        if not options.dropout:
            network.without_dropout()
        if options.lora:
            network.add_adapters(options.lora, options.lora_dropout)
        self.train()

    @abstractmethod
    def prompts_for(self, examples: Sequence[Example]) -> tuple[list[list[int]], Tensor | None]:
        """Each example's tokens, and any soft tokens that do not come from the memory."""

    def soft_tokens(self, memory: Memory, seen: Tensor | None) -> Tensor | None:
        return seen

    def prepare(self, corpus: Corpus) -> None:
        corpus.cache_fit([self.options.as_data(), self._saved["tokenizer"]], self._count_cuts)

    def collate(self, examples: Sequence[Example]) -> Replies | Unanswered:
        prompts, seen = self.prompts_for(list(map(self.latest_turns, examples)))
        if not any(example.target for example in examples):
            # A soft token's number depends on the batch.
            seeds = sampling_seeds([each for each in prompt if each >= 0] for prompt in prompts)
            return Unanswered(prompts, seeds, seen)
        wholes = [self.prompts.reply(example.target.text if example.target else "") for example in examples]
        learned, has_encoder = self.options.max_reply_tokens + 1, self.network.has_encoder
        starts = [self._decoder_start] * len(prompts) if has_encoder else prompts
        targets = [
            whole[: learned if self.training else int(min(len(whole), self.network.max_tokens - len(start) + 1))]
            for start, whole in zip(starts, wholes, strict=True)
        ]
        written = [start + target[:-1] for start, target in zip(starts, targets, strict=True)]
        layout = seq2seq_layout(prompts, written) if has_encoder else causal_layout(written, self._tree_window)
        unread = torch.tensor([len(whole) - len(target) for whole, target in zip(wholes, targets, strict=True)])
        return Replies([with_targets(inputs, places, targets, learned) for inputs, places in layout], unread, seen)

    def loss(self, memory: Memory, collated: Replies) -> dict[str, Loss]:
        learned = torch.cat([each.is_learned for each in collated.passes])
        return {"text": Loss((self._cross_entropies(memory, collated) * learned).sum(), learned.sum())}

    def log_prob(self, memory: Memory, collated: Replies) -> Tensor:
        by_token = self._cross_entropies(memory, collated)
        replies = torch.cat([each.reply_of_token for each in collated.passes])
        # A token beyond the model's window counts as a blind guess.
        guessed = collated.unread.to(by_token.dtype) * math.log(self.network.vocabulary_size)
        return -guessed.index_add(0, replies, by_token)

    def generate(
        self, memory: Memory, collated: Unanswered, options: DecodeOptions, n_best: int, on_text: OnText | None = None
    ) -> list[list[Hypothesis]]:
        def on_tokens(ids: list[int]) -> None:
            assert on_text
            on_text(self.prompts.text_of(ids).rstrip("\ufffd"))  # A character's bytes may take several tokens.

        options = options.model_copy(update={"max_length": min(options.max_length, self.options.max_reply_tokens)})
        size, end = self.network.vocabulary_size, self.prompts.end
        banned = [*(each for each in self.tokeniser.special - {end} if each < size), *range(self.tokeniser.size, size)]
        search = Search(options, n_best, end, banned, collated.seeds, on_tokens if on_text else None)
        soft = self.soft_tokens(memory, collated.seen)
        with self.network.decoding():
            searched = self._search(
                collated.prompts, None if soft is None else soft.to(self.network.model.device), search
            )
        lists = []
        for found in searched:
            hypotheses = [Hypothesis(self.prompts.text_of(ids), score) for ids, score in found]
            # Different tokens may spell the same text. Among samples, a repeat is meant.
            first = {each.text: each for each in reversed(hypotheses)}
            lists.append([each for each in hypotheses if options.temperature or first[each.text] is each])
        return lists

    def stream(self, memory: Memory, collated: Unanswered, options: DecodeOptions, on_text: OnText) -> list[Hypothesis]:
        [hypotheses] = self.generate(memory, collated, options, 1, on_text)
        on_text(hypotheses[0].text)
        return hypotheses

    def cuts(self, example: Example) -> Sequence[str]:
        return self.prompts.context(self.latest_turns(example)).cuts

    def latest_turns(self, example: Example) -> Example:
        most = self.options.max_turns
        return self.prompts.from_turn(example, max(len(example.turns) - most, 0)) if most else example

    def _search(self, prompts: list[list[int]], soft: Tensor | None, search: Search) -> Sequences:
        """A fast path is taken only where it is twice as fast: where many hypotheses or prompts share their tokens."""
        longest = max(map(len, prompts))
        is_wide = search.width * len(prompts) * longest >= _CACHED_TOKENS_WORTH_A_FAST_PATH
        if is_wide and self.network.has_encoder and self.network.config.model_type in FAMILIES:
            return search_with_shared_sources(self.network, prompts, soft, search, self._decoder_start)
        fits = longest + search.options.max_length <= self._tree_window
        if fits and (is_wide or trees_halve_the_work(prompts)):
            return search_on_trees(self.network, prompts, soft, search)
        if len(prompts) == 1 and not self.network.has_encoder:
            return self.prefixes.generate(self.network, prompts[0], soft, search)
        return generate(self.network, prompts, soft, search, self._decoder_start)

    def _cross_entropies(self, memory: Memory, collated: Replies) -> Tensor:
        soft = self.soft_tokens(memory, collated.seen)
        return torch.cat([cross_entropy(each.logits(self.network, soft), each.following) for each in collated.passes])

    def _count_cuts(self, corpus: Corpus) -> None:
        for split in ("train", "valid", "test"):
            for example in corpus.examples(split):
                if self.cuts(example):
                    corpus.findings.count(f"contexts that are cut to {self.place}.max_tokens", example.id)
                if example.target and len(self.prompts.reply(example.target.text)) > self.options.max_reply_tokens + 1:
                    corpus.findings.count(f"replies that are cut to {self.place}.max_reply_tokens", example.id)
