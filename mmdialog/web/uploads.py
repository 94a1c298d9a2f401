"""Turns the bytes in a request into the files that an assistant reads."""

import base64
import hashlib
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fastapi import HTTPException

from mmdialog.core.dialog import Dialog, Turn
from mmdialog.core.errors import UserError
from mmdialog.web.messages import SentDialog

logger = logging.getLogger(__name__)

KEPT_BYTES = 256_000_000
KEPT_FILES = 1024
_ABSOLUTE_PATH = re.compile(r"""(?<![^\s'"(\[])(/|[A-Za-z]:[\\/]|\\\\)\S""")


class Uploads:
    """Files are named by their content, so one that comes again is not decoded or written again. Not thread-safe."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._sizes: dict[Path, int] = {}
        """The latest used last."""

    @contextmanager
    def opened(self, sent: SentDialog) -> Iterator[Dialog]:
        """The dialog with its files on disk. A `UserError` inside becomes an HTTP error that shows no path."""
        places: dict[str, str] = {}

        def saved(encoded: str, place: str) -> str:
            file = str(self._save(encoded, place))
            places.setdefault(file, place)
            return file

        try:
            turns = []
            for number, turn in enumerate(sent.turns):
                images = [saved(each, f"turns.{number}.images.{row}") for row, each in enumerate(turn.images)]
                turns.append(Turn(speaker=turn.speaker, text=turn.text, images=tuple(images), items=turn.items))
            streams = {name: saved(each, f"streams.{name}") for name, each in sent.streams.items()}
            clip = sent.clip and saved(sent.clip, "clip")
            yield Dialog(turns=tuple(turns), texts=sent.texts, streams=streams, clip=clip)
        except UserError as error:
            raise _without_paths(str(error), places) from None
        finally:
            self._make_room()

    def _save(self, encoded: str, place: str) -> Path:
        file = self._folder / hashlib.sha256(encoded.encode()).hexdigest()
        # A long-lived server's temporary files may have been cleaned away under it.
        if self._sizes.pop(file, None) is None or not file.exists():
            try:
                # The `base64` command wraps its lines.
                content = base64.b64decode(encoded.replace("\n", "").replace("\r", ""), validate=True)
            except ValueError:
                raise HTTPException(422, f"{place}: send the file's bytes in base64, not a path or a URL.") from None
            try:
                self._folder.mkdir(mode=0o700, exist_ok=True)
                file.write_bytes(content)
            except OSError as error:
                file.unlink(missing_ok=True)
                raise HTTPException(507, f"The server cannot store an upload: {error.strerror}.") from None
        self._sizes[file] = file.stat().st_size
        return file

    def _make_room(self) -> None:
        held = sum(self._sizes.values())
        while held > KEPT_BYTES or len(self._sizes) > KEPT_FILES:
            oldest = next(iter(self._sizes))
            held -= self._sizes.pop(oldest)
            oldest.unlink(missing_ok=True)


def _without_paths(message: str, places: dict[str, str]) -> HTTPException:
    for file, place in places.items():
        message = message.replace(repr(file), place).replace(file, place)
    if _ABSOLUTE_PATH.search(message):
        # It is about one of the server's own files, which only its owner can mend.
        logger.error("%s", message)
        return HTTPException(500, "The server cannot read one of its own files. Its log says which.")
    return HTTPException(422, message)
