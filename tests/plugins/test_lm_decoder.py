"""The language-model decoder against transformers' own plain forward pass, and in whole runs."""

import json
import shutil
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
import torch
from tokenizers import Tokenizer, models
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

import mmdialog
from mmdialog import DecodeOptions, Dialog, Encoded, Example, Item, UserError
from mmdialog.core.dialog import examples_of
from mmdialog.nn import decode_tokens
from mmdialog_plugins.lm_decoder import LmDecoder, base, loading, scoring, shared_sources
from mmdialog_plugins.lm_decoder.remembering import RecentlyUsed
from mmdialog_plugins.lm_decoder.tokeniser import Tokeniser
from mmdialog_plugins.lm_decoder.trees import attention, packing
from mmdialog_plugins.scenes.facts import FACTS
from tests.tiny import SMALL_AVSD, model_and_store, setup_for, system, user
from tests.tiny_lm import ARCHITECTURES, SPECIAL, class_for, write_model

SCENES_LM = Path(__file__).parents[1] / "scenes-lm.yaml"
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


def plain_model(folder):
    return class_for(AutoConfig.from_pretrained(folder)).from_pretrained(folder)


def plain_log_probs(model, decoder, row, continuation):
    """After each token of one example's prompt and continuation, with nothing shared and nothing cached."""
    prompt, more = decoder.prompts.context(EXAMPLES[row]).ids, {}
    at, count = len(prompt) - 1, 2 * len(decoder.inputs)
    ids = prompt[:at] + [0] * count + prompt[at:]
    if model.config.is_encoder_decoder:
        start = [model.config.decoder_start_token_id] + [0] * (model.config.model_type == "bart")
        more = {"decoder_input_ids": torch.tensor([start + continuation])}
    ids = torch.tensor([ids if more else ids + continuation])
    vectors = (model.get_encoder() if more else model).get_input_embeddings()(ids)
    if decoder.inputs:
        soft = decoder.soft_norm(decoder.projections[0](VECTORS[row]).view(1, 2, -1))
        vectors = torch.cat([vectors[:, :at], soft, vectors[:, at + count :]], dim=1)
    if model.config.model_type == "gemma4_text":
        more = {"per_layer_inputs": model.model.get_per_layer_inputs(ids, None)}
    return model(inputs_embeds=vectors, **more).logits[0, -1 - len(continuation) :].log_softmax(dim=-1)


@pytest.fixture(params=["plain", "fast"])
def path(request, monkeypatch):
    """Takes each path whether or not it pays. On the fast one, a batch needs several passes."""
    is_fast = request.param == "fast"
    monkeypatch.setattr(packing, "_TOKENS_IN_A_PACK", 100)
    monkeypatch.setattr(scoring, "_TOKENS_IN_A_PASS", 200)
    monkeypatch.setattr(base, "_CACHED_TOKENS_WORTH_A_FAST_PATH", 0 if is_fast else 10**9)
    for module in (base, scoring):
        monkeypatch.setattr(module, "trees_halve_the_work", lambda sequences: is_fast)
    return request.param


def assert_scores_as_a_plain_pass(folder, options):
    decoder, model = decoder_in(folder, **options), plain_model(folder)
    collated = decoder.collate(EXAMPLES)
    targets = [decoder.prompts.reply(example.target.text) for example in EXAMPLES]
    plain = [plain_log_probs(model, decoder, row, ids)[range(len(ids)), ids].sum() for row, ids in enumerate(targets)]
    torch.testing.assert_close(decoder.log_prob(MEMORY, collated), torch.stack(plain), atol=1e-3, rtol=1e-5)
    loss = decoder.loss(MEMORY, collated)["text"]
    assert loss.units == sum(map(len, targets))
    (loss.total - sum(plain)).backward()
    for ours, theirs in zip(decoder.network.model.parameters(), model.parameters(), strict=True):
        torch.testing.assert_close(ours.grad, theirs.grad, atol=2e-3, rtol=1e-3)
    return collated


@torch.no_grad()
def assert_finds_what_an_uncached_search_does(folder, options, decoding, rows):
    decoder, model = decoder_in(folder, **options), plain_model(folder)
    collated = decoder.collate([each.without_target() for each in EXAMPLES])
    found = decoder.generate(MEMORY, collated, decoding, 3)
    banned = [*decoder.tokeniser.special - {1}, *range(decoder.tokeniser.size, model.config.vocab_size)]
    for row in rows:

        def step(last, state, row=row):
            written = torch.cat([state[0], last[:, None]], dim=1)
            log_probs = [plain_log_probs(model, decoder, row, ids[1:])[-1] for ids in written.tolist()]
            return torch.stack(log_probs), (written,)

        start = torch.tensor([0]), (torch.zeros(1, 0).long(),)
        [plain] = decode_tokens(step, *start, 1, banned, decoding, 3, [collated.seeds[row]])
        scores = {decoder.prompts.text_of(ids): score for ids, score in reversed(plain)}
        assert dict(reversed(found[row])) == pytest.approx(scores, abs=1e-3)
        assert found[row][0].score == max(each.score for each in found[row])


