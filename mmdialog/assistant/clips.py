"""Lets a trained run take raw clips, by keeping the extractors that made its training features."""

import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from mmdialog.core.errors import UserError
from mmdialog.core.extractor import Extractor
from mmdialog.core.files import file_digest
from mmdialog.core.registry import Registry
from mmdialog.data.records import save_array
from mmdialog.runs.extractors import ExtractorFile, extract_streams

CACHED_BYTES = 256_000_000
CACHED_CLIPS = 1024


class ClipReader:
    """Turns a clip into the streams that a run reads, with the extractors in `folder`. Threads may share it."""

    def __init__(self, folder: Path, streams: Sequence[str], registry: Registry) -> None:
        self._files, self._registry = {name: ExtractorFile.of_run(folder, name) for name in streams}, registry
        self._foreign = [name for name, file in self._files.items() if not file.path.is_file()]
        self.available = bool(streams) and not self._foreign
        self._cached: dict[str, dict[str, Path]] = {}
        """Feature files by the clip's digest, the latest used last."""
        self._lock = threading.Lock()

    def streams(self, clip: str) -> dict[str, str]:
        """A `.npy` file for each stream that the clip has. Later clips push it out of the cache, so read it soon."""
        if not self.available:
            raise UserError(
                f"{clip}: this run cannot take a raw clip: it was trained on features that `mmdialog features` did not "
                f"make ({', '.join(self._foreign)}).\nGive it a .npy file, extracted as for training, for each of "
                f"these streams: {', '.join(self._files)}."
            )
        digest = file_digest(Path(clip), "sha256")
        with self._lock:
            # The system may clean the temporary folder under a server that runs for days.
            Path(self._scratch.name).mkdir(mode=0o700, exist_ok=True)
            self._cached = {key: kept for key, kept in self._cached.items() if all(map(Path.exists, kept.values()))}
            files = self._cached.pop(digest) if digest in self._cached else self._extract(Path(clip), digest)
            self._cached[digest] = files
            return {name: str(file) for name, file in files.items()}

    @cached_property
    def _extractors(self) -> dict[str, Extractor]:
        return {name: file.load(self._registry) for name, file in self._files.items()}

    @cached_property
    def _scratch(self) -> TemporaryDirectory[str]:
        return TemporaryDirectory(prefix="mmdialog-clips-", ignore_cleanup_errors=True)

    def _extract(self, clip: Path, digest: str) -> dict[str, Path]:
        files = {}
        features = extract_streams(self._extractors, clip)
        self._make_room()
        for number, (name, rows) in enumerate(features.items()):
            files[name] = Path(self._scratch.name) / f"{digest}-{number}.npy"
            save_array(files[name], rows)
        return files

    def _make_room(self) -> None:
        held = sum(file.stat().st_size for files in self._cached.values() for file in files.values())
        while held > CACHED_BYTES or len(self._cached) >= CACHED_CLIPS:
            for file in self._cached.pop(next(iter(self._cached))).values():
                held -= file.stat().st_size
                file.unlink()
