from fractions import Fraction

import av
import numpy as np
import pytest
from av.stream import Disposition
from numpy.testing import assert_allclose, assert_array_equal

from mmdialog import UserError
from mmdialog_plugins.video import clips
from mmdialog_plugins.video.clips import Scaler, open_clip
from tests.video.clips import add_tone, add_video, sliding_square, write_clip

CODECS = {
    "mov": "libx265",
    "mkv": "libx264",
    "webm": "libvpx",
    "avi": "mpeg4",
    "ts": "libx264",
    "flv": "libx264",
    "wmv": "wmv2",
    "mpg": "mpeg2video",
}


@pytest.mark.parametrize("suffix", CODECS)
def test_common_containers_give_a_row_for_each_half_second(extract, tmp_path, suffix):
    file = write_clip(tmp_path / f"a.{suffix}", sliding_square(count=48), codec=CODECS[suffix], rate=25)
    assert {name: rows.shape for name, rows in extract(file).items()} == {"appearance": (4, 96), "motion": (4, 80)}


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_a_turned_or_mirrored_clip_is_shown_upright(tmp_path, degrees, mirrored):
    upright = sliding_square(count=1, width=64, height=48)
    stored = np.rot90(upright[:, :, ::-1] if mirrored else upright, -degrees // 90, axes=(1, 2))
    file = write_clip(tmp_path / "a.mp4", stored, adjust=lambda stream: stream.set_display_rotation(degrees, mirrored))
    with open_clip(file) as clip:
        (picture,) = clip.pictures()
    assert picture.aspect == pytest.approx(64 / 48)
    assert_array_equal(Scaler("rgb24", "bicubic")(picture, 64, 48), upright[0])


def test_wide_pixels_widen_the_picture(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    with open_clip(write_clip(tmp_path / "a.mp4", adjust=widen)) as clip:
        assert {picture.aspect for picture in clip.pictures()} == {2}


def test_a_variable_frame_rate_gives_the_features_of_a_steady_one(extract, tmp_path):
    frames, times = sliding_square(count=5), [0, 0.1, 1.2, 1.3, 1.9]
    steady = extract(write_clip(tmp_path / "a.mkv", frames.repeat([1, 11, 1, 6, 1], axis=0)))
    for name, rows in extract(write_clip(tmp_path / "b.mkv", frames, times=times)).items():
        assert_allclose(rows, steady[name], atol=1e-5)


@pytest.mark.parametrize(("width", "height"), [(65, 47), (2, 2), (2, 2000)])
def test_one_frame_of_any_size_gives_one_row(extract, tmp_path, width, height):
    found = extract(write_clip(tmp_path / "a.mp4", sliding_square(count=1, width=width, height=height), hertz=440))
    assert [len(rows) for rows in found.values()] == [1, 1, 1]
    assert all(np.isfinite(rows).all() for rows in found.values())
    assert_allclose(found["motion"], 0, atol=1e-4)


def test_a_browsers_recording_states_no_length_and_is_read(extract, tmp_path):
    assert len(extract(write_clip(tmp_path / "a.webm", codec="libvpx", options={"live": "1"}))["motion"]) == 2


def test_the_default_tracks_are_read_of_several(extract, tmp_path):
    with av.open(str(tmp_path / "many.mkv"), "w") as container:
        tracks = [add_video(container, sliding_square(way=way)) for way in ("up", "right")]
        tracks += [add_tone(container, hertz, 1) for hertz in (3000, 300)]
        for stream, _ in tracks[1::2]:
            stream.disposition = Disposition.default
        container.mux([packet for _, packets in tracks for packet in packets()])
    plain = extract(write_clip(tmp_path / "plain.mkv", hertz=300))
    for name, rows in extract(tmp_path / "many.mkv").items():
        assert_array_equal(rows, plain[name])


def test_a_song_with_a_cover_is_not_a_video(extract, tmp_path):
    def as_cover(stream):
        stream.disposition = Disposition.attached_pic

    file = write_clip(tmp_path / "song.mp4", sliding_square(count=1), 440, codec="png", adjust=as_cover)
    with pytest.raises(UserError, match=r"song\.mp4: it holds no video"):
        extract(file)


@pytest.mark.parametrize("kept", [0, 0.3, 0.6, 0.8])
@pytest.mark.parametrize(
    ("name", "options"), [("a.mp4", {}), ("a.mp4", {"movflags": "faststart"}), ("a.mkv", {}), ("a.avi", {})]
)
def test_a_truncated_clip_is_named(extract, tmp_path, name, options, kept):
    noise = np.random.default_rng(0).integers(0, 255, (20, 32, 32, 3), np.uint8)
    file = write_clip(tmp_path / name, noise, options=options)
    file.write_bytes(file.read_bytes()[: int(kept * file.stat().st_size)])
    with pytest.raises(UserError, match=rf"{name}: .*cut short"):
        extract(file)


@pytest.mark.parametrize("options", [{}, {"live": "1"}], ids=["stated length", "no stated length"])
def test_an_over_long_clip_is_refused_before_it_is_decoded(tmp_path, options):
    file = write_clip(tmp_path / "long.mkv", sliding_square(count=2), times=[0, 31 * 60], options=options)
    with pytest.raises(UserError, match=r"long\.mkv: a clip may have at most 30 minutes"), open_clip(file):
        pass


@pytest.mark.parametrize(("limit", "message"), [("MAX_PIXELS", "9 pixels"), ("MAX_FRAMES", "9 frames")])
def test_too_many_pixels_or_frames_are_refused_before_decoding(tmp_path, monkeypatch, limit, message):
    monkeypatch.setattr(clips, limit, 9)
    with pytest.raises(UserError, match=message), open_clip(write_clip(tmp_path / "a.mp4")):
        pass


@pytest.mark.parametrize("suffix", ["mp4", "m3u8"])
@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile other.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.ts\n#EXT-X-ENDLIST\n",
    ],
    ids=["concat", "hls"],
)
def test_a_playlist_cannot_bring_in_another_file(extract, tmp_path, playlist, suffix):
    write_clip(tmp_path / "other.ts", codec="libx264")
    (tmp_path / f"list.{suffix}").write_text(playlist)
    with pytest.raises(UserError, match="this is not a video"):
        extract(tmp_path / f"list.{suffix}")
