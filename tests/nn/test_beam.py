import itertools

import pytest
import torch

from mmdialog import DecodeOptions
from mmdialog.nn import beam_search

END, BANNED, WORDS = 0, 1, (2, 3, 4)
REPLIES, STATES = 4, 97


def language(seed):
    """A model whose next token depends on the reply and on the whole prefix, through a rolling hash."""
    torch.manual_seed(seed)
    table = (2 * torch.randn(STATES, 5)).log_softmax(dim=-1)

    def step(tokens, state):
        hashed = (state[0] * 7 + tokens) % STATES
        return table[hashed], (hashed,)

    def log_probs(reply, prefix):
        state = (torch.tensor([reply * 11]),)
        for token in (BANNED, *prefix):
            scores, state = step(torch.tensor([token]), state)
        return scores[0].tolist()

    def search(n_best, replies=range(REPLIES), **options):
        replies = torch.tensor(replies)
        first = torch.full_like(replies, BANNED)
        return beam_search(step, first, (replies * 11,), END, [BANNED], DecodeOptions(**options), n_best)

    return log_probs, search


def score(log_probs, reply, words, bonus, ended=True):
    tokens = [*words, END] if ended else words
    return sum(log_probs(reply, tokens[:i])[token] + bonus for i, token in enumerate(tokens))


def assert_same(found, expected):
    assert [tokens for tokens, _ in found] == [list(tokens) for tokens, _ in expected]
    assert [value for _, value in found] == pytest.approx([value for _, value in expected], abs=1e-4)


@pytest.mark.parametrize(("seed", "bonus"), [(0, 0.0), (1, 1.0), (2, 2.5), (3, -0.5)])
def test_a_wide_beam_equals_exhaustive_search(seed, bonus):
    log_probs, search = language(seed)
    everything = [words for length in range(1, 5) for words in itertools.product(WORDS, repeat=length)]
    for reply, found in enumerate(search(10, beam=81, max_length=4, length_bonus=bonus)):
        scored = [(words, score(log_probs, reply, words, bonus)) for words in everything]
        assert_same(found, sorted(scored, key=lambda pair: -pair[1])[:10])


@pytest.mark.parametrize("seed", range(3))
def test_a_narrow_beam_lets_every_live_hypothesis_end_at_every_step(seed):
    log_probs, search = language(seed)
    for reply, found in enumerate(search(6, beam=2, max_length=9, length_bonus=1.0)):
        live, ended = [()], []
        for _ in range(9):
            grown = [(*words, word) for words in live for word in WORDS]
            live = sorted(grown, key=lambda words: -score(log_probs, reply, words, 1.0, ended=False))[:2]
            ended += [(words, score(log_probs, reply, words, 1.0)) for words in live]
        assert_same(found, sorted(ended, key=lambda pair: -pair[1])[:6])


@pytest.mark.parametrize("beam", [1, 3])
def test_the_best_reply_depends_on_neither_the_batch_nor_the_list_length(beam):
    _, search = language(5)
    together = search(20, beam=beam, length_bonus=1.0)
    assert [each[:1] for each in together] == [search(1, [n], beam=beam, length_bonus=1.0)[0] for n in range(REPLIES)]


def test_a_list_is_shorter_when_there_are_too_few_replies():
    _, search = language(0)
    assert sorted(tokens for tokens, _ in search(20, beam=5, max_length=1)[0]) == [[2], [3], [4]]


@pytest.mark.parametrize("best", [[5, 6, 7], [64, 700, 1500], [2, 1999, 2000]])
def test_the_likeliest_words_of_a_large_vocabulary_are_found_wherever_they_lie(best):
    logits = torch.rand(2001)
    logits[best] = torch.tensor([9.0, 8.0, 7.0])

    def step(tokens, state):
        return logits.log_softmax(dim=0).repeat(len(tokens), 1), state

    [found] = beam_search(step, torch.tensor([BANNED]), (), END, [BANNED], DecodeOptions(beam=3, max_length=1), 3)
    assert [word for (word,), _ in found] == best
