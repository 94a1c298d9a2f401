"""The language-model decoder against transformers' own plain forward pass, and in whole runs."""

import json
import shutil
from dataclasses import replace
from functools import cache

import pytest
import torch
from tokenizers import Tokenizer, models
from transformers import AutoModelForCausalLM

import mmdialog
from mmdialog import DecodeOptions, Dialog, Encoded, Example, Item, UserError
from mmdialog.core.dialog import examples_of
from mmdialog.nn import beam_search
from mmdialog_plugins.lm_decoder import LmDecoder, attention, loading, packing
from mmdialog_plugins.lm_decoder.prompts import Tokeniser
from mmdialog_plugins.scenes.facts import FACTS
from tests.tiny import SMALL_AVSD, model_and_store, setup_for, system, user
from tests.tiny_lm import SPECIAL, write_model

TEXT = "model.decoders.text"
CATALOG = {"1": Item("1", "A coat", ("tops", "coat"), {"colour": "red"}, price="$5"), "2": Item("2", "A boot")}
DIALOGS = [
    Dialog(
        texts={"caption": "a person in a red coat", "secret": "zebra"},
        turns=[
            user("i want a coat", images=["mine.png"]),
            system("a red coat .", items=["1", "2"], negatives=["3"], tag="request"),
            user("what is the colour ?", items=["1", "2"]),
            system("red"),
            system("a green boot ?"),
        ],
    ),
    Dialog(turns=[system("what ?"), user("a blue\nshirt"), system("the first .")]),
    Dialog(texts={"caption": "a person in a red shirt"}, turns=[user("what is the sound ?"), system("a boot")]),
]
EXAMPLES = [example for dialog in DIALOGS for example in examples_of(dialog, CATALOG)]
EXAMPLES += [EXAMPLES[1], replace(EXAMPLES[1], target=system("red ."))]
VECTORS = torch.randn(len(EXAMPLES), 3, generator=torch.Generator().manual_seed(0))
MEMORY = {"context": Encoded(VECTORS)}
SOFT = {"inputs": ["context"], "soft_tokens": 2}


@pytest.fixture(scope="module")
def folder_of(tmp_path_factory):
    return cache(lambda architecture: write_model(tmp_path_factory.mktemp(architecture), architecture))


def decoder_in(folder, **options):
    options = LmDecoder.Options(model=str(folder), texts=["caption"], **options)
    return LmDecoder(options, setup_for(), {"context": 3}).eval()


def plain_log_probs(model, decoder, row, continuation):
    """After each token of one example's prompt and continuation, with nothing shared and nothing cached."""
    vectors = model.get_input_embeddings()(torch.tensor(decoder.prompts.context(EXAMPLES[row]).ids + continuation))
    if decoder.inputs:
        soft = decoder.soft_norm(decoder.projections[0](VECTORS[row]).view(2, -1))
        vectors = torch.cat([vectors[: -1 - len(continuation)], soft, vectors[-1 - len(continuation) :]])
    return model(inputs_embeds=vectors[None]).logits[0, -1 - len(continuation) :].log_softmax(dim=-1)


