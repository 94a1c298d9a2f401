"""The decoder."""

import math
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from mmdialog import (
    Corpus,
    DecodeOptions,
    Dropout,
    Example,
    Hypothesis,
    Loss,
    Memory,
    Setup,
    TextDecoder,
    UserError,
)
from mmdialog.nn import ModelName, cross_entropy
from mmdialog_plugins.lm_decoder.attention import TreeAttention
from mmdialog_plugins.lm_decoder.loading import load_model
from mmdialog_plugins.lm_decoder.network import Network
from mmdialog_plugins.lm_decoder.packing import Pack, grow_trees, pack
from mmdialog_plugins.lm_decoder.prompts import Prompts, Tokeniser
from mmdialog_plugins.lm_decoder.search import PromptBatch, collate_prompts, search


class PackedBatch(NamedTuple):
    """A pack, and the target tokens in it."""

    pack: Pack
    read: Tensor
    """(targets,): the node before each target token. Logits are computed only there."""
    following: Tensor
    reply_of_token: Tensor
    is_learned: Tensor
    """(targets,): 0 past `max_reply_tokens`. Those tokens count in `log_prob`, but not in the loss."""


class Replies(NamedTuple):
    batches: list[PackedBatch]
    unread: Tensor
    """(replies,): how many of each one's tokens were left out."""


