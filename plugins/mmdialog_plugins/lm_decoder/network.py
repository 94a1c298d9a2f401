"""A transformers model that runs on prefix trees."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from mmdialog import UserError
from mmdialog.nn import Linear, as_table
from mmdialog_plugins.lm_decoder.attention import TreeAttention, tree_attention
from mmdialog_plugins.lm_decoder.packing import Tree, pack

_ATTENTION = "mmdialog_trees"
# Within all of these, a window hides nothing, and rotary positions are not rescaled by the longest text of a batch.
_LIMITS = "max_position_embeddings", "original_max_position_embeddings", "sliding_window", "attention_chunk_size"


class Network(nn.Module):
    def __init__(self, model: Any) -> None:
        from transformers import AttentionInterface

        super().__init__()
        AttentionInterface.register(_ATTENTION, tree_attention)
        self.model = model
        self.config = model.config.get_text_config()
        self.vocabulary_size, self.width = model.get_input_embeddings().weight.shape
        limits = getattr(self.config, "rope_parameters", None) or {}
        self.max_tokens: float = min((getattr(self.config, each, limits.get(each)) or torch.inf) for each in _LIMITS)
        self._attend_with(_ATTENTION)
        as_table(model.get_output_embeddings())
        for module in model.modules():
            if type(module) is nn.Linear:
                module.__class__ = Linear

    def forward(
        self,
        tokens: Tensor,
        positions: Tensor,
        trees: TreeAttention,
        soft: Tensor | None = None,
        read: Tensor | None = None,
    ) -> Tensor:
        """(read, vocabulary): the logits after the tokens at `read`, or after all. Token -1 - n is row n of `soft`."""
        vectors = self.model.get_input_embeddings()(tokens.clamp(min=0))
        if soft is not None:
            vectors = torch.where(tokens[:, None] < 0, soft.index_select(0, (-1 - tokens).clamp(min=0)), vectors)
        logits: Tensor = self.model(
            inputs_embeds=vectors[None],
            position_ids=positions[None],
            use_cache=False,
            logits_to_keep=0 if read is None else read,
            trees=trees,
        ).logits
        return logits.squeeze(0)

    def add_adapters(self, rank: int, dropout: float) -> None:
        """Freeze the model, and give each linear layer but the last a low-rank update (Hu et al. 2021)."""
        from peft import LoraConfig, inject_adapter_in_model

        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "fan_in_fan_out")  # peft finds the right value by itself.
            adapters = LoraConfig(r=rank, lora_alpha=rank, lora_dropout=dropout, target_modules="all-linear")
            inject_adapter_in_model(adapters, self.model)

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """Autocast remembers only the casts of trainable weights, and would cast frozen ones again for each token."""
        frozen = nn.ParameterList(each for each in self.parameters() if not each.requires_grad).requires_grad_()
        try:
            with torch.no_grad():
                yield
        finally:
            frozen.requires_grad_(False)

    @torch.no_grad()
    def require_exact_trees(self, place: str) -> None:
        """Refuse a model whose results on a tree differ from its own plain ones: a recurrent one, or one with ALiBi."""
        sequences = [[1, 2, 3, 4, 5, 6], [1, 2, 7, 8, 9, 3]]
        tree = Tree()
        for number, sequence in enumerate(sequences):
            tree.add(number, sequence, tree.shared_with(sequence))
        packed = pack([tree])
        try:
            self._attend_with("eager")
            plain = self.model(input_ids=torch.tensor(sequences[1:]), use_cache=False).logits[0]
            self._attend_with(_ATTENTION)
            trees = TreeAttention(packed.masks())
            logits = self(packed.tokens, packed.positions, trees, read=torch.tensor(tree.paths[1]))
            is_exact = trees.layer > 0 and (logits - plain).abs().max() <= 1e-3 * plain.std()
        except (NotImplementedError, TypeError, ValueError, RuntimeError, KeyError):
            is_exact = False
        if not is_exact:
            raise UserError(
                f"{place}: '{self.config.model_type}' models cannot share a dialog's tokens between its replies.\n"
                "Choose one made of plain causal attention, such as Llama, SmolLM, Qwen, Mistral or GPT-2."
            )

    def _attend_with(self, name: str) -> None:
        self.config._attn_implementation = name
