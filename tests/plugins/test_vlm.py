"""The vision-language decoder against plain transformers, through the commands, and in training."""

import json
import pickle
import shutil

import pytest
import torch
from click.testing import CliRunner
from PIL import Image

import mmdialog
from mmdialog import Example, UserError
from mmdialog.cli import main
from mmdialog_plugins.lm_decoder import VlmDecoder
from mmdialog_plugins.lm_decoder.vision import Vision
from mmdialog_plugins.video.stills import StillFrames
from tests.benchmarks.vlm import PlainTransformers, write_generated_dialogs
from tests.tiny import setup_for, system, user
from tests.tiny_lm import write_vision_model
from tests.video.clips import sliding_square, write_clip

TEXT = "model.decoders.text"


@pytest.fixture
def clip(tmp_path):
    return write_clip(tmp_path / "a square.mp4", sliding_square(count=20))


@pytest.fixture
def photos(tmp_path):
    for colour in ("red", "green", "blue"):
        Image.new("RGB", (40, 30), colour).save(tmp_path / f"{colour}.png")
    return [str(tmp_path / f"{colour}.png") for colour in ("red", "green", "blue")]


@pytest.fixture
def encoded(monkeypatch):
    """Counts the passes of the vision encoder."""
    passes, encode = [], Vision.encode
    monkeypatch.setattr(Vision, "encode", lambda self, inputs: passes.append(1) or encode(self, inputs))
    return passes


def decoder_in(folder, **options):
    return VlmDecoder(VlmDecoder.Options(model=str(folder), **options), setup_for(), {}).eval()


def stills_of(clip):
    return StillFrames(StillFrames.Options(), None, "cpu").extract(clip)


def test_each_answer_about_a_clip_is_that_of_plain_transformers(vlm_run, tiny_vlm, clip):
    assistant, plain, texts = mmdialog.load(vlm_run.folder), PlainTransformers(tiny_vlm), []
    settings = plain.model.generation_config
    settings.eos_token_id, settings.min_new_tokens = assistant.model.text.prompts.end, 1
    settings.suppress_tokens = list(assistant.model.text.tokeniser.special - {settings.eos_token_id})
    for question in "what is the colour ?", "they are in a coat ?":
        texts.append(question)
        turns = [(user, system)[row % 2](text) for row, text in enumerate(texts)]
        texts.append(assistant.reply(turns, clip=clip).text)
        assert texts[-1] == plain.answer(stills_of(clip), texts[:-1], 12) != ""


@pytest.mark.parametrize("architecture", ["smolvlm", "llava"])
@torch.no_grad()
def test_photos_in_several_turns_score_as_in_plain_transformers(architecture, photos, tmp_path):
    folder = write_vision_model(tmp_path / "model", architecture)
    decoder, plain = decoder_in(folder, photo_tiles=True), PlainTransformers(folder)
    turns = user("what ?", images=photos[:1]), system("red"), user("they ?", images=photos[1:])
    messages = [
        {"role": role, "content": [*[{"type": "image"}] * len(turn.images), {"type": "text", "text": turn.text}]}
        for role, turn in zip(("user", "assistant", "user"), turns, strict=True)
    ]
    prompt, reply = (
        plain.processor.apply_chat_template(messages, add_generation_prompt=True),
        decoder.prompts.reply("a"),
    )
    text = prompt + plain.processor.tokenizer.decode(reply)
    inputs = plain.processor(text=text, images=[list(map(Image.open, photos))], return_tensors="pt")
    log_probs = plain.model(**inputs).logits[0, -len(reply) - 1 : -1].log_softmax(dim=-1)
    ours = decoder.log_prob({}, decoder.collate([Example(turns, system("a"))]))
    torch.testing.assert_close(ours[0], log_probs[range(len(reply)), reply].sum())


def test_a_model_without_videos_sees_a_clips_frames_as_photos(clip, tmp_path):
    decoder = decoder_in(write_vision_model(tmp_path / "model", "llava"))
    assert len(decoder.collate([Example((user("what ?"),), clip=str(clip))]).seen) == 4 * 16


def test_a_model_whose_photos_cannot_be_kept_as_tokens_is_refused(tiny_lm, tmp_path):
    with pytest.raises(UserError, match="'gemma3' models do not read a photo as a plain row"):
        decoder_in(write_vision_model(tmp_path, "gemma3"))
    with pytest.raises(UserError, match="not a vision-language model"):
        decoder_in(tiny_lm)


def test_a_clip_is_encoded_once_under_any_name_and_again_when_it_changes(vlm_run, clip, encoded, tmp_path):
    assistant, lengths = mmdialog.load(vlm_run.folder), []
    assistant.model.text.network.embedding.register_forward_hook(lambda _, ids, __: lengths.append(ids[0].shape[1]))
    first = assistant.reply([user("what ?")], clip=clip)
    whole = max(lengths)
    lengths.clear()
    assistant.reply([user("what ?"), system(first.text), user("a coat ?")], clip=shutil.copy(clip, tmp_path / "upload"))
    assert len(encoded) == 1
    assert max(lengths) < whole / 3
    write_clip(clip, sliding_square("blue", count=20))
    changed = assistant.reply([user("what ?")], clip=clip).hypotheses
    assert changed != first.hypotheses
    [fresh] = mmdialog.load(vlm_run.folder).reply([user("what ?")], clip=clip).hypotheses
    assert changed == [(fresh.text, pytest.approx(fresh.score, abs=1e-4))]


