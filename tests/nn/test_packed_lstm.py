"""The packed LSTM gives what torch's fused kernel gives, whichever of the two this machine would pick."""

import pytest
import torch
from torch.testing import assert_close

from mmdialog import DecodeOptions, Encoded, Example
from mmdialog.nn import Recurrent
from mmdialog_plugins.rnn_decoder import RnnDecoder
from tests.tiny import scrambled, setup_for, system, user


@pytest.fixture
def both_ways(monkeypatch):
    def results(compute):
        for is_fused in (False, True):
            monkeypatch.setattr("mmdialog.nn.packed_lstm.onednn_is_quicker", is_fused.__bool__)
            yield compute()

    return results


def with_gradients(outputs, weights):
    return outputs, torch.autograd.grad(sum(each.sin().sum() for each in outputs), weights)


@pytest.mark.parametrize("bidirectional", [False, True])
@pytest.mark.parametrize("lengths", [[2, 5, 1, 5], [1], [1, 1]])
def test_states_and_gradients_agree_where_ids_recur(both_ways, bidirectional, lengths):
    rnn, table = scrambled(Recurrent("lstm", 3, 4, 2, bidirectional, 0.0)), torch.nn.Embedding(3, 3).double()
    ids, mask = torch.randint(3, (len(lengths), 6)), torch.arange(6) < torch.tensor(lengths)[:, None]

    def compute():
        read = rnn.over(table, ids, mask)
        return with_gradients([read.vector, read.states[mask]], [table.weight, *rnn.parameters()])

    assert_close(*both_ways(compute))


def test_dropout_differs_between_two_uses_of_an_id(both_ways):
    rnn, table = Recurrent("lstm", 64, 4, 1, False, 0.5), torch.nn.Embedding(1, 64)
    ids = torch.zeros(2, 3, dtype=torch.int64)
    for first, second in both_ways(lambda: rnn.over(table, ids, ids == 0).vector):
        assert not torch.allclose(first, second)


@pytest.mark.parametrize("conditioning", ["start", "step"])
def test_the_decoder_learns_and_searches_alike(both_ways, conditioning):
    texts = ["a red hat", "boots " * 25, *["a hat"] * 30]  # These make two groups by length.
    options = RnnDecoder.Options(hidden=4, layers=2, conditioning=conditioning, policy_weight=1)
    decoder = scrambled(RnnDecoder(options, setup_for(texts=texts), {"context": 5})).train()
    collated = decoder.collate([Example((user("hi"),), system(text)) for text in texts])
    context = torch.randn(len(texts), 5, dtype=torch.float64, requires_grad=True)
    memory, beam = {"context": Encoded(context)}, DecodeOptions(beam=3, max_length=5, length_bonus=2)
    assert len(collated.groups) == 2

    def learn():
        torch.manual_seed(0)
        losses = [each.total for each in decoder.loss(memory, collated).values()]
        return with_gradients([*losses, decoder.log_prob(memory, collated)], [context, *decoder.parameters()])

    assert_close(*both_ways(learn))
    with torch.no_grad():
        packed, fused = both_ways(lambda: decoder.generate(memory, collated, beam, 1))
    assert [each.text for (each,) in packed] == [each.text for (each,) in fused]
