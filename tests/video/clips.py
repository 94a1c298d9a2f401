"""Generated clips."""

from fractions import Fraction

import av
import numpy as np

COLOURS = {"red": (230, 30, 30), "blue": (40, 60, 240)}
WAYS = {"right": (1, 0), "down": (0, 1), "left": (-1, 0), "up": (0, -1)}
TONES = {"low": 300, "high": 3000}


def sliding_square(colour="red", way="right", seed=0, count=10, width=64, height=64):
    """RGB frames of a square that moves two pixels a frame over a still, blotchy ground."""
    random = np.random.default_rng(seed)
    frames = np.tile(
        random.integers(90, 120, (height // 4 + 1, width // 4 + 1, 1), np.uint8).repeat(4, 0).repeat(4, 1),
        (count, 1, 1, 3),
    )[:, :height, :width]
    middle = np.array([width, height]) // 2 - 12 + random.integers(-5, 6, 2)
    for number, frame in enumerate(frames):
        x, y = np.maximum(middle + (2 * number - count) * np.array(WAYS[way]), 0)
        frame[y : y + 24, x : x + 24] = COLOURS[colour]
    return frames


def add_video(container, frames, times=None, codec="libx264rgb", rate=10):
    """Adds a track, lossless by default, and returns it with a function that gives its packets."""
    stream = container.add_stream(codec, rate, {"crf": "0"} if codec == "libx264rgb" else {})
    stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
    stream.codec_context.pix_fmt = "rgb24" if codec in ("libx264rgb", "png") else "yuv420p"
    if times is not None:
        stream.codec_context.time_base = Fraction(1, 1000)

    def packets():
        for number, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels))
            frame.pts = number if times is None else round(1000 * times[number])
            yield from stream.encode(frame)
        yield from stream.encode()

    return stream, packets


def add_tone(container, hertz, seconds, sample_rate=16_000):
    stream = container.add_stream("aac", sample_rate, layout="stereo")
    wave = 0.3 * np.sin(2 * np.pi * hertz * np.arange(int(seconds * sample_rate)) / sample_rate)
    frame = av.AudioFrame.from_ndarray(np.stack([wave, wave]).astype(np.float32), "fltp", "stereo")
    frame.sample_rate, frame.pts = sample_rate, 0
    return stream, lambda: [*stream.encode(frame), *stream.encode()]


def write_clip(file, frames=None, hertz=None, sample_rate=16_000, options=None, adjust=lambda stream: None, **video):
    frames = sliding_square() if frames is None else frames
    file.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(file), "w", container_options=options) as container:
        stream, pictures = add_video(container, frames, **video)
        adjust(stream)
        sound = add_tone(container, hertz, len(frames) / 10, sample_rate)[1] if hertz else list
        container.mux([*pictures(), *sound()])
    return file
