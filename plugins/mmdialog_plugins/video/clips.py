"""Decodes a clip to what a player would show and sound, within limits."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition, Stream
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from mmdialog import UserError
from mmdialog.data import is_reading_uploads

MAX_MINUTES = 30
MAX_PIXELS = 36_000_000
MAX_UPLOAD_PIXELS = 9_500_000
"""4K. A decoder may keep 16 frames, and one more for each of its threads."""
MAX_FRAMES = 500_000
# None of these containers names other files, as playlists do, and no protocol is left to open one with.
_SELF_CONTAINED = {"format_whitelist": "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg", "protocol_whitelist": "none"}
_CLOCK_ERROR = 0.001  # Matroska rounds times to milliseconds.
_MISSING_SECONDS = 0.25
# In the other containers, a seek may land past the key frame that it needs.
_EXACT_SEEKING = re.compile("mov|matroska")
_SECONDS_WORTH_A_SEEK = 10


@dataclass(frozen=True)
class View:
    """How stored frames are shown."""

    pixel_aspect: float
    transposed: bool = False
    x_step: int = 1
    y_step: int = 1
    """-1 mirrors that axis, after any transposing."""


@dataclass(frozen=True)
class Picture:
    """A frame, and the seconds during which it is on screen."""

    frame: av.VideoFrame
    view: View
    start: float
    end: float

    def ticks(self, rate: float) -> int:
        """How many ticks of a steady clock show this frame. That evens out any frame rate."""
        return math.ceil((self.end - _CLOCK_ERROR) * rate) - math.ceil((self.start - _CLOCK_ERROR) * rate)

    @property
    def aspect(self) -> float:
        """Width over height, as shown."""
        stored = self.frame.width * self.view.pixel_aspect / self.frame.height
        return 1 / stored if self.view.transposed else stored


class Scaler:
    """Scales pictures in FFmpeg, and turns them upright once they are small."""

    def __init__(self, pixel_format: str, interpolation: str) -> None:
        self.pixel_format, self.interpolation = pixel_format, interpolation.upper()
        self.reformatter = VideoReformatter()

    def __call__(self, picture: Picture, width: int, height: int) -> NDArray[np.uint8]:
        view = picture.view
        if view.transposed:
            width, height = height, width
        scaled = self.reformatter.reformat(
            picture.frame, width, height, self.pixel_format, interpolation=self.interpolation
        )
        pixels = np.asarray(scaled.to_ndarray(), dtype=np.uint8)
        return (pixels.swapaxes(0, 1) if view.transposed else pixels)[:: view.y_step, :: view.x_step]


@contextmanager
def open_clip(file: Path) -> Iterator["Clip"]:
    """The clip, once it is known to be whole and within the limits. A later fault in decoding names it too."""
    try:
        with file.open("rb") as content:
            yield Clip(file, content)
    except (av.FFmpegError, OSError) as error:
        raise UserError(
            f"{file}: this is not a video, or it is cut short or damaged ({error.strerror}). "
            "Copy it again, or save it as MP4."
        ) from None


class Clip:
    def __init__(self, file: Path, content: BinaryIO) -> None:
        self.file, self.content = file, content
        self._most_pixels = MAX_UPLOAD_PIXELS if is_reading_uploads() else MAX_PIXELS
        with self._container() as container:
            self.seconds, self.frame_seconds = self._survey(container)

    def pictures(self) -> Iterator[Picture]:
        with self._container() as container:
            stream, shown, frames = self._decoding(container)
            view, origin, start = _view(shown, stream), shown.time or 0, 0.0
            for count, frame in enumerate(frames):
                end = self._start_of(frame, origin, start)
                self._require_short(end, count)
                yield Picture(shown, view, start, end)
                shown, start = frame, end
            yield Picture(shown, view, start, max(self.seconds, start + 2 * _CLOCK_ERROR))

    def pictures_at(self, times: Iterable[float]) -> Iterator[Picture]:
        """The picture on screen at each of these rising times. Long stretches between them are not decoded."""
        with self._container() as container:
            stream, shown, frames = self._decoding(container)
            view, origin, start = _view(shown, stream), shown.time or 0, 0.0
            can_seek = shown.time is not None and _EXACT_SEEKING.search(container.format.name)
            for time in times:
                if can_seek and time - start > _SECONDS_WORTH_A_SEEK and stream.time_base:
                    container.seek(int((origin + time) / stream.time_base), stream=stream)
                    frames = container.decode(stream)
                for frame in frames:
                    if (following := self._start_of(frame, origin, start)) > time + _CLOCK_ERROR:
                        frames = itertools.chain([frame], frames)
                        break
                    shown, start = frame, following
                yield Picture(shown, view, start, time)

    def sound(self, sample_rate: int) -> NDArray[np.int16]:
        """Mono samples, or none if the clip has no audio."""
        samples = bytearray()
        with self._container() as container:
            stream = _main(container.streams.audio)
            frames = container.decode(stream) if stream else ()
            # Broadcasts change their channels midway, and a resampler takes only one kind.
            for _, alike in itertools.groupby(frames, lambda each: (each.format.name, each.layout.name, each.rate)):
                resampler = av.AudioResampler("s16", "mono", sample_rate)
                for frame in itertools.chain(alike, [None]):
                    for resampled in resampler.resample(frame):
                        samples += resampled.to_ndarray().tobytes()
                    self._require_short(len(samples) / 2 / sample_rate)
        return np.frombuffer(samples, np.int16)

    def _decoding(self, container: InputContainer) -> tuple[av.VideoStream, av.VideoFrame, Iterator[av.VideoFrame]]:
        """The stream, its first frame and the rest."""
        stream = self._video(container)
        stream.codec_context.thread_type = "AUTO"
        stream.codec_context.thread_count = 2 if is_reading_uploads() else 0
        # The header's size was checked, but any later frame may state another.
        stream.codec_context.options = {"max_pixels": str(self._most_pixels)}
        frames = container.decode(stream)
        if (first := next(frames, None)) is None:
            raise UserError(f"{self.file}: none of its frames can be decoded. Copy it again, or save it as MP4.")
        return stream, first, frames

    def _start_of(self, frame: av.VideoFrame, origin: float, earlier: float) -> float:
        return earlier + self.frame_seconds if frame.time is None else max(earlier, frame.time - origin)

    def _container(self) -> InputContainer:
        self.content.seek(0)
        return av.open(self.content, "r", container_options=_SELF_CONTAINED)

    def _video(self, container: InputContainer) -> av.VideoStream:
        if (stream := _main(container.streams.video)) is None:
            raise UserError(f"{self.file}: it holds no video that can be decoded. Save it as MP4 with H.264.")
        if stream.codec_context.width * stream.codec_context.height > self._most_pixels:
            raise UserError(
                f"{self.file}: a clip's frames may have at most {self._most_pixels:,} pixels. Scale it down."
            )
        return stream

    def _survey(self, container: InputContainer) -> tuple[float, float]:
        """The video's length and its mean time between frames, from the packets. Reading them undecoded is quick."""
        video, stated = self._video(container), (container.duration or 0) / av.time_base
        self._require_short(stated)
        first, last, reached, frames, cut = math.inf, -math.inf, 0.0, 0, False
        for packet in container.demux():
            if not packet.size:
                continue
            cut = packet.is_corrupt
            stamp = packet.dts if packet.pts is None else packet.pts
            if stamp is None or packet.is_discard:
                continue
            start, end = (float(time * packet.time_base) for time in (stamp, stamp + (packet.duration or 0)))
            reached = max(reached, end)
            if packet.stream_index == video.index:
                first, last, frames = min(first, start), max(last, end), frames + 1
                self._require_short(last - first, frames)
        gap = (last - first) / frames if frames else 0
        if cut or not frames or reached - min(first, 0) < stated - max(_MISSING_SECONDS, 2 * gap):
            raise UserError(f"{self.file}: this clip is cut short, after {reached:.1f} seconds. Copy it again.")
        return last - first, gap

    def _require_short(self, seconds: float, frames: int = 0) -> None:
        # Encoders pad a little, so a clip that was trimmed to the limit runs just over it.
        if seconds > 60 * MAX_MINUTES + 1 or frames > MAX_FRAMES:
            raise UserError(
                f"{self.file}: a clip may have at most {MAX_MINUTES} minutes and {MAX_FRAMES:,} frames. Split it."
            )


def _main[AnyStream: Stream](streams: Sequence[AnyStream]) -> AnyStream | None:
    """The track that a player would pick: the default or else the first, of those that are decodable and no cover."""
    playable = [each for each in streams if each.codec_context and Disposition.attached_pic not in each.disposition]
    return max(playable, key=lambda each: Disposition.default in each.disposition, default=None)


def _view(frame: av.VideoFrame, stream: av.VideoStream) -> View:
    pixel_aspect = float(stream.sample_aspect_ratio or 1)
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return View(pixel_aspect)
    # The matrix shows the stored point (x, y) at (a x + c y, b x + d y).
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    transposed = abs(b) > abs(a)
    across, down = (c, b) if transposed else (a, d)
    return View(pixel_aspect, transposed, -1 if across < 0 else 1, -1 if down < 0 else 1)
