import os
import sys

import numpy as np
import pytest
import timm
from filelock import FileLock

from mmdialog import UserError
from mmdialog.data import replacing
from mmdialog_plugins.avsd.features import stream_places
from mmdialog_plugins.video import frames
from mmdialog_plugins.video.appearance import appearance_settings, save_network
from tests.video.clips import sliding_square, write_clip


@pytest.fixture
def videos(tmp_path):
    write_clip(tmp_path / "videos/loud.mp4", hertz=440)
    write_clip(tmp_path / "videos/day 2/é.quiet.MOV")
    (tmp_path / "videos/._loud.mp4").write_bytes(b"macOS leaves these")
    (tmp_path / "videos/notes.txt").write_text("not a video")
    return tmp_path / "videos"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def written(out):
    return {file.relative_to(out).as_posix(): file.read_bytes() for file in out.glob("*/*.npy")}


def test_the_real_clips_give_features_the_silent_one_too(features, real_data, out):
    result = features(real_data / "media/video", out)
    assert result.exit_code == 0
    assert "Without audio: 1 (bikes.mp4)" in result.stdout
    arrays = {name: np.load(out / name) for name in written(out)}
    assert {name: len(rows) for name, rows in arrays.items()} == {
        **{f"{stream}/bikes.npy": 20 for stream in ("appearance", "motion")},
        **{f"{stream}/nasa_13013.npy": 26 for stream in ("appearance", "motion", "audio")},
    }
    assert all(np.isfinite(rows).all() and rows.std(axis=0).any() for rows in arrays.values())


def test_the_avsd_reader_finds_the_three_streams(features, videos, out):
    assert "2 extracted, 0 already there" in features(videos, out).stdout
    assert list(stream_places(out, "train")) == ["appearance", "audio", "motion"]
    assert len(written(out)) == 5
    assert "motion/é.quiet.npy" in written(out)


def test_an_interrupted_extraction_resumes_to_the_same_files(features, videos, out, tmp_path, monkeypatch):
    def stop_at_the_last_file(file):
        if file.parent.name == "audio":
            raise KeyboardInterrupt
        return replacing(file)

    with monkeypatch.context() as patch:
        patch.setattr("mmdialog.runs.extractors.replacing", stop_at_the_last_file)
        assert features(videos, out).exit_code == 1
    assert "1 extracted, 1 already there" in features(videos, out).stdout
    features(videos, tmp_path / "at once")
    assert written(out) == written(tmp_path / "at once")


def test_a_changed_clip_or_a_lost_file_is_redone_but_not_a_moved_clip(features, videos, out, tmp_path):
    features(videos, out)
    before, moved = written(out), videos.rename(tmp_path / "moved")
    os.utime(moved / "loud.mp4", (1, 1))
    assert "0 extracted, 2 already there" in features(moved, out).stdout
    (out / "motion/é.quiet.npy").unlink()
    write_clip(moved / "loud.mp4", sliding_square(way="up"))
    assert "2 extracted" in features(moved, out).stdout
    assert written(out).keys() == before.keys() - {"audio/loud.npy"}
    assert written(out)["motion/loud.npy"] != before["motion/loud.npy"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow only Unicode names")
def test_a_name_that_is_not_unicode_is_read_and_resumed(features, videos, out):
    (videos / "day 2/é.quiet.MOV").rename(videos / os.fsdecode(b"caf\xe9.mov"))
    assert "2 extracted" in features(videos, out).stdout
    assert "2 already there" in features(videos, out).stdout


def test_a_bad_clip_is_named_and_the_rest_go_on(features, videos, out):
    (videos / "broken.mp4").write_bytes((videos / "loud.mp4").read_bytes()[:2000])
    result = features(videos, out)
    assert result.exit_code == 2
    assert "broken.mp4: this is not a video, or it is cut short" in result.stderr
    assert "Failed: 1 (broken.mp4)" in result.stderr
    assert len(written(out)) == 5


def test_other_settings_are_refused_with_the_difference(features, videos, out):
    features(videos, out)
    before, result = written(out), features(videos, out, "--rate", 4, "--size", 48)
    assert result.exit_code == 2
    assert "rate was 2.0, now 4.0; size was 32, now 48" in result.stderr
    assert written(out) == before


def test_other_peoples_features_are_never_replaced(features, videos, out):
    (out / "audio").mkdir(parents=True)
    np.save(out / "audio/loud.npy", np.ones((3, 128)))
    assert "holds features that this command did not make" in features(videos, out).stderr


def test_two_videos_of_one_name_are_refused_together_or_apart(features, videos, out):
    features(videos, out)
    before, other = written(out), write_clip(videos / "day 2/loud.mkv")
    for place in (videos, other):
        result = features(place, out)
        assert result.exit_code == 2
        assert "as both are loud.npy" in result.stderr
    assert written(out) == before


def test_two_processes_cannot_write_one_folder(features, videos, out):
    with FileLock(out / ".done/.lock"):
        assert "Another process" in features(videos, out).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--model", "resnet81"], "--model: timm has no model 'resnet81'. Did you mean"),
        (["--model", "test_convnext"], "these weights do not fit"),
        (["--weights", __file__], "is damaged"),
        (["--weights", "nowhere"], "nowhere: there is no such file"),
    ],
)
def test_a_wrong_option_is_explained_and_leaves_the_folder_usable(features, videos, out, options, message):
    assert message in features(videos, out, *options).stderr
    assert features(videos, out).exit_code == 0


def test_a_place_without_videos_is_an_error(features, out, tmp_path):
    assert "holds no videos" in features(tmp_path, out).stderr
    assert "no such video or folder" in features(tmp_path / "nowhere", out).stderr


def test_a_failed_download_names_the_way_out(tmp_path, monkeypatch):
    def offline(*arguments, **options):
        raise OSError("no network")

    monkeypatch.setattr(timm, "create_model", offline)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(UserError, match="--weights"):
        save_network(appearance_settings("resnet18", None, 2, None, False), None, tmp_path / "weights")


def test_a_missing_extra_names_its_install_line(features, videos, out, monkeypatch):
    monkeypatch.setattr(frames, "find_spec", lambda name: None)
    assert 'pip install ".[video]"' in features(videos, out).stderr
