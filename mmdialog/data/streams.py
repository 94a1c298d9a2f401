"""Reads feature files: one row for each frame of a video or a sound."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mmdialog.core.errors import UserError

MAX_FRAMES = 100_000
_LARGEST = np.finfo(np.float32).max


def read_stream(file: str, width: int | None = None) -> NDArray[Any]:
    """The (frames, width) array of a `.npy` file, memory-mapped. Pickles are never loaded."""
    try:
        frames = np.lib.format.open_memmap(file, mode="r")
    except FileNotFoundError:
        raise UserError(f"{file}: there is no such feature file.") from None
    except Exception as error:  # NumPy parses the header as a Python literal, and passes on whatever that raises.
        raise UserError(f"{file}: this is not a whole .npy array of numbers ({error}). Write it again.") from None
    if frames.dtype.kind not in "fiu" or frames.ndim != 2 or not frames.size or len(frames) > MAX_FRAMES:
        raise UserError(
            f"{file}: features must be numbers of shape (frames, width), with 1 to {MAX_FRAMES:,} frames, "
            f"not {frames.dtype} of shape {frames.shape}."
        )
    if width is not None and frames.shape[1] != width:
        raise UserError(f"{file}: its frames are {frames.shape[1]} wide, but the stream's others are {width} wide.")
    return np.asarray(frames)


def check_stream(file: str, width: int | None = None) -> int:
    """The stream's width, once every value has been seen to be finite."""
    frames = read_stream(file, width)
    # Models compute in float32, where a larger float64 is infinite.
    finite = np.abs(frames) <= _LARGEST if frames.itemsize > 4 else np.isfinite(frames)
    if not finite.all():
        frame = int(np.argmin(finite.all(axis=1)))
        raise UserError(f"{file}: frame {frame} holds a NaN or an infinity. Extract these features again.")
    return int(frames.shape[1])
