"""From one clip to its streams. `mmdialog features` and a trained run both come through here."""

from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mmdialog.core.errors import UserError
from mmdialog.core.files import replacing
from mmdialog.video.settings import AppearanceSettings, AudioSettings, MotionSettings, read_settings, weights_beside

Rows = NDArray[np.float32]


def require_video_extra() -> None:
    """Call this before importing a module that decodes."""
    if not find_spec("av"):
        raise UserError('Reading clips needs PyAV. In the project\'s folder, run: pip install ".[video]"')


def write_rows(file: Path, rows: Rows) -> None:
    with replacing(file) as partial, partial.open("wb") as opened:
        np.save(opened, rows)


class Extractors:
    """The extractors that saved settings describe, by stream name. Nothing is downloaded."""

    def __init__(self, settings_files: Mapping[str, Path], device: str = "cpu") -> None:
        from mmdialog.video.appearance import load_network

        self.settings = {name: read_settings(file) for name, file in settings_files.items()}
        self.networks = {
            name: load_network(settings, weights_beside(settings_files[name]), device)
            for name, settings in self.settings.items()
            if isinstance(settings, AppearanceSettings)
        }

    def extract(self, file: Path) -> dict[str, Rows]:
        """(rows, width) for each stream, from one pass over the frames. A clip with no sound has no audio stream."""
        from mmdialog.video.appearance import Appearance
        from mmdialog.video.audio import SAMPLE_RATE, audio_rows
        from mmdialog.video.clips import open_clip
        from mmdialog.video.motion import Motion

        features: dict[str, Rows] = {}
        watchers: dict[str, Appearance | Motion] = {}
        with open_clip(file) as clip:
            for name, settings in self.settings.items():
                if isinstance(settings, AppearanceSettings):
                    watchers[name] = Appearance(settings, self.networks[name])
                elif isinstance(settings, MotionSettings):
                    watchers[name] = Motion(settings.rate)
                elif isinstance(settings, AudioSettings) and len(sound := clip.sound(SAMPLE_RATE)):
                    features[name] = audio_rows(sound, settings.rate)
            for picture in clip.pictures() if watchers else ():
                for watcher in watchers.values():
                    watcher.see(picture)
        return {name: watcher.rows() for name, watcher in watchers.items()} | features
