"""The AVSD encoders, fusions and decoder against plain float64 transcriptions."""

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from mmdialog import Encoded, Example
from mmdialog.nn import END, START
from mmdialog_plugins.attentional_fusion import AttentionalFusion
from mmdialog_plugins.naive_fusion import NaiveFusion
from mmdialog_plugins.rnn_decoder import RnnDecoder
from mmdialog_plugins.rnn_encoder import RnnEncoder
from mmdialog_plugins.temporal_attention import TemporalAttention
from tests import transcriptions as plain
from tests.tiny import scrambled, setup_for, system

TEXTS = ["is he alone in the room ?", "yes", "he opens a door"]


def randn(*shape):
    return torch.randn(*shape, dtype=torch.float64)


def additive(score, key, query):
    return score.score.weight @ (key + score.query.weight @ query).tanh()


def test_the_question_is_the_last_state_of_a_two_layer_lstm():
    options = RnnEncoder.Options(hidden=4, layers=2, bidirectional=False)
    encoder = scrambled(RnnEncoder(options, setup_for(texts=TEXTS), None))
    for vector, text in zip(encoder.encode(encoder.collate(TEXTS)).vector, TEXTS, strict=True):
        lower = plain.lstm(encoder.rnn.forwards[0], encoder.words.weight[encoder.words.vocabulary.encode(text)])
        assert_close(vector, plain.lstm(encoder.rnn.forwards[1], lower)[-1])


@pytest.mark.parametrize("lstm", [None, 3])
def test_temporal_attention_is_masked_and_not_divided_by_the_length(tmp_path, lstm):
    files = [str(tmp_path / f"{frames}.npy") for frames in (7, 1, 3)]
    for file, frames in zip(files, (7, 1, 3), strict=True):
        np.save(file, np.random.default_rng(frames).normal(size=(frames, 6)).astype(np.float32))
    options = TemporalAttention.Options(source="video", projection=4, attention=5, lstm=lstm)
    encoder = scrambled(TemporalAttention(options, setup_for(streams={"video": files[0]}), 2))
    table = encoder.collate(files)
    index, queries = torch.tensor([2, 0, 1, 2]), randn(4, 2)
    read = encoder.read(encoder.encode(table._replace(features=table.features.double())), index, queries)
    for use, (row, query) in enumerate(zip(index, queries, strict=True)):
        h = [plain.affine(encoder.project[0], x).tanh() for x in torch.tensor(np.load(files[row])).double()]
        h = plain.bilstm(encoder.rnn, h)[0] if lstm else h
        alpha = plain.softmax([additive(encoder.score, plain.affine(encoder.keys, each), query) for each in h])
        assert_close(read.vector[use], plain.weighted_sum(alpha, h))
        assert_close(read.weights[use, : len(h)], torch.cat(alpha))
        assert not read.weights[use, len(h) :].any()


def test_naive_fusion_is_the_tanh_of_the_summed_projections():
    fusion = scrambled(NaiveFusion(NaiveFusion.Options(width=3), setup_for(), [4, 5, 2], None))
    streams = [randn(2, 4), randn(2, 5), randn(2, 2)]
    for row, vector in enumerate(fusion(streams).vector):
        assert_close(
            vector, sum(plain.affine(w, s[row]) for w, s in zip(fusion.projections, streams, strict=True)).tanh()
        )


def test_attentional_fusion_is_the_papers_section_2_2():
    fusion = scrambled(AttentionalFusion(AttentionalFusion.Options(width=3, attention=6), setup_for(), [4, 5, 2], 7))
    streams, questions = [randn(2, 4), randn(2, 5), randn(2, 2)], randn(2, 7)
    fused = fusion(streams, questions)
    for row, question in enumerate(questions):
        keys = [plain.affine(w, s[row]) for w, s in zip(fusion.keys, streams, strict=True)]
        beta = plain.softmax([additive(fusion.score, key, question) for key in keys])
        projected = [plain.affine(w, s[row]) for w, s in zip(fusion.projections, streams, strict=True)]
        assert_close(fused.vector[row], plain.weighted_sum(beta, projected).tanh())
        assert_close(fused.weights[row], torch.cat(beta))


def test_the_decoder_gets_its_inputs_at_every_step():
    options = RnnDecoder.Options(hidden=4, layers=2, readout=3, conditioning="step", inputs=("question", "context"))
    decoder = scrambled(RnnDecoder(options, setup_for(texts=TEXTS), {"context": 2, "question": 3}))
    memory = {"context": Encoded(randn(3, 2)), "question": Encoded(randn(3, 3))}
    log_probs = decoder.log_prob(memory, decoder.collate([Example((), system(text)) for text in TEXTS]))
    for row, text in enumerate(TEXTS):
        words = decoder.words.vocabulary.encode(text)
        given = [memory["question"].vector[row], memory["context"].vector[row]]
        inputs = [torch.cat([decoder.words.weight[word], *given]) for word in [START, *words]]
        states = plain.lstm(decoder.rnn, plain.lstm(decoder.rnn, inputs), layer=1)
        steps = [plain.softmax(plain.affine(decoder.logits[1], plain.affine(decoder.logits[0], s))) for s in states]
        assert_close(log_probs[row], sum(step[word].log() for step, word in zip(steps, [*words, END], strict=True)))


def test_dropout_is_dropout_and_leaves_the_lstms_their_biases():
    setup = setup_for(texts=TEXTS)
    encoder = RnnEncoder(RnnEncoder.Options(hidden=4, layers=2, dropout=0.5), setup, None)
    plain_decoder = RnnDecoder(RnnDecoder.Options(layers=2, dropout=0.0), setup, {"context": 2})
    assert plain_decoder.rnn.bias
    assert all(rnn.bias for rnn in encoder.rnn.forwards)
    table = encoder.collate(TEXTS)
    assert not torch.equal(encoder.encode(table).vector, encoder.encode(table).vector)
    encoder.eval()
    assert torch.equal(encoder.encode(table).vector, encoder.encode(table).vector)
