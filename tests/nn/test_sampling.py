"""Sampling from a Markov chain, whose true distribution is known."""

from collections import Counter

import pytest
import torch

import mmdialog
from mmdialog import DecodeOptions
from mmdialog.nn import decode_tokens
from tests.tiny import user

END, BANNED = 0, 4
CHAIN = torch.tensor([[0.1, 0.4, 0.25, 0.05, 0.2]] * 2 + [[0.6, 0.1, 0.1, 0.2, 0.0]] * 3)


def sampled(seeds, count=1, rows=None, on_tokens=None, **options):
    def step(last, state):
        if rows is not None:
            rows.append(len(last))
        return CHAIN[last].log(), state

    first, options = torch.zeros(len(seeds)).long(), DecodeOptions(**{"temperature": 1, "max_length": 2} | options)
    return decode_tokens(step, first, (first,), END, [BANNED], options, count, seeds, on_tokens)


def shares(lists):
    counts = Counter(tuple(ids) for samples in lists for ids, _ in samples)
    return {ids: count / counts.total() for ids, count in counts.items()}


@pytest.mark.parametrize(("replies", "count"), [(6000, 1), (2000, 3)])
def test_samples_follow_the_distribution_of_the_allowed_tokens(replies, count):
    first, following = CHAIN[0, 1:4] / 0.7, CHAIN[:, :4] / CHAIN[:, :4].sum(dim=1, keepdim=True)
    true = {(a, b)[: 1 + bool(b)]: float(first[a - 1] * following[a, b]) for a in (1, 2, 3) for b in range(4)}
    assert shares(sampled(range(replies), count)) == pytest.approx(true, abs=0.02)


def test_one_replys_samples_are_spread_evenly_and_share_their_rows():
    [samples] = sampled([7], 70, rows := [])
    assert Counter(ids[0] for ids, _ in samples) == {1: 40, 2: 25, 3: 5}
    assert rows[:2] == [1, 3]
    assert samples[0] == ([2], pytest.approx(float((CHAIN[0, 2] * CHAIN[2, END]).log())))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"top_k": 2}, {(1,): 8 / 13, (2,): 5 / 13}),
        ({"top_p": 0.6}, {(1,): 8 / 13, (2,): 5 / 13}),
        ({"top_p": 0.5}, {(1,): 1}),
        ({"epsilon": 0.1}, {(1,): 8 / 13, (2,): 5 / 13}),
        ({"epsilon": 0.9}, {(1,): 1}),
        ({"temperature": 0.5}, {(1,): 64 / 90, (2,): 25 / 90, (3,): 1 / 90}),
    ],
)
def test_the_options_cut_and_sharpen_the_distribution(options, expected):
    assert shares(sampled([1], 1000, max_length=1, **options)) == pytest.approx(expected, abs=0.002)


def test_a_sample_depends_on_its_seeds_and_not_on_its_batch():
    together = sampled(range(20), 2, max_length=6)
    assert together == [sampled([seed], 2, max_length=6)[0] for seed in range(20)]
    assert together != sampled(range(20), 2, max_length=6, seed=2)


@pytest.mark.parametrize("options", [{}, {"temperature": 0}, {"temperature": 0, "beam": 3, "length_bonus": 0.5}])
def test_the_leading_tokens_are_reported_after_each_step(options):
    [[(ids, _)]] = sampled([3], on_tokens=(drafts := []).append, max_length=5, **options)
    assert ids in drafts
    if "beam" not in options:
        assert drafts == [ids[:length] for length in range(1, len(ids) + 1)]


def test_a_recurrent_decoder_samples_too(avsd_run):
    def texts(seed):
        assistant = mmdialog.load(avsd_run.folder, ["decode.temperature=1", f"decode.seed={seed}"])
        return [each.text for each in assistant.reply([user("what is the sound ?")]).hypotheses]

    assert texts(1) == texts(1) != texts(2)
