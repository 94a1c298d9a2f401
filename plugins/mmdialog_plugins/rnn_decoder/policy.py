"""Policy gradient (REINFORCE), with a reply's smoothed BLEU as its reward."""

import torch
from torch import Tensor

from mmdialog.nn import END, PAD, START, UNKNOWN, State, Step

SAMPLES = 2


def policy_loss(step: Step, state: State, references: Tensor, sample: bool) -> Tensor:
    """1 - reward, summed over the replies. `references` is (replies, words), padded.

    With `sample`, each reply is drawn SAMPLES times, and the result has REINFORCE's gradient: a draw's
    baseline is the other draws' reward. Otherwise the replies are greedy, and there is no gradient.
    """
    draws = SAMPLES if sample else 1
    state = tuple(part.repeat_interleave(draws, dim=0) for part in state)
    replies, log_probs = _draw(step, state, references.shape[1] + 2, sample)
    rewards = reward(replies, references.repeat_interleave(draws, dim=0)).view(-1, draws)
    log_probs = log_probs.view(-1, draws)
    value = (1 - rewards.mean(dim=1)).sum()
    if not sample:
        return value
    advantages = (rewards - rewards.mean(dim=1, keepdim=True)) * draws / (draws - 1)
    return value - (advantages * (log_probs - log_probs.detach())).mean(dim=1).sum()


def reward(replies: Tensor, references: Tensor) -> Tensor:
    """Each row's sentence BLEU-4, with one added to the counts above unigrams (Lin and Och 2004).

    It is counted on the device, so that a training step need not wait for the sampled words.
    """
    real = replies != PAD
    length = real.sum(dim=1)
    # Whether the n-gram at each position of the reply equals that at each of the reference's, and of its own.
    theirs = (replies[:, :, None] == references[:, None]) & real[..., None]
    ours = (replies[:, :, None] == replies[:, None]) & real[..., None]
    precision = torch.ones_like(length, dtype=torch.float32)
    for n in range(1, 5):
        matches = (theirs.sum(dim=2) / ours.sum(dim=2).clamp(min=1)).clamp(max=1).sum(dim=1)
        precision *= (matches + (n > 1)) / ((length - n + 1).clamp(min=0) + (n > 1)).clamp(min=1)
        theirs, ours = (equal[:, :-1, :-1] & equal[:, 1:, 1:] for equal in (theirs, ours))
    brevity = (1 - (references != PAD).sum(dim=1) / length.clamp(min=1)).clamp(max=0).exp()
    return precision**0.25 * brevity


def _draw(step: Step, state: State, longest: int, sample: bool) -> tuple[Tensor, Tensor]:
    """Each row's words, padded, and their log-probability with the end token's."""
    words = torch.full((len(state[0]),), START, device=state[0].device)
    banned = torch.tensor([PAD, UNKNOWN, START]).to(words.device, non_blocking=True)
    live, total, drawn = torch.ones_like(words, dtype=torch.bool), torch.zeros(len(words), device=words.device), []
    for _ in range(longest):
        log_probs, state = step(words, state)
        log_probs = log_probs.float().index_fill(1, banned, -torch.inf).log_softmax(dim=-1)
        words = log_probs.exp().multinomial(1)[:, 0] if sample else log_probs.argmax(dim=-1)
        total = total + log_probs.gather(1, words[:, None])[:, 0] * live
        live = live & (words != END)
        drawn.append(words * live)
    return torch.stack(drawn, dim=1), total
