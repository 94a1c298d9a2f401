"""Lets a trained run take raw clips, by keeping the extractors that made its training features."""

import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from mmdialog.core.dialog import Dialog
from mmdialog.core.errors import UserError
from mmdialog.core.extractor import Extractor
from mmdialog.core.registry import Registry
from mmdialog.data.cache import content_digest
from mmdialog.runs.extractors import ExtractorFile, extract_streams, save_extracted

CACHED_BYTES = 256_000_000
CACHED_CLIPS = 1024


class _Extracted(NamedTuple):
    files: dict[str, Path]
    texts: dict[str, str]
    """What a user said stays in memory."""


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
        self._cached: dict[str, _Extracted] = {}
        """By the clip's digest, the latest used last."""
        self._lock = threading.Lock()

    def grounded(self, dialog: Dialog) -> Dialog:
        """With its clip's streams and texts. Later clips push their files out of the cache, so use it soon."""
        if not (self._files or self._foreign):
            return dialog
        files, texts = self._read(dialog.clip)
        streams = {name: str(file) for name, file in files.items()}
        return dialog.model_copy(update={"streams": streams | dialog.streams, "texts": texts | dialog.texts})

    def _read(self, clip: str) -> _Extracted:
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
            self._cached = {key: own for key, own in self._cached.items() if all(map(Path.exists, own.files.values()))}
            extracted = self._cached.pop(digest) if digest in self._cached else self._extract(Path(clip), digest)
            self._cached[digest] = extracted
            return extracted

    @cached_property
    def _extractors(self) -> dict[str, Extractor]:
        return {name: file.load(self._registry) for name, file in self._files.items()}

    @cached_property
    def _scratch(self) -> TemporaryDirectory[str]:
        return TemporaryDirectory(prefix="mmdialog-clips-", ignore_cleanup_errors=True)

    def _extract(self, clip: Path, digest: str) -> _Extracted:
        made, extracted = extract_streams(self._extractors, clip), _Extracted({}, {})
        self._make_room()
        for number, (name, each) in enumerate(made.items()):
            if isinstance(each, str):
                extracted.texts[name] = each
            else:
                extracted.files[name] = save_extracted(Path(self._scratch.name) / f"{digest}-{number}", each)
        return extracted

    def _make_room(self) -> None:
        held = sum(file.stat().st_size for own in self._cached.values() for file in own.files.values())
        while held > CACHED_BYTES or len(self._cached) >= CACHED_CLIPS:
            for file in self._cached.pop(next(iter(self._cached))).files.values():
                held -= file.stat().st_size
                file.unlink()
