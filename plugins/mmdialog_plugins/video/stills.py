"""A few frames from all through a clip, for a model that looks at pixels by itself."""

from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from mmdialog import Extractor, Stills
from mmdialog_plugins.video.frames import decoded


class StillFrames(Extractor):
    """The frame at the middle of each of a few equal parts of the clip, for the `vlm` decoder."""

    class Options(Extractor.Options):
        type: Literal["stills"] = "stills"
        rate: float = Field(default=2, ge=0.1, le=30)
        """Frames for each second, where that makes fewer than `most`."""
        most: int = Field(default=8, ge=1, le=64)
        size: int = Field(default=1024, ge=8, le=2048)
        """A frame with a longer side than this is scaled down."""

    makes = "stills"

    def extract(self, clip: Path) -> Stills:
        with decoded(clip) as opened:
            from mmdialog_plugins.video.clips import Scaler

            count = min(self.options.most, max(round(opened.seconds * self.options.rate), 1))
            times = [(number + 0.5) * opened.seconds / count for number in range(count)]
            scale, frames = Scaler("rgb24", "bicubic"), list[NDArray[np.uint8]]()
            for picture in opened.pictures_at(times):
                if not frames:
                    longer = min(self.options.size, max(picture.frame.width, picture.frame.height))
                    shape = [max(round(longer * min(each, 1)), 1) for each in (picture.aspect, 1 / picture.aspect)]
                frames.append(scale(picture, *shape))
        return Stills(np.stack(frames), times, opened.seconds)
