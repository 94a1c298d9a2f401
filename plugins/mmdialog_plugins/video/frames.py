"""The base of the extractors that watch a clip's frames. They share one pass, as decoding is much of the work."""

from abc import abstractmethod
from collections.abc import Mapping
from contextlib import AbstractContextManager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from mmdialog import Extractor, Rows, UserError

if TYPE_CHECKING:
    from mmdialog_plugins.video.clips import Clip, Picture


def require_video_extra() -> None:
    if not find_spec("av"):
        raise UserError('Reading clips needs PyAV. In the project\'s folder, run: pip install ".[video]"')


def decoded(file: Path) -> AbstractContextManager["Clip"]:
    """Only this needs the `video` extra, so the extractors can be listed without it."""
    require_video_extra()
    from mmdialog_plugins.video.clips import open_clip

    return open_clip(file)


class Watcher(Protocol):
    """Collects one clip's rows."""

    def see(self, picture: "Picture") -> None: ...

    def rows(self) -> Rows: ...


class FrameExtractor(Extractor):
    @abstractmethod
    def watcher(self) -> Watcher: ...

    def extract(self, clip: Path) -> Rows | None:
        return self.extract_among({"": self}, clip)[""]

    def extract_among(self, waiting: Mapping[str, Extractor], clip: Path) -> dict[str, Rows | None]:
        with decoded(clip) as opened:
            watchers = {name: each.watcher() for name, each in waiting.items() if isinstance(each, FrameExtractor)}
            for picture in opened.pictures():
                for watcher in watchers.values():
                    watcher.see(picture)
        return {name: watcher.rows() for name, watcher in watchers.items()}