def test_with_no_memory_to_keep_things_in_the_answer_is_the_same(tiny_vlm, clip):
    decoders = [decoder_in(tiny_vlm, cache_mb=size) for size in (0, 1)]
    examples, options = [Example((user("what ?"),), clip=str(clip))], mmdialog.DecodeOptions(max_length=4)
    one, other = (each.generate({}, each.collate(examples), options, 1) for each in decoders)
    assert one == other
    assert [len(each.prefixes.kept.entries) + len(each.vision.kept.entries) for each in decoders] == [0, 2]
    assert not pickle.loads(pickle.dumps(decoders[1])).prefixes.kept.entries


def test_a_long_talk_keeps_its_clip_and_its_latest_photos(tiny_vlm, clip, photos):
    decoder = decoder_in(tiny_vlm, max_photos=2, max_tokens=400)
    turns = (user("<image> <video>", images=photos), *[system("a coat " * 20), user("what ?")] * 20)
    collated = decoder.collate([Example(turns, clip=str(clip))])
    seen = [decoder.vision.see(str(clip), True), *(decoder.vision.see(each, False) for each in photos[1:])]
    assert len(collated.prompts[0]) <= 400
    assert torch.equal(collated.seen, torch.cat([each.vectors for each in seen]))
    assert len(decoder.collate([Example(turns[:1])]).seen) == 2 * 4
    with pytest.raises(UserError, match="Even with no words"):
        decoder_in(tiny_vlm, max_tokens=20).collate([Example(turns, clip=str(clip))])


def test_chat_predict_and_python_agree(vlm_run, clip, photos, tmp_path):
    assistant = mmdialog.load(vlm_run.folder)
    dialogs = [{"turns": [{"speaker": "user", "text": "what ?"}], "clip": clip.name}]
    dialogs += [{"turns": [{"speaker": "user", "text": "what ?", "images": images}]} for images in (photos[:1], [])]
    replies = [assistant.reply(each["turns"], clip=each.get("clip") and clip) for each in dialogs]
    assert [bool(each.notes) for each in replies] == [False, False, True]
    (tmp_path / "asked.jsonl").write_text("\n".join(map(json.dumps, dialogs)))
    predicted = CliRunner().invoke(main, ["predict", str(vlm_run.folder), str(tmp_path / "asked.jsonl")]).stdout
    assert [json.loads(line)["text"] for line in predicted.split("\n")[:-1]] == [each.text for each in replies]
    chat = CliRunner().invoke(main, ["chat", str(vlm_run.folder)], f"what ? {clip}\n/why\n/new\n{photos[0]} what ?\n")
    for reply in replies[:2]:
        assert "".join(filter(str.isalnum, reply.text)) in "".join(filter(str.isalnum, chat.stdout))
    (tmp_path / "broken.mp4").write_text("not a video")
    with pytest.raises(UserError, match=r"broken\.mp4: this is not a video"):
        assistant.reply([user("what ?")], clip=tmp_path / "broken.mp4")


def test_given_dialogs_the_same_recipe_trains_adapters_of_the_language_model_alone(tiny_vlm, encoded, tmp_path):
    data = write_generated_dialogs(tmp_path, {"train": 4, "valid": 1, "test": 2})
    overrides = [*data, f"{TEXT}.model={tiny_vlm}", "decode.max_length=3", "train.precision=fp32"]
    untrained = mmdialog.run("vlm", [*overrides, "train.epochs=0"], tmp_path / "untrained")
    tuned = mmdialog.run("vlm", overrides, tmp_path / "tuned")
    assert len(encoded) == 7 + 2  # Each clip once, and a trial photo for each run.
    before, after = (mmdialog.load(each.folder).model.state_dict() for each in (untrained, tuned))
    changed = [name for name in before if not torch.equal(before[name], after[name])]
    assert changed
    assert all("text_model" in name and "lora_" in name for name in changed)
    assert "their clips shuffled" in " ".join(mmdialog.evaluate(tuned.folder, ["test.shuffle=clips"]).metrics.notes)
    write_clip(tmp_path / "clips" / "train-0.mp4")
    with pytest.raises(UserError, match="the fingerprint of train"):
        mmdialog.run("vlm", overrides, tmp_path / "tuned")


def test_an_untrained_run_can_be_packed_and_fine_tuned_by_its_own_recipe(vlm_run, tmp_path):
    pack = mmdialog.pack(vlm_run.folder, tmp_path / "pack") and tmp_path / "pack"
    data = write_generated_dialogs(tmp_path, {"train": 2, "valid": 1, "test": 1})
    tuned = mmdialog.run(pack / "recipe.yaml", [*data, f"train.init_from={pack}"], tmp_path / "tuned")
    assert tuned.metrics.timing["train_seconds"]
    assert ["not fine-tuned" in " ".join(each.metrics.notes) for each in (vlm_run, tuned)] == [True, False]
    with pytest.raises(UserError, match="no 'clips' to shuffle"):
        mmdialog.evaluate(tuned.folder, ["test.shuffle=clips"])


def test_the_user_is_told_what_was_read_only_in_part(vlm_run):
    notes = mmdialog.load(vlm_run.folder).reply([user("a"), system("a"), user("red " * 4000)]).notes
    assert notes[:2] == [
        f"Your {each} is long, so only a part of it could be read." for each in ("conversation", "message")
    ]
