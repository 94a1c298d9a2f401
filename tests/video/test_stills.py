import numpy as np
import pytest

from mmdialog_plugins.video.stills import StillFrames
from tests.video.clips import write_clip


def stills_of(file, **options):
    return StillFrames(StillFrames.Options(**options), None, "cpu").extract(file)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
@pytest.mark.parametrize(("count", "rate", "shown"), [(1, 10, [0]), (10, 10, [2, 7]), (200, 1, [25, 75, 125, 175])])
def test_each_still_is_the_frame_at_the_middle_of_its_part(tmp_path, suffix, count, rate, shown):
    def with_key_frames(stream):
        stream.codec_context.gop_size = 20

    frames = np.arange(count, dtype=np.uint8)[:, None, None, None] + np.zeros((16, 32, 3), np.uint8)
    stills = stills_of(write_clip(tmp_path / f"a.{suffix}", frames, rate=rate, adjust=with_key_frames), most=4, size=16)
    assert stills.pixels.shape == (len(shown), 8, 16, 3)
    assert stills.pixels[:, 4, 8, 0].tolist() == shown
    assert count == 1 or stills.seconds == pytest.approx(count / rate)


def test_a_clip_that_holds_one_frame_for_long_gives_that_frame(tmp_path):
    frames = np.array([0, 100, 200], np.uint8)[:, None, None, None] + np.zeros((16, 16, 3), np.uint8)
    stills = stills_of(write_clip(tmp_path / "slides.mkv", frames, times=[0, 50, 80]), most=4)
    assert stills.pixels[:, 0, 0, 0].tolist() == [0, 0, 100, 100]
