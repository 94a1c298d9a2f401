"""Batched beam search that knows only a step function."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from mmdialog.core.decoders import DecodeOptions

State = tuple[Tensor, ...]
"""Tensors with one row for each live hypothesis."""
Step = Callable[[Tensor, State], tuple[Tensor, State]]
"""Maps the last tokens (rows,) and the state to log-probabilities (rows, vocabulary) and the next state."""
Sequences = list[list[tuple[list[int], float]]]
"""For each reply, token lists with their scores, best first."""
OnTokens = Callable[[list[int]], None]
"""Gets the first reply's leading tokens after each step."""
_BLOCK = 64


def beam_search(
    step: Step,
    first: Tensor,
    state: State,
    end: int,
    banned: Sequence[int],
    options: DecodeOptions,
    n_best: int,
    on_tokens: OnTokens | None = None,
) -> Sequences:
    """For each of the tokens in `first` (replies,), up to `n_best` token lists with their scores, best first.

    A score is the log-probability plus the length bonus for each token, the end token included. Every live
    hypothesis may end at every step, so `n_best` may exceed the beam. A beam of one is plain greedy decoding:
    it ends only when the end token is the likeliest. Replies have from 1 to `max_length` tokens.
    """
    longest, bonus, device = options.max_length, options.length_bonus, first.device
    ended_scores = torch.full((len(first), n_best), -torch.inf, device=device)
    ended_tokens = torch.full((len(first), n_best, longest), end, device=device)
    never_continue = torch.tensor([end, *banned], device=device)
    live = torch.arange(len(first), device=device)
    scores = torch.zeros(len(first), 1, device=device)
    tokens = torch.full((len(first), 1, longest), end, device=device)
    last = first
    for length in range(longest + 1):
        log_probs, state = step(last, state)
        log_probs = log_probs.float().unflatten(0, scores.shape)
        endings = scores + log_probs[..., end] + bonus
        log_probs.index_fill_(-1, never_continue, -torch.inf)
        continuations = (log_probs + (scores[..., None] + bonus)).flatten(1)
        best, chosen = _largest(continuations, min(options.beam, continuations.shape[1]))
        if options.beam == 1 and 0 < length < longest:
            ends_here = endings >= best
            endings = endings.masked_fill(~ends_here, -torch.inf)
            best = best.masked_fill(ends_here, -torch.inf)
        if length > 0:
            ended_scores[live], kept = torch.cat([ended_scores[live], endings], dim=1).topk(n_best)
            ended_tokens[live] = torch.cat([ended_tokens[live], tokens], dim=1).take_along_dim(kept[..., None], 1)
        if length == longest:
            break
        # A reply leaves the batch once not even certain words could lift a hypothesis into its list.
        hopeful = (best[:, 0] + max(bonus, 0) * (longest - length) > ended_scores[live, -1]).nonzero()[:, 0]
        if not len(hopeful):
            break
        parents = (hopeful[:, None] * scores.shape[1] + chosen[hopeful] // log_probs.shape[-1]).flatten()
        live, scores = live[hopeful], best[hopeful]
        last = chosen[hopeful].flatten() % log_probs.shape[-1]
        state = tuple(part.index_select(0, parents) for part in state)
        tokens = tokens.flatten(0, 1)[parents].unflatten(0, scores.shape)
        tokens[..., length] = last.view_as(scores)
        if on_tokens:
            leading = ended_tokens[0, 0] if ended_scores[0, 0] >= scores[0, 0] else tokens[0, 0]
            on_tokens([token for token in leading.tolist() if token != end])
    return [
        [
            ([token for token in ids if token != end], score)
            for ids, score in zip(*lists, strict=True)
            if score > -torch.inf
        ]
        for lists in zip(ended_tokens.tolist(), ended_scores.tolist(), strict=True)
    ]


def _largest(scores: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """`scores.topk(count)`, which is slow on long rows. The largest lie in the blocks with the largest maxima."""
    rows, width = scores.shape
    if width < 4 * count * _BLOCK:
        return scores.topk(count)
    places, in_blocks = torch.arange(width, device=scores.device), width - width % _BLOCK
    blocks = scores[:, :in_blocks].unflatten(1, (-1, _BLOCK)).amax(dim=2).topk(count).indices
    places = torch.cat(
        [(blocks[..., None] * _BLOCK + places[:_BLOCK]).flatten(1), places[in_blocks:].expand(rows, -1)], 1
    )
    largest, at = scores.gather(1, places).topk(count)
    return largest, places.gather(1, at)
