"""A trained run takes a raw clip."""

import itertools
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import mmdialog
from mmdialog import UserError
from mmdialog.assistant import clips as reader
from mmdialog.runs.extractors import keep_extractors
from tests.video.clips import COLOURS, TONES, WAYS, sliding_square, write_clip

STREAMS = ["appearance", "motion", "audio"]
SCENES = list(itertools.product(COLOURS, WAYS, TONES))


def clip_reader_for(folder, streams):
    return reader.ClipReader(folder, streams, mmdialog.load_registry())


def streams_of(clip_reader, clip):
    return clip_reader.grounded(mmdialog.Dialog(turns=(), clip=clip)).streams


@pytest.fixture
def kept(features, tmp_path):
    """The extractors of a run that was trained on the features of a.mp4."""
    features(write_clip(tmp_path / "a.mp4", hertz=440), tmp_path / "out")
    (tmp_path / "kept").mkdir()
    keep_extractors({name: str(tmp_path / "out" / name / "a.npy") for name in STREAMS}, tmp_path / "kept")
    return tmp_path / "kept"


def test_a_clip_gives_the_bytes_that_features_wrote_under_any_name_and_in_any_thread(kept, tmp_path):
    expected = {name: (tmp_path / "out" / name / "a.npy").read_bytes() for name in STREAMS}
    shutil.rmtree(tmp_path / "out")
    clips = [str(shutil.copy(tmp_path / "a.mp4", tmp_path / f"upload {number}")) for number in range(4)]
    with ThreadPoolExecutor() as pool:
        clip_reader = clip_reader_for(kept, STREAMS)
        first, *others = pool.map(streams_of, [clip_reader] * 4, clips)
    assert {name: Path(file).read_bytes() for name, file in first.items()} == expected
    assert others == [first] * 3


def test_only_the_streams_that_the_run_reads_and_the_clip_has_are_given(kept, tmp_path):
    assert list(streams_of(clip_reader_for(kept, ["motion", "audio"]), write_clip(tmp_path / "silent.mp4"))) == [
        "motion"
    ]


def test_the_cache_keeps_the_latest_used_and_goes_with_its_reader(kept, tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "CACHED_CLIPS", 2)
    clip_reader = clip_reader_for(kept, ["motion"])
    clips = {way: str(write_clip(tmp_path / f"{way}.mp4", sliding_square(way=way))) for way in WAYS}
    files = {way: Path(streams_of(clip_reader, clips[way])["motion"]) for way in ("up", "down")}
    made = files["up"].stat().st_ino
    for way in ("up", "left"):
        streams_of(clip_reader, clips[way])
    assert files["up"].stat().st_ino == made
    assert not files["down"].exists()
    del clip_reader
    assert not files["up"].parent.exists()


def test_a_run_on_other_features_asks_for_them(tmp_path):
    np.save(tmp_path / "a.npy", np.ones((3, 2048)))
    (tmp_path / "kept").mkdir()
    keep_extractors({"i3d_rgb": str(tmp_path / "a.npy")}, tmp_path / "kept")
    assert not any((tmp_path / "kept").iterdir())
    clip_reader = clip_reader_for(tmp_path / "no such folder", ["i3d_rgb", "vggish"])
    assert not clip_reader.available
    with pytest.raises(UserError, match=r"cannot take a raw clip.*\n.*\.npy.*i3d_rgb, vggish"):
        streams_of(clip_reader, "a.mp4")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model": "hf-hub:someone/model"}, "timm has no model"),
        ({"model": "local-dir:."}, "timm has no model"),
        ({"size": 100_000}, "less than or equal to 1024"),
        ({"checkpoint_path": "weights.pkl"}, "unknown key"),
    ],
)
def test_a_strangers_settings_can_name_nothing_but_a_timm_model(kept, tmp_path, monkeypatch, change, message):
    monkeypatch.setattr("timm.create_model", None)
    saved = json.loads((kept / "appearance.json").read_text())
    (kept / "appearance.json").write_text(json.dumps(saved | {"settings": saved["settings"] | change}))
    with pytest.raises(UserError, match=message):
        streams_of(clip_reader_for(kept, STREAMS), tmp_path / "a.mp4")


@pytest.mark.slow
def test_importing_the_package_needs_no_pyav():
    subprocess.run(
        [sys.executable, "-c", "import sys, mmdialog; mmdialog.load_registry(); assert 'av' not in sys.modules"],
        check=True,
    )


def exchanges(colour, way, tone):
    return {
        "What colour is the square?": f"it is {colour}",
        "Which way does it move?": f"it moves {way}",
        "What do you hear?": f"a {tone} tone",
    }


def write_scene(file, seed, colour, way, tone):
    return write_clip(file, sliding_square(colour, way, seed), TONES[tone] + seed % 50)


@pytest.mark.slow
def test_from_generated_clips_to_answers_about_new_ones_with_only_the_run(features, tmp_path):
    work, seeds = tmp_path / "work", itertools.count()
    work.mkdir()
    for split, repeats in {"train": 4, "valid": 1, "test": 1}.items():
        dialogs = []
        for scene, seed in zip(SCENES * repeats, seeds, strict=False):
            write_scene(work / f"videos/{seed}.mp4", seed, *scene)
            streams = {name: f"features/{name}/{seed}.npy" for name in STREAMS}
            for question, answer in exchanges(*scene).items():
                turns = [{"speaker": "user", "text": question}, {"speaker": "system", "text": answer}]
                dialogs.append(json.dumps({"streams": streams, "turns": turns}))
        (work / f"{split}.jsonl").write_text("\n".join(dialogs))
    assert features(work / "videos", work / "features").exit_code == 0
    data = [f"data.{split}={work / split}.jsonl" for split in ("train", "valid", "test")]
    moved = mmdialog.run("video", data, work / "run").folder.rename(tmp_path / "moved")
    shutil.rmtree(work)

    assistant = mmdialog.load(moved)
    for scene in [("red", "left", "high"), ("blue", "down", "low")]:
        clip = write_scene(tmp_path / "new.mp4", next(seeds), *scene)
        for question, answer in exchanges(*scene).items():
            assert assistant.reply([{"speaker": "user", "text": question}], clip=clip).text == answer
    silent = write_clip(tmp_path / "silent.mp4", sliding_square("blue", "up", next(seeds)))
    assert assistant.reply([{"speaker": "user", "text": "Which way does it move?"}], clip=silent).text == "it moves up"
