from pathlib import Path
from typing import Literal

import av
import numpy as np
from numpy.typing import NDArray

from mmdialog import Extractor, UserError


class Brightness(Extractor):
    """The mean brightness, from 0 to 1, of the frame on screen: enough to tell when a light goes on."""

    class Options(Extractor.Options):
        type: Literal["brightness"] = "brightness"

    def extract(self, clip: Path) -> NDArray[np.float32] | None:
        times, levels = [], []
        try:
            # With no protocol allowed, a playlist cannot make FFmpeg open another file or a URL.
            with clip.open("rb") as file, av.open(file, options={"protocol_whitelist": "none"}) as container:
                for frame in container.decode(video=0) if container.streams.video else ():
                    if frame.time is not None:
                        times.append(frame.time)
                        levels.append(frame.to_ndarray(width=32, height=32, format="gray").mean() / 255)
        except av.FFmpegError as error:
            raise UserError(f"{clip} cannot be decoded: {error.strerror}") from error
        if not times:
            return None
        # By time and not by count, since the frame rate may vary.
        ticks = times[0] + np.arange(int((times[-1] - times[0]) * self.options.rate) + 1) / self.options.rate
        return np.array(levels, dtype=np.float32)[np.searchsorted(times, ticks, side="right") - 1, None]