class LmDecoder(TextDecoder):
    """A pretrained causal language model, which reads the dialog as text and its `inputs` as soft tokens."""

    class Options(TextDecoder.Options):
        type: Literal["lm"] = "lm"
        inputs: tuple[str, ...] = ()
        """What it reads as soft tokens: `context`, `grounding`, or grounding encoders by name."""
        model: ModelName = "HuggingFaceTB/SmolLM2-135M-Instruct"
        """A causal model of transformers: its name on the Hugging Face hub, or a folder."""
        texts: tuple[str, ...] = ()
        """The dialog's named texts that it reads, such as `caption`."""
        soft_tokens: PositiveInt = 1
        """How many tokens each input becomes."""
        lora: PositiveInt | None = None
        """The rank of LoRA adapters, which are then all of the model that learns. Default: train every weight."""
        lora_dropout: Dropout = 0.0
        max_tokens: int = Field(default=768, ge=16)
        """The most tokens read before a reply. Beyond it, the oldest turns are left out."""
        max_reply_tokens: PositiveInt = 128
        """The most tokens of a reply that are learned or written."""

    def __init__(self, options: Options, setup: Setup, widths: Mapping[str, int]) -> None:
        super().__init__(options, setup, widths)
        self.options, self.place, self.texts = options, setup.place, options.texts
        model, self._saved = load_model(options.model, setup)
        self.tokeniser = Tokeniser(self._saved)
        self.prompts = Prompts(self.tokeniser, options.texts, options.max_tokens)
        self.network = Network(model)
        self.soft_tokens = len(options.inputs) * options.soft_tokens
        if setup.pretrained:
            self.network.require_exact_trees(f"{setup.place}.model")
        if (needed := options.max_tokens + self.soft_tokens + options.max_reply_tokens) > self.network.max_tokens:
            raise UserError(
                f"{setup.place}: '{options.model}' attends to {self.network.max_tokens:,} tokens at most, but "
                f"max_tokens, max_reply_tokens and the soft tokens add up to {needed:,}. Lower them."
            )
        if options.lora:
            self.network.add_adapters(options.lora, options.lora_dropout)
        width = self.network.width
        self.projections = nn.ModuleList(nn.Linear(widths[name], options.soft_tokens * width) for name in self.inputs)
        if self.inputs:
            # Soft tokens start at the size of the model's own.
            self.soft_norm = nn.LayerNorm(width)
            nn.init.constant_(self.soft_norm.weight, model.get_input_embeddings()(torch.arange(100)).std().item())
        self.train()

    def prepare(self, corpus: Corpus) -> None:
        corpus.cache_fit([self.options.as_data(), self._saved["tokenizer"]], self._count_cuts)

    def collate(self, examples: Sequence[Example]) -> Replies | PromptBatch:
        prompts = [self._prompt(example, row) for row, example in enumerate(examples)]
        if not any(example.target for example in examples):
            return collate_prompts(prompts)
        wholes = [self.prompts.reply(example.target.text if example.target else "") for example in examples]
        learned = self.options.max_reply_tokens + 1
        targets = [
            whole[: learned if self.training else int(min(len(whole), self.network.max_tokens - len(prompt) + 1))]
            for prompt, whole in zip(prompts, wholes, strict=True)
        ]
        batches = []
        for trees in grow_trees([prompt + target[:-1] for prompt, target in zip(prompts, targets, strict=True)]):
            tokens: list[tuple[int, int, int, int]] = []
            start = 0
            for tree in trees:
                for row, path in tree.paths.items():
                    pairs = enumerate(zip(path[-len(targets[row]) :], targets[row], strict=True))
                    tokens += [(start + node, token, row, place < learned) for place, (node, token) in pairs]
                start += len(tree.tokens)
            batches.append(PackedBatch(pack(trees), *torch.tensor(tokens).T.contiguous()))
        return Replies(batches, torch.tensor([len(whole) - len(targets[row]) for row, whole in enumerate(wholes)]))

    def loss(self, memory: Memory, collated: Replies) -> dict[str, Loss]:
        learned = torch.cat([batch.is_learned for batch in collated.batches])
        return {"text": Loss((self._cross_entropies(memory, collated) * learned).sum(), learned.sum())}

    def log_prob(self, memory: Memory, collated: Replies) -> Tensor:
        by_token = self._cross_entropies(memory, collated)
        replies = torch.cat([batch.reply_of_token for batch in collated.batches])
        # A token beyond the model's window counts as a blind guess.
        guessed = collated.unread.to(by_token.dtype) * math.log(self.network.vocabulary_size)
        return -guessed.index_add(0, replies, by_token)

    def generate(
        self, memory: Memory, collated: PromptBatch, options: DecodeOptions, n_best: int
    ) -> list[list[Hypothesis]]:
        tokeniser = self.tokeniser
        options = options.model_copy(update={"max_length": min(options.max_length, self.options.max_reply_tokens)})
        size = self.network.vocabulary_size
        banned = [*(each for each in tokeniser.special if each < size), *range(tokeniser.size, size)]
        with self.network.decoding():
            searched = search(self.network, collated, self._soft(memory), tokeniser.end, banned, options, n_best)
        lists = []
        for found in searched:
            best: dict[str, float] = {}  # Different tokens may spell the same text.
            for ids, score in found:
                best.setdefault(tokeniser.decode(ids), score)
            lists.append([Hypothesis(*each) for each in best.items()])
        return lists

    def _cross_entropies(self, memory: Memory, collated: Replies) -> Tensor:
        soft, by_token = self._soft(memory), []
        for packed, read, following, *_ in collated.batches:
            logits = self.network(packed.tokens, packed.positions, TreeAttention(packed.masks()), soft, read)
            by_token.append(cross_entropy(logits, following))
        return torch.cat(by_token)

    def _prompt(self, example: Example, row: int) -> list[int]:
        """Soft tokens differ from reply to reply, so they come as late as they can: on the reply's own branch."""
        *shared, last = self.prompts.context(example).ids
        return [*shared, *(-1 - row * self.soft_tokens - number for number in range(self.soft_tokens)), last]

    def _soft(self, memory: Memory) -> Tensor | None:
        """(replies * soft tokens, width)"""
        if not self.inputs:
            return None
        parts = [project(memory[name].vector) for name, project in zip(self.inputs, self.projections, strict=True)]
        soft: Tensor = self.soft_norm(torch.cat(parts, dim=1).view(-1, self.network.width).to(self.soft_norm.weight))
        return soft

    def _count_cuts(self, corpus: Corpus) -> None:
        for split in ("train", "valid", "test"):
            for example in corpus.examples(split):
                if self.prompts.context(example).is_cut:
                    corpus.findings.count(f"contexts that are cut to {self.place}.max_tokens", example.id)
                if example.target and len(self.prompts.reply(example.target.text)) > self.options.max_reply_tokens + 1:
                    corpus.findings.count(f"replies that are cut to {self.place}.max_reply_tokens", example.id)
