"""The fast path of encoder-decoder models: all the hypotheses of a reply attend to one copy of its source."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from mmdialog.nn import Sequences, State, pad_ids
from mmdialog_plugins.lm_decoder.generating import Search
from mmdialog_plugins.lm_decoder.network import Network
from mmdialog_plugins.lm_decoder.scoring import groups_for_passes

FAMILIES = ("t5", "mt5", "bart")
"""Those whose attention it is tested to match."""
_ATTENTION = "mmdialog_shared_sources"


class Sources(NamedTuple):
    mask: Tensor
    """(sources, tokens): False at padding."""
    of_row: Tensor
    """(hypotheses,): each one's source, in rising order."""
    rank: Tensor
    """(hypotheses,): its place among those of that source."""
    most: int
    """The most hypotheses that one source has."""


def search_with_shared_sources(
    network: Network, prompts: Sequence[list[int]], soft: Tensor | None, search: Search, decoder_start: list[int]
) -> Sequences:
    from transformers import AttentionInterface, DynamicCache, EncoderDecoderCache

    AttentionInterface.register(_ATTENTION, _attention)
    device, groups = network.model.device, groups_for_passes(prompts)
    order = [number for group in groups for number in group]
    rows: list[Tensor] = []
    for group in groups:
        tokens, real = (each.to(device) for each in pad_ids([prompts[number] for number in group]))
        with network.reading(tokens, soft) as ids:
            rows += network.reader(input_ids=ids, attention_mask=real.long()).last_hidden_state
    encoded = nn.utils.rnn.pad_sequence(rows, batch_first=True)
    mask = pad_ids([prompts[number] for number in order]).mask.to(device)
    cache: Any = EncoderDecoderCache(DynamicCache(), DynamicCache())

    def step(tokens: Tensor, state: State) -> tuple[Tensor, State]:
        nonlocal mask
        parents, of_row = state
        cache.self_attention_cache.reorder_cache(parents)
        live, compact = of_row.unique_consecutive(return_inverse=True)
        if 2 * len(live) <= len(mask):  # A few long replies should not keep every source in the product.
            cache.cross_attention_cache.reorder_cache(live)
            mask, of_row = mask[live], compact
        own = torch.arange(len(tokens), device=device)
        rank = own - torch.searchsorted(of_row, of_row)
        outputs = network.model(
            decoder_input_ids=tokens[:, None],
            encoder_outputs=(encoded,),
            cache=cache,
            use_cache=True,
            sources=Sources(mask, of_row, rank, int(rank.max()) + 1),
        )
        return outputs.logits[:, -1].log_softmax(dim=-1, dtype=torch.float32), (own, of_row)

    each_prompt = torch.arange(len(prompts), device=device)
    *forced, first = (torch.full_like(each_prompt, token) for token in decoder_start)
    with network.attending_with(_ATTENTION):
        for tokens in forced:
            step(tokens, (each_prompt, each_prompt))
        return search.run(step, first, (each_prompt, each_prompt), order)


def _attention(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    *,
    sources: Sources,
    scaling: float | None = None,
    position_bias: Tensor | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    """For one new token in each row. The hypotheses of a source stand where a row's several tokens would."""
    if module.is_causal:
        return scaled_dot_product_attention(query, key, value, position_bias, scale=scaling).transpose(1, 2), None
    grouped = query.new_zeros(len(key), sources.most, query.shape[1], query.shape[3])
    grouped[sources.of_row, sources.rank] = query[:, :, 0]
    mixed = scaled_dot_product_attention(
        grouped.transpose(1, 2), key, value, sources.mask[:, None, None], scale=scaling
    )
    return mixed.transpose(1, 2)[sources.of_row, sources.rank][:, None], None
