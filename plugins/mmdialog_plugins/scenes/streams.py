"""Draws a stream's frames: frame = noise + clock * time + the direction of whatever is showing."""

import zlib
from collections.abc import Mapping
from functools import cache

import numpy as np
from numpy.typing import NDArray

from mmdialog_plugins.scenes.facts import Fact

FEWEST_FRAMES = 6

_STRENGTH = 5.0
"""The length of a direction. Noise has a deviation of 1 along any direction, whatever the width."""


def draw_stream(facts: Mapping[Fact, str], frames: int, width: int, random: np.random.Generator) -> NDArray[np.float16]:
    """A (frames, width) array that shows each fact's value for a stretch.

    A value looks the same early and late, so a mean over time cannot tell which came first. The clock lets
    attention tell, even when each frame is encoded on its own.
    """
    stream = random.standard_normal((frames, width))
    stream += np.outer(np.linspace(-1, 1, frames), _direction("clock", width))
    for fact, value in facts.items():
        stream[_stretch(fact, frames, random)] += _direction(value, width)
    return stream.astype(np.float16)


@cache
def _direction(name: str, width: int) -> NDArray[np.float64]:
    """The same for every seed, so that a model can be tested on another seed's scenes."""
    vector = np.random.default_rng(zlib.crc32(name.encode())).standard_normal(width)
    return vector * (_STRENGTH / float(np.linalg.norm(vector)))


def _stretch(fact: Fact, frames: int, random: np.random.Generator) -> slice:
    """A sixth to a third of the frames; within the first or last two fifths where the fact says so."""
    edge = 2 * frames // 5
    begin, end = {"early": (0, edge), "late": (frames - edge, frames), "any time": (0, frames)}[fact.when]
    length = random.integers(frames // 6, frames // 3, endpoint=True)
    start = random.integers(begin, end - length, endpoint=True)
    return slice(start, start + length)