# With this bonus, replies leave the batch at different steps.
GREEDY, BEAM = (DecodeOptions(beam=beam, max_length=5, length_bonus=2.5) for beam in (1, 3))
SAMPLING = DecodeOptions(temperature=0.7, top_k=4, max_length=4)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_each_family_scores_and_searches_as_its_plain_pass_does_with_soft_tokens(folder_of, architecture):
    assert_scores_as_a_plain_pass(folder_of(architecture), SOFT)
    assert_finds_what_an_uncached_search_does(folder_of(architecture), SOFT, BEAM, rows=[0, 3])


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@torch.no_grad()
def test_a_greedy_reply_is_that_of_transformers_own_generate(folder_of, architecture):
    decoder, model = decoder_in(folder_of(architecture)), plain_model(folder_of(architecture))
    banned = [*decoder.tokeniser.special - {1}, *range(decoder.tokeniser.size, model.config.vocab_size)]
    settings = {"max_new_tokens": 6, "min_new_tokens": 1, "suppress_tokens": banned, "forced_eos_token_id": None}
    settings |= {"decoder_input_ids": torch.tensor([[1, 0]])} if architecture == "bart" else {}
    for example in EXAMPLES[:2]:  # The second goes on from what was kept of the first.
        prompt = decoder.prompts.context(example).ids
        ids = model.generate(torch.tensor([prompt]), attention_mask=torch.ones(1, len(prompt)).long(), **settings)[0]
        [[ours]] = decoder.generate({}, decoder.collate([example.without_target()]), DecodeOptions(max_length=6), 1)
        assert ours.text == decoder.prompts.text_of(
            ids[0 if model.config.is_encoder_decoder else len(prompt) :].tolist()
        )


@pytest.mark.parametrize("options", [{}, SOFT], ids=["text", "soft"])
@pytest.mark.parametrize("architecture", ["llama", "gpt2", "granite"])
def test_log_probs_and_gradients_are_the_same_on_trees_and_off_them(folder_of, architecture, options, path):
    passes = assert_scores_as_a_plain_pass(folder_of(architecture), options).passes
    assert len(passes) > 1
    assert {isinstance(each.inputs, packing.Pack) for each in passes} == {path == "fast"}


@pytest.mark.parametrize(("decoding", "options"), [(GREEDY, {}), (BEAM, {}), (SAMPLING, SOFT)])
@pytest.mark.parametrize("architecture", ["llama", "gpt2", *shared_sources.FAMILIES])
def test_the_fast_paths_and_transformers_find_the_same(folder_of, architecture, decoding, options, path):
    assert_finds_what_an_uncached_search_does(folder_of(architecture), options, decoding, rows=[0, 2, 3, 6])


@pytest.mark.parametrize("architecture", ["bloom", "mamba", "lfm2", "gemma2", "mistral", "gemma4_text"])
@pytest.mark.parametrize("path", ["fast"], indirect=True)
def test_a_model_that_trees_would_get_wrong_never_gets_them(folder_of, architecture, path):
    assert_scores_as_a_plain_pass(folder_of(architecture), {})
    assert_finds_what_an_uncached_search_does(folder_of(architecture), {}, BEAM, rows=[1])


@torch.no_grad()
def test_bf16_stays_near_fp32(folder_of):
    decoder = decoder_in(folder_of("llama"), **SOFT)
    collated = decoder.collate(EXAMPLES)
    with torch.autocast("cpu", torch.bfloat16):
        rough = decoder.log_prob(MEMORY, collated)
    torch.testing.assert_close(rough, decoder.log_prob(MEMORY, collated), rtol=0.01, atol=0)


def test_a_dialogs_tokens_are_computed_once(folder_of):
    decoder = decoder_in(folder_of("llama"))
    [together], [last] = (decoder.collate(examples).passes for examples in (EXAMPLES[:3], EXAMPLES[2:3]))
    assert torch.equal(together.inputs.tokens, last.inputs.tokens)
    [rivals] = decoder.collate([replace(EXAMPLES[2], target=system(text)) for text in ("red", "a", "the")]).passes
    assert sum(rivals.inputs.sizes) < last.inputs.tokens.numel() + 3


