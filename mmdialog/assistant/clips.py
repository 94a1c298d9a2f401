"""Lets a trained run take raw clips, by keeping the extractors that made its training features."""

import threading
from collections.abc import Sequence
from functools import cached_property
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from mmdialog.core.dialog import Dialog
from mmdialog.core.errors import UserError
from mmdialog.core.extractor import Extractor
from mmdialog.core.registry import Registry
from mmdialog.data.cache import content_digest
from mmdialog.runs.extractors import ExtractorFile, extract_streams, save_extracted

CACHED_BYTES = 256_000_000
CACHED_CLIPS = 1024


class ClipReader:
    """Turns a clip into a run's streams and texts, with the extractors in `folder`. Threads may share it."""

    def __init__(self, folder: Path, streams: Sequence[str], registry: Registry, texts: Sequence[str] = ()) -> None:
        self._streams, self._registry = streams, registry
        files = {name: ExtractorFile.of_run(folder, name) for name in (*streams, *texts)}
        self._files = {name: file for name, file in files.items() if file.path.is_file()}
        self._foreign = [name for name in streams if name not in self._files]
        self.texts = [name for name in texts if name in self._files]
        """Those that it makes."""
        self.available = bool(self._files) and not self._foreign
        self._cached: dict[str, dict[str, Path]] = {}
        """Feature files by the clip's digest, the latest used last."""
        self._lock = threading.Lock()

    def grounded(self, dialog: Dialog) -> Dialog:
        """With its clip's streams and texts. Later clips push their files out of the cache, so use it soon."""
        if not (self._files or self._foreign):
            return dialog
        files = self._files_of(dialog.clip)
        texts = {name: files.pop(name).read_text("utf-8").strip() for name in self.texts if name in files}
        streams = {name: str(file) for name, file in files.items()}
        return dialog.model_copy(update={"streams": streams | dialog.streams, "texts": texts | dialog.texts})

    def _files_of(self, clip: str) -> dict[str, Path]:
        if self._foreign:
            raise UserError(
                f"{clip}: this run cannot take a raw clip: it was trained on features that `mmdialog features` did not "
                f"make ({', '.join(self._foreign)}).\nGive it a .npy file, extracted as for training, for each of "
                f"these streams: {', '.join(self._streams)}."
            )
        digest = content_digest(clip)
        with self._lock:
            # The system may clean the temporary folder under a server that runs for days.
            Path(self._scratch.name).mkdir(mode=0o700, exist_ok=True)
            self._cached = {key: kept for key, kept in self._cached.items() if all(map(Path.exists, kept.values()))}
            files = self._cached.pop(digest) if digest in self._cached else self._extract(Path(clip), digest)
            self._cached[digest] = files
            return dict(files)

    @cached_property
    def _extractors(self) -> dict[str, Extractor]:
        return {name: file.load(self._registry) for name, file in self._files.items()}

    @cached_property
    def _scratch(self) -> TemporaryDirectory[str]:
        return TemporaryDirectory(prefix="mmdialog-clips-", ignore_cleanup_errors=True)

    def _extract(self, clip: Path, digest: str) -> dict[str, Path]:
        extracted = extract_streams(self._extractors, clip)
        self._make_room()
        stems = (Path(self._scratch.name) / f"{digest}-{number}" for number in count())
        return {name: save_extracted(stem, each) for stem, (name, each) in zip(stems, extracted.items(), strict=False)}

    def _make_room(self) -> None:
        held = sum(file.stat().st_size for files in self._cached.values() for file in files.values())
        while held > CACHED_BYTES or len(self._cached) >= CACHED_CLIPS:
            for file in self._cached.pop(next(iter(self._cached))).values():
                held -= file.stat().st_size
                file.unlink()
