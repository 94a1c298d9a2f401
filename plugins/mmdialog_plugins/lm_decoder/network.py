"""A model of transformers, with soft tokens among its inputs and adapters among its weights."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from mmdialog.nn import Linear, as_table

# Each batch has a shape of its own, and cuDNN's backend would build a plan for every one.
_BACKENDS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class Network(nn.Module):
    """In its inputs, the token -1 - n stands for row n of `soft`."""

    def __init__(self, model: Any) -> None:
        from transformers.activations import NewGELUActivation

        super().__init__()
        self.model = model
        self.has_encoder = bool(model.config.is_encoder_decoder)
        self.config = model.get_decoder().config if self.has_encoder else model.config.get_text_config()
        self.vocabulary_size = len(model.get_output_embeddings().weight)
        # Past the second of these, rotary positions are rescaled by the longest text of a batch.
        self.max_tokens = self.limit("max_position_embeddings", "original_max_position_embeddings")
        as_table(model.get_output_embeddings())
        for name, module in list(model.named_modules()):
            if type(module) is nn.Linear:
                module.__class__ = Linear
            elif type(module) is NewGELUActivation:  # The same function, in one operation where that takes eight.
                model.set_submodule(name, nn.GELU(approximate="tanh"))

    @property
    def reader(self) -> Any:
        """The stack of layers that reads a prompt."""
        return self.model.get_encoder() if self.has_encoder else self.model.get_decoder()

    @property
    def embedding(self) -> nn.Embedding:
        embedding: nn.Embedding = (self.reader if self.has_encoder else self.model).get_input_embeddings()
        return embedding

    def limit(self, *names: str) -> float:
        """The lowest of these settings of the model."""
        rotary = getattr(self.config, "rope_parameters", None) or {}
        return min(getattr(self.config, each, rotary.get(each)) or torch.inf for each in names)

    def forward(self, tokens: Tensor, soft: Tensor | None, read: Tensor | None = None, **inputs: Any) -> Tensor:
        """(read, vocabulary): the logits at the places in `read`, counted through all rows, or at every place."""

        def only_read(_: nn.Module, states: tuple[Tensor]) -> Tensor:
            flat = states[0].flatten(0, 1)
            return (flat if read is None else flat.index_select(0, read))[None]

        with self.reading(tokens, soft) as ids, self.model.get_output_embeddings().register_forward_pre_hook(only_read):
            logits: Tensor = self.model(input_ids=ids, use_cache=False, **inputs).logits.squeeze(0)
        return logits

    @contextmanager
    def reading(self, tokens: Tensor, soft: Tensor | None) -> Iterator[Tensor]:
        """The ids to give the model. When it first embeds them, or the last of them, the soft tokens are put in.

        Passing `inputs_embeds` would be simpler, but models such as Gemma 4 look the ids up again in each layer.
        """

        def substitute(_: nn.Module, __: Any, vectors: Tensor) -> Tensor:
            assert soft is not None
            hook.remove()
            own = tokens[:, -vectors.shape[1] :, None]
            rows = soft.index_select(0, (-1 - own).clamp(min=0).flatten()).view_as(vectors)
            return torch.where(own < 0, rows.to(vectors.dtype), vectors)

        with ExitStack() as held:
            held.enter_context(sdpa_kernel(_BACKENDS))
            if soft is not None:
                hook = held.enter_context(self.embedding.register_forward_hook(substitute))
            yield tokens.clamp(min=0)

    @contextmanager
    def attending_with(self, name: str) -> Iterator[None]:
        """With a function of transformers' `AttentionInterface` in place of the decoder's own attention."""
        before, self.config._attn_implementation = self.config._attn_implementation, name
        try:
            yield
        finally:
            self.config._attn_implementation = before

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """Autocast remembers only the casts of trainable weights, and would cast frozen ones again for each token."""
        frozen = nn.ParameterList(each for each in self.parameters() if not each.requires_grad).requires_grad_()
        try:
            with torch.no_grad():
                yield
        finally:
            frozen.requires_grad_(False)

    def layers(self) -> nn.ModuleList:
        return next(each for each in self.reader.modules() if isinstance(each, nn.ModuleList))

    def without_dropout(self) -> None:
        """Attention keeps its rate as a plain number."""
        for module in self.model.modules():
            if isinstance(module, nn.Dropout):
                module.p = 0.0
            for name, value in vars(module).items():
                if name.endswith(("dropout", "layerdrop")) and isinstance(value, float):
                    setattr(module, name, 0.0)

    def add_adapters(self, rank: int, dropout: float) -> None:
        """Freeze the model, and give each linear layer that would have learned, but the last, a low-rank update."""
        from peft import LoraConfig, inject_adapter_in_model

        frozen = [
            name.removesuffix(".weight") for name, each in self.model.named_parameters() if not each.requires_grad
        ]
        adapters = LoraConfig(
            r=rank, lora_alpha=rank, lora_dropout=dropout, target_modules="all-linear", exclude_modules=frozen or None
        )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "fan_in_fan_out")  # peft finds the right value by itself.
            inject_adapter_in_model(adapters, self.model)