@pytest.mark.parametrize("options", [{}, SOFT], ids=["text", "soft"])
@pytest.mark.parametrize("architecture", ["llama", "gpt2", "granite"])
def test_log_probs_and_gradients_are_those_of_a_plain_pass(folder_of, architecture, options, monkeypatch):
    monkeypatch.setattr(packing, "_TOKENS_IN_A_PACK", 100)
    decoder = decoder_in(folder_of(architecture), **options)
    model = AutoModelForCausalLM.from_pretrained(folder_of(architecture))
    collated = decoder.collate(EXAMPLES)
    assert len(collated.batches) > 1
    targets = [decoder.prompts.reply(example.target.text) for example in EXAMPLES]
    plain = [plain_log_probs(model, decoder, row, ids)[range(len(ids)), ids].sum() for row, ids in enumerate(targets)]
    torch.testing.assert_close(decoder.log_prob(MEMORY, collated), torch.stack(plain))
    loss = decoder.loss(MEMORY, collated)["text"]
    assert loss.units == sum(map(len, targets))
    (loss.total - sum(plain)).backward()
    for ours, theirs in zip(decoder.network.model.parameters(), model.parameters(), strict=True):
        torch.testing.assert_close(ours.grad, theirs.grad, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize(("beam", "options"), [(1, {}), (3, {}), (3, SOFT)])
@pytest.mark.parametrize("architecture", ["llama", "gpt2"])
@torch.no_grad()
def test_cached_search_finds_what_an_uncached_one_does_alone(folder_of, architecture, beam, options, monkeypatch):
    monkeypatch.setattr(packing, "_TOKENS_IN_A_PACK", 100)
    decoder = decoder_in(folder_of(architecture), **options)
    model = AutoModelForCausalLM.from_pretrained(folder_of(architecture))
    # With this bonus, replies leave the batch at different steps.
    decoding = DecodeOptions(beam=beam, max_length=5, length_bonus=2.5)
    found = decoder.generate(MEMORY, decoder.collate([each.without_target() for each in EXAMPLES]), decoding, 2)
    banned = [0, 2, *range(decoder.tokeniser.size, model.config.vocab_size)]
    for row, hypotheses in enumerate(found):

        def step(last, state, row=row):
            written = torch.cat([state[0], last[:, None]], dim=1)
            log_probs = [plain_log_probs(model, decoder, row, ids[1:])[-1] for ids in written.tolist()]
            return torch.stack(log_probs), (written,)

        [plain] = beam_search(step, torch.tensor([0]), (torch.zeros(1, 0).long(),), 1, banned, decoding, 2)
        scores = {decoder.tokeniser.decode(ids): score for ids, score in reversed(plain)}
        assert dict(hypotheses) == pytest.approx(scores, abs=1e-4)
        assert hypotheses[0].score == max(each.score for each in hypotheses)


@torch.no_grad()
def test_bf16_stays_near_fp32(folder_of):
    decoder = decoder_in(folder_of("llama"), **SOFT)
    collated = decoder.collate(EXAMPLES)
    with torch.autocast("cpu", torch.bfloat16):
        rough = decoder.log_prob(MEMORY, collated)
    torch.testing.assert_close(rough, decoder.log_prob(MEMORY, collated), rtol=0.01, atol=0)


def test_a_dialogs_tokens_are_computed_once(folder_of):
    decoder = decoder_in(folder_of("llama"))
    [together], [last] = (decoder.collate(examples).batches for examples in (EXAMPLES[:3], EXAMPLES[2:3]))
    assert together.pack.sizes == last.pack.sizes


def spelled_out(decoder, example):
    return decoder.tokeniser._backend.decode(decoder.prompts.context(example).ids, skip_special_tokens=False)


def test_the_context_holds_what_came_before_and_nothing_else(folder_of):
    decoder = decoder_in(folder_of("llama"))
    opening = "<s>\n caption: a person in a red coat\n [photo]\n i want a coat\n"
    assert spelled_out(decoder, EXAMPLES[0]) == opening
    assert spelled_out(decoder, EXAMPLES[1]) == opening + (
        " a red coat .</s> [1] A coat; coat; price $5; colour red\n [2] A boot\n [same]\n what is the colour ?\n"
    )


def test_text_that_spells_a_special_token_stays_text(folder_of):
    tokeniser = decoder_in(folder_of("llama")).tokeniser
    text = "a ".join(SPECIAL)
    assert min(tokeniser.encode(text)) >= len(SPECIAL)
    assert tokeniser.decode(tokeniser.encode(text)) == text
    pieces = Tokenizer(models.Unigram([("<unk>", 0), ("</s>", 0), *((letter, -9) for letter in "</s> \n")], 0))
    pieces.add_special_tokens(["<unk>", "</s>"])
    assert Tokeniser({"tokenizer": pieces.to_str(), "start": 1, "end": 1}).encode("</s>") == [6, 2, 3, 4, 5]


def test_a_long_dialog_loses_its_oldest_turns(folder_of):
    decoder = decoder_in(folder_of("llama"), max_tokens=24, max_reply_tokens=2)
    turns = (user("red " * 30), system("a coat"), user("a boot ?"))
    assert spelled_out(decoder, Example(turns)) == "<s>\n a coat</s> a boot ?\n"
    crowded = Example((user("red " * 30 + "boot"),), texts={"caption": "green " * 30})
    assert len(decoder.prompts.context(crowded).ids) == 24
    assert spelled_out(decoder, crowded).endswith(" green\n" + " red" * 8 + " boot\n")
    assert decoder.loss(MEMORY, decoder.collate([replace(EXAMPLES[0], target=system("a red coat"))]))["text"].units == 3


def test_cuts_are_counted_and_texts_are_required(folder_of):
    overrides = [*SMALL_AVSD, f"{TEXT}.model={folder_of('llama')}"]
    _, store = model_and_store("scenes-lm", [*overrides, f"{TEXT}={{max_tokens: 16, max_reply_tokens: 1}}"])
    cuts = {what: tally.count for what, tally in store.findings.tallies.items()}
    assert cuts[f"replies that are cut to {TEXT}.max_reply_tokens"] == 20 * 6
    assert 20 * 5 <= cuts[f"contexts that are cut to {TEXT}.max_tokens"] <= 20 * 6
    with pytest.raises(UserError, match="Did you mean 'caption'"):
        model_and_store("scenes-lm", [*overrides, f"{TEXT}.texts=[captoin]"])


@pytest.mark.parametrize("architecture", ["llama", "gpt2"])
def test_lora_trains_only_adapters_and_soft_tokens(folder_of, architecture):
    decoder = decoder_in(folder_of(architecture), lora=2, **SOFT)
    decoder.generate(MEMORY, decoder.collate([EXAMPLES[0].without_target()]), DecodeOptions(max_length=1), 1)
    decoder.loss(MEMORY, decoder.collate(EXAMPLES))["text"].total.backward()
    learning = {name for name, each in decoder.named_parameters() if each.grad is not None and each.grad.any()}
    assert {"projections.0.weight"} < learning
    assert {"lora_B" in name for name in learning if name.startswith("network")} == {True}


@pytest.mark.parametrize("architecture", ["bloom", "mamba", "lfm2", "gemma2"])
def test_a_model_that_trees_would_get_wrong_is_refused(folder_of, architecture):
    with pytest.raises(UserError, match=f"'{architecture}' models cannot share"):
        decoder_in(folder_of(architecture))


def test_a_sliding_window_must_hold_a_whole_example(folder_of):
    with pytest.raises(UserError, match="attends to 64 tokens at most"):
        decoder_in(folder_of("mistral"))
    decoder_in(folder_of("mistral"), max_tokens=48, max_reply_tokens=16)


def test_a_model_that_cannot_be_had_names_the_way_out(folder_of, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(UserError, match=r"could not be downloaded.*\n.*give a folder"):
        decoder_in("nobody/nothing")
    pickled = shutil.copytree(folder_of("llama"), tmp_path / "pickled")
    (pickled / "model.safetensors").rename(pickled / "pytorch_model.bin")
    with pytest.raises(UserError, match="with safetensors weights"):
        decoder_in(pickled)
    mute = shutil.copytree(folder_of("gpt2"), tmp_path / "mute", ignore=shutil.ignore_patterns("tokenizer*"))
    with pytest.raises(UserError, match="tokenizer"):
        decoder_in(mute)
    monkeypatch.setattr(loading, "find_spec", lambda name: None)
    with pytest.raises(UserError, match=r'pip install ".\[lm\]"'):
        decoder_in(folder_of("llama"))


@pytest.mark.parametrize(("architecture", "lora"), [("llama", None), ("gpt2", 2)])
def test_a_run_with_mmi_answers_without_its_original_model(folder_of, architecture, lora, tmp_path):
    shutil.copytree(folder_of(architecture), tmp_path / "model")
    decoders = {"text": {"type": "lm", "model": "model", "texts": ["caption"], "lora": lora}}
    recipe = {"data": {"type": "scenes"}, "model": {"decoders": decoders, "reranker": {"type": "mmi", "n_best": 3}}}
    (tmp_path / "recipe.yaml").write_text(json.dumps(recipe))
    run = mmdialog.run(tmp_path / "recipe.yaml", [*SMALL_AVSD, "data.dialogs=3", "decode.beam=2"], tmp_path / "run")
    shutil.rmtree(tmp_path / "model")
    dialog = Dialog.model_validate_json((run.folder / "sample.jsonl").read_text().splitlines()[0])
    reply = mmdialog.load(run.folder).reply(dialog.turns, texts=dialog.texts)
    assert reply.text in [each.text for each in reply.hypotheses]
    assert mmdialog.evaluate(run.folder).metrics.test == run.metrics.test


def test_shop_lm_writes_and_ranks(folder_of, tiny_shop, tmp_path):
    overrides = [each for each in tiny_shop if not each.startswith(TEXT)]
    run = mmdialog.run(
        "shop-lm", [*overrides, f"{TEXT}.model={folder_of('llama')}", "train.epochs=1"], tmp_path / "run"
    )
    assert {"bleu4", "recall@1"} <= run.metrics.test.keys()
    assert mmdialog.load(run.folder, ["assistant.writer.type=decoder"]).reply([user("a red coat")]).hypotheses


def test_the_video_recipe_learns_from_both_streams(folder_of):
    streams = "model.grounding.encoders={i3d_rgb: {source: appearance}, i3d_flow: {source: motion}}"
    text = f"{TEXT}={{model: {folder_of('llama')}, texts: [caption]}}"
    model, store = model_and_store("dstc7/lm-video", ["data.type=scenes", *SMALL_AVSD, streams, text])
    model(model.collate(list(store.examples("train"))[:12]))["text"].total.backward()
    assert all(slot.encoder.keys.weight.grad.any() for slot in model.grounding.slots[1:])


@pytest.mark.slow
def test_answers_on_scenes_come_from_the_soft_tokens(tmp_path):
    words = "".join(f" {text}" for fact in FACTS for text in (*fact.values, fact.answer, *fact.questions))
    folder = write_model(tmp_path / "model", words=words, hidden_size=48, intermediate_size=96, initializer_range=0.05)
    run = mmdialog.run("scenes-lm", [f"{TEXT}={{model: {folder}, lora: null}}", "data.seed=2"], tmp_path / "run")
    shuffled = mmdialog.evaluate(run.folder, ["test.shuffle=audio"]).metrics.by_tag
    assert run.metrics.by_tag["audio"]["exact_match"] > 0.7
    assert shuffled["audio"]["exact_match"] < 0.25
    assert shuffled["motion"]["exact_match"] > 0.7


def test_no_kernel_comes_from_the_hub_and_attention_avoids_cudnn(folder_of, monkeypatch):
    asked, backends = [], []
    load, attend = AutoModelForCausalLM.from_pretrained, attention.scaled_dot_product_attention
    monkeypatch.setattr(AutoModelForCausalLM, "from_pretrained", lambda *a, **k: asked.append(k) or load(*a, **k))

    def noting_the_backend(*arguments, **more):
        backends.append(torch.backends.cuda.cudnn_sdp_enabled())
        return attend(*arguments, **more)

    monkeypatch.setattr(attention, "scaled_dot_product_attention", noting_the_backend)
    decoder = decoder_in(folder_of("llama"))
    decoder.log_prob(MEMORY, decoder.collate(EXAMPLES))
    assert asked[0]["use_kernels"] is False
    assert set(backends) == {False}
