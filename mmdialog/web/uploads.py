"""Turns the bytes in a request into the files that an assistant reads."""

import base64
import hashlib
import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from fastapi import HTTPException

from mmdialog.core.dialog import Dialog, Turn
from mmdialog.core.errors import UserError
from mmdialog.data.streams import read_stream
from mmdialog.data.uploading import reading_uploads
from mmdialog.web.messages import LIMITS, SentDialog
from mmdialog.web.photo_trials import PhotoTrials

logger = logging.getLogger(__name__)

_ABSOLUTE_PATH = re.compile(r"""(?<![^\s'"(\[])(/|[A-Za-z]:[\\/]|\\\\)\S""")


class Uploads:
    """Files stay only while their request is answered, as they may say where they were taken. Not thread-safe."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._trials = folder, PhotoTrials()

    def close(self) -> None:
        self._trials.close()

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
            self._try_photos(file for turn in turns for file in turn.images)
            for file in streams.values():
                if len(read_stream(file)) > LIMITS.frames:
                    raise UserError(f"{file}: a stream may have at most {LIMITS.frames:,} frames. Send a part of it.")
            with reading_uploads():
                yield Dialog(turns=tuple(turns), texts=sent.texts, streams=streams, clip=clip)
        except UserError as error:
            raise _without_paths(str(error), places) from None
        finally:
            for file in places:
                Path(file).unlink(missing_ok=True)

    def _try_photos(self, files: Iterable[str]) -> None:
        pixels = 0
        for file in files:
            if (pixels := pixels + self._trials.pixels_in(file)) > LIMITS.pixels:
                raise UserError(
                    f"{file}: a dialog's photos may have at most {LIMITS.pixels:,} pixels in all. Scale them down."
                )

    def _save(self, encoded: str, place: str) -> Path:
        try:
            # The `base64` command wraps its lines.
            content = base64.b64decode(encoded.replace("\n", "").replace("\r", ""), validate=True)
        except ValueError:
            raise HTTPException(422, f"{place}: send the file's bytes in base64, not a path or a URL.") from None
        # Named by its content, since what was computed from a file may be remembered by its name.
        file = self._folder / hashlib.sha256(content).hexdigest()
        try:
            # A long-lived server's temporary folder may have been cleaned away under it.
            self._folder.mkdir(mode=0o700, exist_ok=True)
            file.write_bytes(content)
        except OSError as error:
            file.unlink(missing_ok=True)
            raise HTTPException(507, f"The server cannot store an upload: {error.strerror}.") from None
        return file


def _without_paths(message: str, places: dict[str, str]) -> HTTPException:
    for file, place in places.items():
        message = message.replace(repr(file), place).replace(file, place)
    if _ABSOLUTE_PATH.search(message):
        # It is about one of the server's own files, which only its owner can mend.
        logger.error("%s", message)
        return HTTPException(500, "The server cannot read one of its own files. Its log says which.")
    return HTTPException(422, message)
