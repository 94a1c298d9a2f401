"""UMD's Eq. 1-3 and 8-14 against plain float64 transcriptions. The tree has its own file."""

import pytest
import torch
from torch.testing import assert_close

from mmdialog import DecodeOptions, Encoded, Example, ItemTargets
from mmdialog.nn import END, PAD, START, UNKNOWN, pad_ids
from mmdialog_plugins.attentive_rnn import AttentiveRnn
from mmdialog_plugins.cosine_ranker import CosineRanker
from mmdialog_plugins.mfb import MFB
from mmdialog_plugins.rnn_context import RnnContext
from mmdialog_plugins.rnn_decoder import RnnDecoder
from tests import transcriptions as plain
from tests.tiny import scrambled, setup_for, system

TEXTS = ["show me a red dress with long sleeves", "hello", "a blue one"]


def randn(*shape):
    return torch.randn(*shape, dtype=torch.float64)


@pytest.mark.parametrize("texts", [TEXTS, TEXTS + ["a " * (n % 3 + 1) + "red " * (n % 2 * 20) for n in range(90)]])
def test_attentive_rnn_is_eq_1_to_3(texts):
    encoder = scrambled(AttentiveRnn(AttentiveRnn.Options(hidden=4, attention=3), setup_for(texts=TEXTS), None))
    table = encoder.collate(texts)
    assert (len(table[0]) > 1) == (len(texts) > 3), "only the many texts are worth grouping by length"
    encoded = encoder.encode(table)
    for row, text in enumerate(texts):
        h, _ = plain.bilstm(encoder.rnn, encoder.words.weight[encoder.words.vocabulary.encode(text)])
        alpha = plain.softmax([plain.affine(encoder.cnn[2], plain.affine(encoder.cnn[0], each).relu()) for each in h])
        assert_close(encoded.vector[row], plain.weighted_sum(alpha, h))
        assert_close(encoded.weights[row, : len(h)], torch.cat(alpha))
        assert not encoded.weights[row, len(h) :].any()


def test_mfb_is_eq_8():
    fusion = scrambled(MFB(MFB.Options(width=3, factor=2), setup_for(), [4, 5], None))
    t, v = randn(2, 4), randn(2, 5)
    assert_close(fusion([t, v]).vector, torch.stack([plain.mfb(fusion, *pair, k=2) for pair in zip(t, v, strict=True)]))


def test_mfb_has_finite_gradients_at_zero():
    fusion = MFB(MFB.Options(width=3), setup_for(), [4, 5], None)
    fusion([torch.zeros(1, 4), torch.zeros(1, 5)]).vector.sum().backward()
    assert all(parameter.grad.isfinite().all() for parameter in fusion.parameters())


def test_context_is_eq_9():
    context = scrambled(RnnContext(RnnContext.Options(width=4, bidirectional=True), setup_for(), 3))
    utterances, histories = randn(5, 3), [[4, 1, 1, 2], [3], [2, 0]]
    vectors = context(Encoded(utterances), *pad_ids(histories)).vector
    for vector, history in zip(vectors, histories, strict=True):
        assert_close(vector, plain.affine(context.project, plain.bilstm(context.rnn, utterances[history])[1]))


def decoder_and_memory():
    decoder = scrambled(RnnDecoder(RnnDecoder.Options(hidden=4), setup_for(texts=TEXTS), {"context": 4}))
    return decoder, {"context": Encoded(randn(3, 4))}


def next_word_probabilities(decoder, c, words):
    s = plain.lstm(decoder.rnn, decoder.words.weight[[START, *words]], hidden=c, cell=c)
    return torch.stack(plain.softmax(plain.affine(decoder.logits[0], s[-1])))


def test_decoder_is_eq_10_to_13():
    decoder, memory = decoder_and_memory()
    collated = decoder.collate([Example((), system(text)) for text in TEXTS])
    expected = []
    for c, text in zip(memory["context"].vector, TEXTS, strict=True):
        words = [*decoder.words.vocabulary.encode(text), END]
        expected.append(sum(next_word_probabilities(decoder, c, words[:i])[w].log() for i, w in enumerate(words)))
    assert_close(decoder.log_prob(memory, collated), torch.stack(expected))
    loss = decoder.loss(memory, collated)["text"]
    assert_close(loss.total, -sum(expected))
    assert loss.units == 9 + 2 + 4


def test_a_beam_of_one_takes_the_likeliest_word_at_each_step():
    decoder, memory = decoder_and_memory()
    decoder.logits[0].bias.data[UNKNOWN] = 9
    replies = decoder.generate(memory, decoder.collate([Example(())] * 3), DecodeOptions(max_length=6), 1)
    for c, (reply,) in zip(memory["context"].vector, replies, strict=True):
        words = []
        while len(words) < 6:
            probabilities = next_word_probabilities(decoder, c, words).detach()
            probabilities[[PAD, UNKNOWN, START] + [END] * (not words)] = 0
            if probabilities.argmax() == END:
                break
            words.append(int(probabilities.argmax()))
        assert reply.text == decoder.words.vocabulary.decode(words)


def test_ranker_is_eq_14():
    ranker = CosineRanker(CosineRanker.Options(margin=1.0), setup_for(), {"context": 4}, 4)
    c, y = torch.randn(3, 4), torch.randn(2, 5, 4)
    y[0, 0], y[0, 1] = c[2], -c[2]  # One pair is already beyond the margin.
    mask = torch.tensor([[True] * 5, [True] * 3 + [False] * 2])
    targets = ItemTargets(torch.tensor([True, False, True]), torch.tensor([2, 0]), y, mask)

    def sim(a, b):
        a, b = a.double(), b.double()
        return float(a @ b / (a @ a * (b @ b)).sqrt())

    expected = sum(
        sum(max(0, 1 - sim(context, positive) + sim(context, negative)) for negative in negatives) / len(negatives)
        for context, (positive, *negatives) in [(c[2], y[0]), (c[0], y[1, :3])]
    )
    assert float(ranker.loss({"context": Encoded(c)}, targets)["ranking"].total) == pytest.approx(expected, abs=1e-6)


def test_the_gate_does_not_shape_the_context():
    ranker = CosineRanker(CosineRanker.Options(), setup_for(), {"context": 4}, 4)
    context = torch.randn(3, 4, requires_grad=True)
    ranker.gate({"context": Encoded(context)}).sum().backward()
    assert context.grad is None
    assert ranker.show[0].weight.grad.any()
