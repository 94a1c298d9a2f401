"""A language model as the decoder."""

from collections.abc import Mapping, Sequence
from typing import Literal

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from mmdialog import Example, Memory, Setup
from mmdialog.nn import ModelName, from_files
from mmdialog_plugins.lm_decoder.base import PretrainedDecoder
from mmdialog_plugins.lm_decoder.chat_prompts import ChatPrompts
from mmdialog_plugins.lm_decoder.loading import language_model, load_network
from mmdialog_plugins.lm_decoder.prompts import PlainPrompts, SourcePrompts
from mmdialog_plugins.lm_decoder.remembering import Prefixes


class LmDecoder(PretrainedDecoder):
    """A pretrained language model, which reads the dialog as text and its `inputs` as soft tokens."""

    class Options(PretrainedDecoder.Options):
        type: Literal["lm"] = "lm"
        inputs: tuple[str, ...] = ()
        """What it reads as soft tokens: `context`, `grounding`, or grounding encoders by name."""
        model: ModelName = "HuggingFaceTB/SmolLM2-135M-Instruct"
        """A causal or encoder-decoder model of transformers: its name on the Hugging Face hub, or a folder."""
        chat_template: bool = False
        """Write the dialog with the model's chat template. An instruction-tuned model then needs no training."""
        soft_tokens: PositiveInt = 1
        """How many tokens each input becomes."""

    def __init__(self, options: Options, setup: Setup, widths: Mapping[str, int]) -> None:
        network, saved = load_network(options.model, setup, language_model, options.chat_template)
        super().__init__(options, setup, widths, network, saved)
        reading = self.tokeniser, options.texts, options.max_tokens
        if options.chat_template:
            self.prompts = ChatPrompts(*reading, from_files(saved["processor"], "AutoTokenizer"))
        else:
            self.prompts = (SourcePrompts if network.has_encoder else PlainPrompts)(*reading)
        self.prefixes = Prefixes(options.cache_mb * 10**6)
        self._soft_in_a_prompt = len(options.inputs) * options.soft_tokens
        self.finish_building(self._soft_in_a_prompt)
        width = network.embedding.embedding_dim
        self.projections = nn.ModuleList(nn.Linear(widths[name], options.soft_tokens * width) for name in self.inputs)
        if self.inputs:
            # Soft tokens start at the size of the model's own.
            self.soft_norm = nn.LayerNorm(width)
            nn.init.constant_(self.soft_norm.weight, network.embedding(torch.arange(100)).std().item())

    def prompts_for(self, examples: Sequence[Example]) -> tuple[list[list[int]], None]:
        """Soft tokens differ from reply to reply, so they come as late as they can: on the reply's own branch."""
        count, prompts = self._soft_in_a_prompt, []
        for row, example in enumerate(examples):
            *shared, last = self.prompts.context(example).ids
            prompts.append([*shared, *(-1 - row * count - number for number in range(count)), last])
        return prompts, None

    def soft_tokens(self, memory: Memory, seen: Tensor | None) -> Tensor | None:
        """(replies * soft tokens, width)"""
        if not self.inputs:
            return None
        parts = [project(memory[name].vector) for name, project in zip(self.inputs, self.projections, strict=True)]
        weight = self.soft_norm.weight
        soft: Tensor = self.soft_norm(torch.cat(parts, dim=1).view(-1, len(weight)).to(weight))
        return soft
