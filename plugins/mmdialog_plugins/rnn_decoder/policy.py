"""Policy gradient (REINFORCE), with a reply's smoothed BLEU as its reward."""

import math
from collections import Counter
from collections.abc import Sequence

import torch
from torch import Tensor

from mmdialog.nn import END, PAD, START, UNKNOWN, State, Step

SAMPLES = 2


def shortfall(step: Step, state: State, references: Sequence[Sequence[int]], sample: bool) -> Tensor:
    """1 - reward, summed over the replies.

    With `sample`, each reply is drawn SAMPLES times, and the result has REINFORCE's gradient: a draw's
    baseline is the other draws' reward. Otherwise the replies are greedy, and there is no gradient.
    """
    draws = SAMPLES if sample else 1
    state = tuple(part.repeat_interleave(draws, dim=0) for part in state)
    replies, log_probs = _draw(step, state, max(map(len, references)) + 2, sample)
    rewards = log_probs.new_tensor([reward(reply, references[row // draws]) for row, reply in enumerate(replies)])
    rewards, log_probs = rewards.view(-1, draws), log_probs.view(-1, draws)
    value = (1 - rewards.mean(dim=1)).sum()
    if not sample:
        return value
    advantages = (rewards - rewards.mean(dim=1, keepdim=True)) * draws / (draws - 1)
    return value - (advantages * (log_probs - log_probs.detach())).mean(dim=1).sum()


def reward(reply: Sequence[int], reference: Sequence[int]) -> float:
    """Sentence BLEU-4, with one added to the counts above unigrams (Lin and Och 2004)."""
    log_precision = 0.0
    for n in range(1, 5):
        ours, theirs = (Counter(zip(*(ids[i:] for i in range(n)), strict=False)) for ids in (reply, reference))
        if not (matches := (ours & theirs).total() + (n > 1)):
            return 0.0
        log_precision += math.log(matches / (ours.total() + (n > 1))) / 4
    return math.exp(log_precision + min(0.0, 1 - len(reference) / len(reply)))


def _draw(step: Step, state: State, longest: int, sample: bool) -> tuple[list[list[int]], Tensor]:
    """Each row's words, and their log-probability with the end token's."""
    words = torch.full((len(state[0]),), START, device=state[0].device)
    banned = words.new_tensor([PAD, UNKNOWN, START])
    live, total, drawn = torch.ones_like(words, dtype=torch.bool), torch.zeros(len(words), device=words.device), []
    for _ in range(longest):
        log_probs, state = step(words, state)
        log_probs = log_probs.float().index_fill(1, banned, -torch.inf).log_softmax(dim=-1)
        words = log_probs.exp().multinomial(1)[:, 0] if sample else log_probs.argmax(dim=-1)
        total = total + log_probs.gather(1, words[:, None])[:, 0] * live
        live = live & (words != END)
        drawn.append(words * live)
    return [[word for word in row if word != PAD] for row in torch.stack(drawn, dim=1).tolist()], total