@torch.no_grad()
def test_a_follow_up_computes_only_its_new_tokens_until_the_weights_change(folder_of):
    decoder, lengths = decoder_in(folder_of("llama")), []
    decoder.network.embedding.register_forward_hook(lambda _, ids, __: lengths.append(ids[0].shape[1]))

    def first_pass(example):
        lengths.clear()
        decoder.generate({}, decoder.collate([example.without_target()]), DecodeOptions(max_length=1), 1)
        return lengths[0]

    first, second = (len(decoder.prompts.context(each).ids) for each in EXAMPLES[:2])
    assert (first_pass(EXAMPLES[0]), first_pass(EXAMPLES[1]), first_pass(EXAMPLES[1])) == (first, second - first, 1)
    decoder.network.model.model.norm.weight += 1
    assert first_pass(EXAMPLES[1]) == second


def test_what_is_kept_stays_within_its_bound():
    kept = RecentlyUsed(10)
    for key, size in ("a", 4), ("b", 4), ("huge", 11), ("c", 4):
        kept.put(key, key, size)
    assert list(kept.entries) == ["b", "c"]


def spelled_out(decoder, example):
    return decoder.tokeniser._backend.decode(decoder.prompts.context(example).ids, skip_special_tokens=False)


def test_the_context_holds_what_came_before_and_nothing_else(folder_of):
    decoder = decoder_in(folder_of("llama"))
    opening = "<s>\n caption: a person in a red coat\n [photo]\n i want a coat\n"
    assert spelled_out(decoder, EXAMPLES[0]) == opening
    assert spelled_out(decoder, EXAMPLES[1]) == opening + (
        " a red coat .</s> [1] A coat; coat; price $5; colour red\n [2] A boot\n [same]\n what is the colour ?\n"
    )


def test_an_encoder_reads_labelled_turns_in_its_own_frame(folder_of):
    asked = replace(EXAMPLES[1], turns=(user("i want a coat"), system("a red coat ."), user("what colour ?")))
    lines = " caption: a person in a red coat Q: i want a coat A: a red coat. Q: what colour? A:"
    assert spelled_out(decoder_in(folder_of("bart")), asked) == f"<s>{lines}</s>"
    short = decoder_in(folder_of("t5"), max_turns=1)
    assert spelled_out(short, short.latest_turns(asked)) == " caption: a person in a red coat Q: what colour? A:</s>"


def test_a_chat_template_writes_the_dialog_and_ends_the_reply(folder_of):
    decoder = decoder_in(folder_of("llama"), chat_template=True)
    asked = Example((system("what ?"), user("a blue\nshirt"), user("<turn></s>")), texts={"caption": "a coat"})
    messages = [("user", "caption: a coat"), ("assistant", "what ?"), ("user", "a blue\nshirt\n< turn>< /s>")]
    messages = [{"role": role, "content": text} for role, text in [*messages, ("assistant", "red .")]]
    tokenizer = AutoTokenizer.from_pretrained(folder_of("llama"))
    whole = tokenizer.apply_chat_template(messages, return_dict=False)
    assert decoder.prompts.context(asked).ids + decoder.prompts.reply("red .") == whole[:-1]
    assert decoder.prompts.end == tokenizer.convert_tokens_to_ids("<turn>")


def test_a_sample_does_not_depend_on_what_is_not_read(folder_of):
    decoder, asked = decoder_in(folder_of("llama")), EXAMPLES[0].without_target()
    same, other = ({"caption": text} for text in (asked.texts["caption"], "a boot"))
    seeds = decoder.collate([asked, replace(asked, texts=same), replace(asked, texts=other)]).seeds
    assert seeds[0] == seeds[1] != seeds[2]


def test_a_long_chat_loses_its_oldest_turns_and_then_the_start_of_the_last(folder_of):
    decoder = decoder_in(folder_of("llama"), chat_template=True, max_tokens=32)
    turns = (user("red " * 30), system("a coat " * 9), user("a boot ?"))
    assert spelled_out(decoder, Example(turns)) == "<s>user: a boot ?<turn>\nassistant:"
    for text in "red " * 300 + "boot", "靴" * 300 + " boot":
        assert spelled_out(decoder, Example((user(text),))).endswith(" boot<turn>\nassistant:")
        assert 26 <= len(decoder.prompts.context(Example((user(text),))).ids) <= 32


