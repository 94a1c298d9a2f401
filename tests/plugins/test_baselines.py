"""The parts of UMD's baselines, and each baseline from recipe to reply."""

import json
import math
import os
import pickle

import numpy as np
import pytest
import torch
from annoy import AnnoyIndex
from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu
from torch.testing import assert_close

import mmdialog
from mmdialog import DecodeOptions, Encoded, Example, Item, UserError
from mmdialog.nn import END, START, pad_ids
from mmdialog_plugins.concat_fusion import ConcatFusion
from mmdialog_plugins.image_features import ImageFeatures
from mmdialog_plugins.last_utterance import LastUtterance
from mmdialog_plugins.rnn_decoder import RnnDecoder
from mmdialog_plugins.rnn_decoder.policy import policy_loss, reward
from mmdialog_plugins.tips_memory import TipsMemory
from mmdialog_plugins.tips_memory.tips import read_tips
from tests import transcriptions as plain
from tests.tiny import model_and_store, product, scrambled, setup_for, small_baseline, system, user

TEXTS = ["a red hat with a feather", "boots"]


def randn(*shape):
    return torch.randn(*shape, dtype=torch.float64)


def test_concat_is_one_layer_over_the_joined_inputs():
    fusion = scrambled(ConcatFusion(ConcatFusion.Options(width=3), setup_for(), [4, 5], None))
    inputs = [randn(2, 4), randn(2, 5)]
    assert_close(fusion(inputs).vector, fusion.linear(torch.cat(inputs, dim=1)))


def test_the_flat_context_is_the_last_utterance_with_its_states():
    context = scrambled(LastUtterance(LastUtterance.Options(width=3), setup_for(), 4))
    utterances = Encoded(randn(3, 4), randn(3, 2, 4), torch.tensor([[True, True], [True, False], [True, True]]))
    read = context(utterances, *pad_ids([[0, 2], [1]]))
    assert_close(read.states, context.project(utterances.states[[2, 1]]))
    assert_close(read.mask, utterances.mask[[2, 1]])


def test_decoder_attention_is_bahdanaus_and_beam_search_agrees_with_it():
    decoder = scrambled(RnnDecoder(RnnDecoder.Options(hidden=4, attention=3), setup_for(texts=TEXTS), {"context": 4}))
    memory = {"context": Encoded(randn(2, 4), randn(2, 5, 4), torch.arange(5) < torch.tensor([[5], [2]]))}
    found = decoder.generate(memory, decoder.collate([Example(())] * 2), DecodeOptions(beam=3, max_length=4), 1)
    log_probs = decoder.log_prob(memory, decoder.collate([Example((), system(each[0].text)) for each in found]))
    for row, ((text, score),) in enumerate(found):
        h = memory["context"].states[row][memory["context"].mask[row]]
        state = (memory["context"].vector[row][None],) * 2
        words, expected = decoder.words.vocabulary.encode(text), 0
        for previous, word in zip([START, *words], [*words, END], strict=True):
            query = decoder.attention.query.weight @ state[0][0]
            alpha = plain.softmax([decoder.attention.score.weight @ (decoder.keys(each) + query).tanh() for each in h])
            step_input = torch.cat([decoder.words.weight[previous], plain.weighted_sum(alpha, h)])
            _, state = decoder.rnn(step_input[None], state)
            expected += plain.softmax(decoder.logits(state[0][0]))[word].log()
        assert_close(log_probs[row], expected)
        assert score == pytest.approx(expected.item(), abs=1e-5)


@pytest.mark.parametrize("reply", [[4, 5, 6, 7, 8], [4, 5, 5, 8, 9, 9], [5, 6, 7, 9], [9, 9, 9, 9]])
def test_the_reward_is_smoothed_sentence_bleu(reply):
    expected = sentence_bleu([[4, 5, 6, 7, 8]], reply, smoothing_function=SmoothingFunction().method2)
    padded = torch.tensor([[*reply, 0, 0]]), torch.tensor([[4, 5, 6, 7, 8, 0]])
    assert float(reward(*padded)) == pytest.approx(expected)


def test_the_policy_gradient_estimates_the_gradient_of_the_expected_reward():
    """A policy that says one of two words, of which the first earns 1, and then ends."""
    torch.manual_seed(0)
    preference, rows = torch.tensor(0.5, requires_grad=True), 4000

    def step(words, state):
        logits = torch.full((len(words), 6), -1e9)
        logits[:, 4], logits[:, 5], logits[:, END] = preference, 0, torch.where(words == START, -1e9, 1e3)
        return logits.log_softmax(dim=-1), state

    missed = policy_loss(step, (torch.zeros(rows),), torch.full((rows, 1), 4), sample=True) / rows
    missed.backward()
    chance = 1 / (1 + math.exp(-0.5))
    assert (missed.item(), float(preference.grad)) == pytest.approx((1 - chance, -chance * (1 - chance)), abs=0.02)


def test_the_tips_memory_is_a_memory_network(tmp_path):
    (tmp_path / "tips.txt").write_text("red hat , scarf , 3\r\n\r\nBoots,long coat,1", encoding="utf-8-sig")
    options = TipsMemory.Options(tips=tmp_path / "tips.txt", hidden=4, hops=2)
    memory = scrambled(TipsMemory(options, setup_for(), 3))
    queries, texts = randn(3, 3), [*TEXTS, "nothing known"]
    read = memory.read(memory.encode(memory.collate(texts)), torch.arange(3), queries)

    def bag(table, text):
        return sum((table.weight[memory.word_ids[w]] for w in text.split() if w in memory.word_ids), torch.zeros(4))

    for vector, text, query in zip(read.vector, texts, queries, strict=True):
        u = bag(memory.keys, text) + memory.project(query)
        for _ in range(2):
            p = plain.softmax([u @ bag(memory.keys, one) + math.log(n) for one, n in [("red hat", 3), ("boots", 1)]])
            u = u + plain.weighted_sum(p, [bag(memory.values, "scarf"), bag(memory.values, "long coat")])
        assert_close(vector, u)


