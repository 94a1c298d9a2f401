"""Generates through transformers, with the model's own attention and cache. This suits every model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from mmdialog import DecodeOptions
from mmdialog.nn import OnTokens, Sequences, State, Step, decode_tokens, pad_ids
from mmdialog_plugins.lm_decoder.network import Network


@dataclass(frozen=True)
class Search:
    """How tokens are chosen. Every path runs this one search, so all give the same replies."""

    options: DecodeOptions
    n_best: int
    end: int
    banned: Sequence[int]
    seeds: Sequence[int]
    on_tokens: OnTokens | None = None

    @property
    def width(self) -> int:
        """The most hypotheses of one reply that are alive at once."""
        return self.n_best if self.options.temperature else self.options.beam

    def run(self, step: Step, first: Tensor, state: State, order: Sequence[int]) -> Sequences:
        """`order` has the number of each row's prompt. The result is in the order of those numbers."""
        seeds = [self.seeds[number] for number in order]
        settings = self.end, self.banned, self.options, self.n_best, seeds, self.on_tokens
        found = dict(zip(order, decode_tokens(step, first, state, *settings), strict=True))
        return [found[number] for number in sorted(found)]


def generate(
    network: Network,
    prompts: Sequence[list[int]],
    soft: Tensor | None,
    search: Search,
    decoder_start: Sequence[int] = (),
    cache: Any = None,
) -> Sequences:
    """`decoder_start` is for a model with an encoder. A `cache` holds the beginning of a lone prompt, and grows."""
    from transformers import GenerationConfig

    def loop(model: Any, input_ids: Tensor, generation_config: Any, **inputs: Any) -> Sequences:
        del inputs["logits_processor"], inputs["stopping_criteria"]
        outputs = model._prefill(input_ids, generation_config, inputs)

        def step(tokens: Tensor, state: State) -> tuple[Tensor, State]:
            nonlocal inputs, outputs
            parents, ids = state[0], torch.cat([state[1], tokens[:, None]], dim=1)
            if ids.shape[1] > input_ids.shape[1]:
                inputs = model._update_model_kwargs_for_generation(outputs, inputs, network.has_encoder)
                if parents.tolist() != list(range(len(outputs.logits))):
                    inputs = _of_rows(inputs, parents)
                newest = model.prepare_inputs_for_generation(ids, next_sequence_length=1, **inputs)
                outputs = model(**newest)
            log_probs = outputs.logits[:, -1].log_softmax(dim=-1, dtype=torch.float32)
            return log_probs, (torch.arange(len(ids), device=ids.device), ids)

        start = torch.arange(len(input_ids), device=input_ids.device), input_ids[:, :-1]
        return search.run(step, input_ids[:, -1], start, range(len(prompts)))

    if network.has_encoder:
        tokens, mask = pad_ids(prompts)
        more = {"decoder_input_ids": torch.tensor([decoder_start] * len(prompts), device=network.model.device)}
    else:
        tokens, mask = (each.flip(1) for each in pad_ids([prompt[::-1] for prompt in prompts]))
        more = {} if cache is None else {"cache": cache}
    tokens, mask = tokens.to(network.model.device), mask.long().to(network.model.device)
    # The model's own settings, such as its beams or its shortest length, would be a second source of truth.
    network.model.generation_config = GenerationConfig(
        use_cache=True,
        max_new_tokens=search.options.max_length,
        eos_token_id=search.end,
        pad_token_id=search.end,
        decoder_start_token_id=next(iter(decoder_start), None),
    )
    with network.reading(tokens, soft) as ids:
        found: Sequences = network.model.generate(input_ids=ids, attention_mask=mask, custom_generate=loop, **more)
    return found


def _of_rows(value: Any, rows: Tensor) -> Any:
    """The model's inputs for the hypotheses that go on. A cache is changed in place."""
    if isinstance(value, Tensor):
        return value.index_select(0, rows if len(value) > 1 else torch.zeros_like(rows))
    if isinstance(value, dict):
        return type(value)(**{name: _of_rows(each, rows) for name, each in value.items()})
    if hasattr(value, "reorder_cache"):
        value.reorder_cache(rows)
    return value