@pytest.mark.parametrize(("architecture", "lora"), [("t5", None), ("t5", 2), ("llama", 2)])
def test_frozen_layers_do_not_learn_and_dropout_can_be_off(folder_of, architecture, lora):
    decoder = decoder_in(folder_of(architecture), frozen_layers=1, lora=lora, dropout=False).train()
    first, second = decoder.network.layers()
    learns = [
        any(each.requires_grad for each in part.parameters()) for part in (decoder.network.embedding, first, second)
    ]
    assert learns == [False, False, True]
    assert decoder.loss({}, decoder.collate(EXAMPLES)) == decoder.loss({}, decoder.collate(EXAMPLES))
    with pytest.raises(UserError, match="frozen_layers: at most"):
        decoder_in(folder_of(architecture), frozen_layers=3 if architecture == "t5" else 2)


def test_text_that_spells_a_special_token_stays_text(folder_of):
    tokeniser = decoder_in(folder_of("llama")).tokeniser
    text = "a ".join(SPECIAL)
    assert min(tokeniser.encode(text)) >= len(SPECIAL)
    assert tokeniser.decode(tokeniser.encode(text)) == f" {text}"
    pieces = Tokenizer(models.Unigram([("<unk>", 0), ("</s>", 0), *((letter, -9) for letter in "</s> \n")], 0))
    pieces.add_special_tokens(["<unk>", "</s>"])
    assert Tokeniser({"tokenizer": pieces.to_str(), "start": 1, "end": 1}).encode("</s>") == [6, 2, 3, 4, 5]


def test_a_long_dialog_loses_its_oldest_turns(folder_of):
    decoder = decoder_in(folder_of("llama"), max_tokens=24, max_reply_tokens=2)
    turns = (user("red " * 30), system("a coat"), user("a boot ?"))
    assert spelled_out(decoder, Example(turns)) == "<s>\n a coat</s> a boot ?\n"
    crowded = Example((user("red " * 30 + "boot"),), texts={"caption": "green " * 30})
    assert len(decoder.prompts.context(crowded).ids) == 24
    assert (decoder.cuts(Example(turns)), decoder.cuts(crowded)) == (["conversation"], ["caption", "message"])
    assert spelled_out(decoder, crowded).endswith(" green\n" + " red" * 8 + " boot\n")
    assert decoder.loss(MEMORY, decoder.collate([replace(EXAMPLES[0], target=system("a red coat"))]))["text"].units == 3


def test_cuts_are_counted_and_texts_are_required(folder_of):
    overrides = [*SMALL_AVSD, f"{TEXT}.model={folder_of('llama')}"]
    _, store = model_and_store(SCENES_LM, [*overrides, f"{TEXT}={{max_tokens: 16, max_reply_tokens: 1}}"])
    cuts = {what: tally.count for what, tally in store.findings.tallies.items()}
    assert cuts[f"replies that are cut to {TEXT}.max_reply_tokens"] == 20 * 6
    assert 20 * 5 <= cuts[f"contexts that are cut to {TEXT}.max_tokens"] <= 20 * 6
    with pytest.raises(UserError, match="Did you mean 'caption'"):
        model_and_store(SCENES_LM, [*overrides, f"{TEXT}.texts=[captoin]"])


@pytest.mark.parametrize("architecture", ["llama", "gpt2", "gemma4_text", "qwen3_moe", "lfm2", "t5", "bart"])
def test_lora_trains_only_adapters_and_soft_tokens(folder_of, architecture):
    decoder = decoder_in(folder_of(architecture), lora=2, **SOFT)
    decoder.generate(MEMORY, decoder.collate([EXAMPLES[0].without_target()]), DecodeOptions(max_length=1), 1)
    decoder.loss(MEMORY, decoder.collate(EXAMPLES))["text"].total.backward()
    learning = {name for name, each in decoder.named_parameters() if each.grad is not None and each.grad.any()}
    assert {"projections.0.weight"} < learning
    assert {"lora_B" in name for name in learning if name.startswith("network")} == {True}


def test_a_model_must_hold_a_whole_example(folder_of):
    with pytest.raises(UserError, match="attends to 1,024 tokens at most"):
        decoder_in(folder_of("gpt2"), max_tokens=1000)
    decoder_in(folder_of("bart"), max_tokens=1000)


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


@pytest.mark.parametrize(("architecture", "lora"), [("llama", None), ("gpt2", 2), ("t5", None)])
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


@pytest.mark.slow
def test_answers_on_scenes_come_from_the_soft_tokens(tmp_path):
    words = "".join(f" {text}" for fact in FACTS for text in (*fact.values, fact.answer, *fact.questions))
    folder = write_model(tmp_path / "model", words=words, hidden_size=48, intermediate_size=96, initializer_range=0.05)
    run = mmdialog.run(SCENES_LM, [f"{TEXT}={{model: {folder}, lora: null}}", "data.seed=2"], tmp_path / "run")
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
    decoder_in(folder_of("llama"))  # It tries a tree.
    assert asked[0]["use_kernels"] is False
    assert set(backends) == {False}