def test_data_that_gives_no_tips_gets_an_empty_memory_and_a_note():
    setup = setup_for(texts=TEXTS)
    memory, query = TipsMemory(TipsMemory.Options(hidden=4), setup, 3), torch.randn(2, 3)
    vector = memory.read(memory.encode(memory.collate(TEXTS)), torch.arange(2), query).vector
    vector.sum().backward()
    assert_close(vector, memory.project(query))
    assert "the memory of tips is empty" in setup.corpus.findings.notes[0]


@pytest.mark.parametrize("line", ["hat, scarf", "hat, scarf, many", "hat, scarf, 0"])
def test_a_bad_tip_is_named(tmp_path, line):
    (tmp_path / "tips.txt").write_text(f"a, b, 1\n{line}")
    with pytest.raises(UserError, match="line 2: write a tip"):
        read_tips(tmp_path / "tips.txt")


def test_mmds_own_tips_are_read(real_data):
    assert len(read_tips(real_data / "mmd/styletips_synset.txt")) == 4827


@pytest.fixture
def annoy_folder(tmp_path):
    index = AnnoyIndex(6, "euclidean")
    for row, vector in enumerate(np.random.default_rng(0).normal(size=(50, 6))):
        index.add_item(row, vector)
    index.build(3)
    index.save(str(tmp_path / "annoy.ann"))
    # As Python 2 wrote {"http://a": 41, "http://b": 0}.
    (tmp_path / "ImageUrlToIndex.pkl").write_bytes(b"(dp0\nS'http://a'\np1\nI41\nsS'http://b'\np2\nI0\ns.")
    return tmp_path, index


def annoy_encoder(folder, **options):
    return ImageFeatures(ImageFeatures.Options(**{"annoy": folder, "annoy_width": 6} | options), setup_for(), None)


def test_features_come_from_an_annoy_index(annoy_folder):
    folder, index = annoy_folder
    encoder = annoy_encoder(folder)
    vectors = encoder.encode(encoder.collate([Item("http://a"), Item("http://lost"), Item("http://b")])).vector
    assert_close(vectors[[0, 2]], encoder.project(torch.tensor([index.get_item_vector(row) for row in (41, 0)])))
    assert_close(vectors[1], encoder.no_photo)


def test_a_pickle_that_would_run_code_and_a_wrong_width_are_refused(annoy_folder):
    folder, _ = annoy_folder
    with pytest.raises(UserError, match="not a whole Euclidean index of 4096-wide"):
        annoy_encoder(folder, annoy_width=4096).collate([Item("http://a")])
    (folder / "ImageUrlToIndex.pkl").write_bytes(pickle.dumps({"http://a": os.getcwd}))
    with pytest.raises(UserError, match="only plain data is loaded"):
        annoy_encoder(folder).collate([Item("http://a")])


def test_the_catalog_supervises_image_features_but_is_never_their_input(tiny_shop):
    model, store = model_and_store("kmd", small_baseline("kmd", tiny_shop))
    encoder, known = model.train().utterance.slots[1].encoder, store.catalog["boot-red"]
    labelled, bare = (encoder.encode(encoder.collate([each])) for each in (known, product("x", photo=known.photo)))
    assert_close(labelled.vector, bare.vector)
    columns = [encoder.columns[label] for label in ("shoes", "shoes > boot", "colour: red", "material: wool")]
    total, units = labelled.losses["taxonomy"]
    assert_close(total / units, -encoder.classify(labelled.vector).log_softmax(dim=-1)[0, columns].mean())
    assert bare.losses["taxonomy"].total == 0


@pytest.mark.parametrize(("name", "sees_items"), [("seq2seq", False), ("hred", False), ("mhred", True), ("kmd", True)])
def test_each_baseline_does_both_tasks_and_only_the_multimodal_ones_see_photos(tiny_shop, tmp_path, name, sees_items):
    outcome = mmdialog.run(name, small_baseline(name, tiny_shop), tmp_path / "run")
    assert {"bleu4", "recall@1"} <= outcome.metrics.test.keys()
    phases = [record["phase"] for record in json.loads((outcome.folder / "history.json").read_text())]
    assert phases == ["", "", "policy gradient"][: 3 if name == "kmd" else 2]
    assistant = mmdialog.load(outcome.folder)
    shown = [
        Example((system("look", items=[each]), user("this")), catalog=assistant.catalog)
        for each in ("boot-red", "coat-blue")
    ]
    assert torch.allclose(*assistant.model.remember(shown)["context"].vector) != sees_items


@pytest.mark.slow
@pytest.mark.parametrize("name", ["seq2seq", "kmd"])
def test_the_published_sizes_take_a_step(tiny_shop, name):
    untrained = ["model.decoders.items.utterance.encoders.item.pretrained=false", "model.words.min_count=1"]
    untrained += ["model.utterance.encoders.item.pretrained=false"] * (name == "kmd")
    model, store = model_and_store(f"mmd/{name}", [tiny_shop[-1], *untrained])
    assert model.own_item_section.slots[0].encoder.backbone.shape == (4096, 1, 1)
    total = sum(loss.total for loss in model(model.collate(list(store.examples("train")))).values())
    total.backward()
    assert total.isfinite()
