"""Transcripts: from Whisper on real and generated sound, and as a text that a run reads."""

import json
import re
import shutil
from itertools import islice

import av
import numpy as np
import pytest

import mmdialog
from mmdialog import UserError
from mmdialog_plugins.video.audio import SAMPLE_RATE
from mmdialog_plugins.video.clips import open_clip
from mmdialog_plugins.video.speech import Speech
from tests.tiny import user
from tests.video.clips import add_video, sliding_square, write_clip


def clip_with(file, samples):
    with av.open(str(file), "w") as container:
        seconds = len(samples) // SAMPLE_RATE
        _, pictures = add_video(container, sliding_square(count=seconds), rate=1)
        stream = container.add_stream("pcm_s16le", SAMPLE_RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples.astype(np.int16)[None], "s16", "mono")
        frame.sample_rate, frame.pts = SAMPLE_RATE, 0
        container.mux([*pictures(), *stream.encode(frame), *stream.encode()])
    return file


@pytest.fixture(scope="module")
def whisper(tmp_path_factory):
    options, weights = Speech.Options(), tmp_path_factory.mktemp("whisper") / "weights.safetensors"
    Speech.save_weights(options, weights)
    return Speech(options, weights, "cpu")


@pytest.mark.slow
@pytest.mark.xdist_group("whisper")
def test_real_speech_gets_its_words_and_times_across_windows(whisper, real_data, tmp_path):
    with open_clip(real_data / "media" / "video" / "nasa_13013.mp4") as clip:
        spoken = clip.sound(SAMPLE_RATE)
    pause = np.zeros(25 * SAMPLE_RATE - len(spoken))
    transcript = whisper.extract(clip_with(tmp_path / "twice.mkv", np.concatenate([spoken, pause, spoken])))
    assert transcript.lower().count("space telescope") == transcript.count("Maryland") == 2
    times = [int(second) for second in re.findall(r"^\[0:(\d\d)\] \w", transcript, re.MULTILINE)]
    assert (times[0], len(times)) == (0, len(transcript.splitlines()))
    assert times == sorted(times)
    assert times[-1] >= 25
    print(transcript)


@pytest.mark.slow
@pytest.mark.xdist_group("whisper")
def test_a_clip_in_which_nobody_speaks_gets_no_words(whisper, tmp_path):
    time, random = np.arange(6 * SAMPLE_RATE) / SAMPLE_RATE, np.random.default_rng(0)
    notes = np.repeat(220 * 2 ** (random.choice([0, 2, 4, 7, 9, 12], 24) / 12), SAMPLE_RATE // 4)
    tune = sum(np.sin(2 * np.pi * overtone * notes * time) / overtone for overtone in (1, 2, 3)) * (1 - 4 * time % 1)
    sounds = {"silence": 0 * time, "hiss": random.normal(0, 300, len(time)), "tune": 5000 * tune}
    for name, samples in sounds.items():
        assert whisper.extract(clip_with(tmp_path / f"{name}.mkv", samples)) is None, name
    assert whisper.extract(write_clip(tmp_path / "mute.mp4")) is None


@pytest.fixture
def heard(monkeypatch):
    """Stands in for Whisper, and lists the clips with sound that it was given."""
    clips = []

    def extract(self, clip):
        with open_clip(clip) as opened:
            has_sound = len(opened.sound(SAMPLE_RATE))
        return clips.append(clip.name) or "[0:00] a red coat" if has_sound else None

    monkeypatch.setattr(Speech, "save_weights", classmethod(lambda cls, options, file: file.write_text("weights")))
    monkeypatch.setattr(Speech, "__init__", lambda self, options, weights, device: weights.read_text() and None)
    monkeypatch.setattr(Speech, "extract", extract)
    return clips


def test_features_writes_a_text_for_each_clip_with_speech_and_resumes(heard, features, tmp_path):
    write_clip(tmp_path / "videos" / "talk.v1.mp4", hertz=440)
    write_clip(tmp_path / "videos" / "mute.mp4")
    for _ in range(2):
        assert features(tmp_path / "videos", tmp_path / "out", "--add", "speech").exit_code == 0
    assert {each.name: each.read_text() for each in tmp_path.glob("out/speech/*.txt")} == {
        "talk.v1.txt": "[0:00] a red coat\n"
    }
    assert heard == ["talk.v1.mp4"]
    assert "no file of features" in features(tmp_path / "videos", tmp_path / "out", "--add", "stills").output


def test_a_recurrent_model_trains_on_transcripts_and_then_hears_a_new_clip(heard, tmp_path, monkeypatch):
    monkeypatch.setenv("MMDIALOG_CACHE", str(tmp_path / "cache"))
    overrides = ["data.clip_texts.speech.type=speech", "model.history.first=speech", "train.epochs=1"]
    for number, split in enumerate(("train", "valid", "test"), 1):
        write_clip(tmp_path / f"{split}.mp4", hertz=300 * number)
        dialog = {"image_id": split, "dialog": [{"question": "what does he say ?", "answer": "a coat"}] * 2}
        (tmp_path / f"{split}.json").write_text(json.dumps({"dialogs": [dialog]}))
        overrides.append(f"data.{split}={tmp_path / split}.json")
    overrides.append(f"data.clips={tmp_path}")
    run = mmdialog.run("dstc7/text-only", overrides, tmp_path / "run")
    _, store = mmdialog.build("dstc7/text-only", [*overrides, "data.valid=null"])
    assert [each.texts for each in islice(store.examples("train"), 1)] == [{"speech": "[0:00] a red coat"}]
    assert len(heard) == 3
    shutil.rmtree(tmp_path / "cache")
    assistant = mmdialog.load(run.folder)
    assert assistant.accepts.clips

    def texts_for(clip, **more):
        return assistant.example_for(mmdialog.Dialog(turns=[user("what ?")], clip=clip, **more)).texts

    assert texts_for(new := write_clip(tmp_path / "new.mp4", hertz=100)) == {"speech": "[0:00] a red coat"}
    assert texts_for(new, texts={"speech": "my own"}) == {"speech": "my own"}
    assert texts_for(write_clip(tmp_path / "mute.mp4")) == {}
    with pytest.raises(UserError, match=r"data\.clip_texts\.speech: 'motion' makes no text"):
        mmdialog.build("dstc7/text-only", [*overrides, "data.clip_texts.speech.type=motion"])


def test_the_untrained_vlm_can_hear(heard, tiny_vlm, tmp_path):
    overrides = [f"model.decoders.text={{model: {tiny_vlm}, texts: [speech]}}", "data.clip_texts.speech.type=speech"]
    assistant = mmdialog.load(mmdialog.run("vlm", overrides, tmp_path / "run").folder)
    example = assistant.example_for(
        mmdialog.Dialog(turns=[user("what ?")], clip=write_clip(tmp_path / "a.mp4", hertz=99))
    )
    prompts = assistant.model.text.prompts
    assert "speech: [0:00] a red coat\nwhat ?" in prompts.text_of(prompts.context(example).ids)
