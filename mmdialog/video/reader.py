"""Lets a trained run take raw clips, by keeping the extractors that made its training features."""

import shutil
import threading
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from mmdialog.core.errors import UserError
from mmdialog.core.files import file_digest
from mmdialog.video.extracting import Extractors, require_video_extra, write_rows
from mmdialog.video.settings import SETTINGS_NAME, weights_beside

CACHED_BYTES = 256_000_000
CACHED_CLIPS = 1024


def save_extractors(streams: Mapping[str, str], folder: Path) -> None:
    """Copy into `folder` what made each stream's `.npy` file, if `mmdialog features` did."""
    for name, file in streams.items():
        source, target = Path(file).with_name(SETTINGS_NAME), _settings_file(folder, name)
        if source.is_file():
            if weights_beside(source).is_file():
                shutil.copyfile(weights_beside(source), weights_beside(target))
            shutil.copyfile(source, target)


def _settings_file(folder: Path, stream: str) -> Path:
    return folder / f"{quote(stream, safe='')}.json"


class ClipReader:
    """Turns a clip into the streams that a run reads, with the extractors in `folder`. Threads may share it."""

    def __init__(self, folder: Path, streams: Sequence[str]) -> None:
        self._settings_files = {name: _settings_file(folder, name) for name in streams}
        self._foreign = [name for name, file in self._settings_files.items() if not file.is_file()]
        self.available = bool(streams) and not self._foreign
        self._cached: dict[str, dict[str, Path]] = {}
        """Feature files by the clip's digest, the latest used last."""
        self._lock = threading.Lock()

    def streams(self, clip: str) -> dict[str, str]:
        """A `.npy` file for each stream that the clip has. Later clips push it out of the cache, so read it soon."""
        if not self.available:
            raise UserError(f"{clip}: {self._why_not()}")
        require_video_extra()
        digest = file_digest(Path(clip), "sha256")
        with self._lock:
            # The system may clean the temporary folder under a server that runs for days.
            Path(self._scratch.name).mkdir(mode=0o700, exist_ok=True)
            self._cached = {key: kept for key, kept in self._cached.items() if all(map(Path.exists, kept.values()))}
            files = self._cached.pop(digest) if digest in self._cached else self._extract(Path(clip), digest)
            self._cached[digest] = files
            return {name: str(file) for name, file in files.items()}

    def _why_not(self) -> str:
        if not self._foreign:
            return "this run was trained without video or audio, so it cannot take a clip."
        return (
            f"this run cannot take a raw clip: it was trained on features that `mmdialog features` did not make "
            f"({', '.join(self._foreign)}).\nGive it a .npy file, extracted as for training, for each of these "
            f"streams: {', '.join(self._settings_files)}."
        )

    @cached_property
    def _extractors(self) -> Extractors:
        return Extractors(self._settings_files)

    @cached_property
    def _scratch(self) -> TemporaryDirectory[str]:
        return TemporaryDirectory(prefix="mmdialog-clips-", ignore_cleanup_errors=True)

    def _extract(self, clip: Path, digest: str) -> dict[str, Path]:
        files = {}
        features = self._extractors.extract(clip)
        self._make_room()
        for number, (name, rows) in enumerate(features.items()):
            files[name] = Path(self._scratch.name) / f"{digest}-{number}.npy"
            write_rows(files[name], rows)
        return files

    def _make_room(self) -> None:
        held = sum(file.stat().st_size for files in self._cached.values() for file in files.values())
        while held > CACHED_BYTES or len(self._cached) >= CACHED_CLIPS:
            for file in self._cached.pop(next(iter(self._cached))).values():
                held -= file.stat().st_size
                file.unlink()
