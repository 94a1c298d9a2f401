"""Batched sampling that knows only a step function, and the choice between it and beam search."""

import zlib
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from mmdialog.core.decoders import DecodeOptions
from mmdialog.nn.beam import OnTokens, Sequences, State, Step, beam_search


def sampling_seeds(contexts: Iterable[Sequence[int | str]]) -> list[int]:
    """One for each reply, from the tokens or texts before it, so that a sample does not depend on its batch."""
    return [zlib.crc32(ascii(list(each)).encode()) for each in contexts]


def decode_tokens(
    step: Step,
    first: Tensor,
    state: State,
    end: int,
    banned: Sequence[int],
    options: DecodeOptions,
    n_best: int,
    seeds: Sequence[int],
    on_tokens: OnTokens | None = None,
) -> Sequences:
    """`beam_search`; or, if the options have a temperature, `n_best` samples with their log-probabilities.

    Samples that begin alike share a row until they part, and a sample that is drawn twice is listed twice.
    """
    if not options.temperature:
        return beam_search(step, first, state, end, banned, options, n_best, on_tokens)
    longest, device = options.max_length, first.device
    generators = (torch.Generator().manual_seed(zlib.crc32(b"%d" % options.seed, seed)) for seed in seeds)
    noise = torch.stack([torch.rand(longest, n_best, generator=each) for each in generators]).to(device)
    never, never_first = (torch.tensor(each, dtype=torch.int64, device=device) for each in (banned, [end, *banned]))
    replies, draws = torch.arange(len(first), device=device), torch.full_like(first, n_best)
    scores, tokens, last = torch.zeros(len(first), device=device), first.new_zeros(len(first), 0), first
    found: Sequences = [[] for _ in seeds]
    for length in range(longest + 1):
        log_probs, state = step(last, state)
        rows = parents = torch.arange(len(last), device=device)
        if length == longest:
            last = torch.full_like(last, end)
        else:
            log_probs = log_probs.float().index_fill_(-1, never if length else never_first, -torch.inf)
            offsets = noise[replies, length, rows - torch.searchsorted(replies, replies)]
            parents, last, draws = _dealt(log_probs, draws, offsets, options)
        replies, tokens, scores = replies[parents], tokens[parents], scores[parents] + log_probs[parents, last]
        ends = last == end
        ended = (each[ends].tolist() for each in (replies, tokens, scores, draws))
        for reply, ids, score, count in zip(*ended, strict=True):
            found[reply] += [(ids, score)] * count
        if not len(live := (~ends).nonzero()[:, 0]):
            break
        replies, scores, draws, last = replies[live], scores[live], draws[live], last[live]
        tokens = torch.cat([tokens[live], last[:, None]], dim=1)
        state = tuple(part.index_select(0, parents[live]) for part in state)
        if on_tokens:
            on_tokens(tokens[0].tolist())
    return [sorted(samples, key=lambda sample: -sample[1]) for samples in found]


def _dealt(log_probs: Tensor, draws: Tensor, offsets: Tensor, options: DecodeOptions) -> tuple[Tensor, Tensor, Tensor]:
    """Deals each row's draws among its next tokens. Returns the row, token and draws of each token that gets any.

    The draws are evenly spaced from one random offset (systematic sampling), so that a few of them stand for the
    distribution better than independent ones would.
    """
    logits, words = log_probs.topk(min(options.top_k, log_probs.shape[1]))
    chances = (logits.double() / options.temperature).softmax(dim=1)
    is_cut = (chances.cumsum(dim=1) - chances >= options.top_p) | (chances < options.epsilon)
    is_cut[:, 0] = False
    cumulative = chances.masked_fill(is_cut, 0).cumsum(dim=1)
    dealt_so_far = (draws[:, None] * (cumulative / cumulative[:, -1:]) + offsets[:, None]).long()
    shares = dealt_so_far.diff(dim=1, prepend=torch.zeros_like(draws)[:, None])
    rows, columns = shares.nonzero().T
    return rows, words[rows, columns], shares[rows, columns]
