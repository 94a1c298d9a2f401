"""Finds the files that a typed message names."""

import mimetypes
import os
import re
import shlex
from contextlib import suppress
from pathlib import Path
from urllib.request import url2pathname

from mmdialog.core.errors import UserError
from mmdialog.data.photos import PHOTO_SUFFIXES

_ENDING = re.compile(r"""(\.\w{2,5})['"]?(?=[.,;:!?]*(?:\s|$))""")
_WORD = re.compile(r"\S+")
_LONGEST_PATH = 4096
_WEB = ("http://", "https://")


def file_named(written: str) -> Path:
    """The file of a path as typed, or as a terminal writes a dragged file: quoted, escaped or as a file: URL."""
    if file := _existing(written):
        return file
    if written.lower().startswith(_WEB):
        raise UserError(f"{written}: the chat downloads nothing. Save the file, then give its path.")
    raise UserError(f"{written}: there is no such file. Check the path, or drag the file in.")


def split_files(line: str) -> tuple[str, list[Path]]:
    """The message without the paths in it, and their files. A path needs no quotes, even with spaces in it."""
    words, files, done = [], [], 0
    for ending in _ENDING.finditer(line):
        if ending.start() >= done and (found := _path_before(line, max(done, ending.end() - _LONGEST_PATH), ending)):
            words.append(line[done : found[0]].strip())
            files.append(found[1])
            done = ending.end()
    words.append(line[done:].strip())
    # A name such as "a.png copy.png" is only known to be whole once every ending has been tried.
    for part in words:
        for word in part.split():
            if (suffix := _ENDING.search(word)) and _is_media(suffix[1]):
                file_named(word[: suffix.end()])
    return " ".join(filter(None, words)), files


def _path_before(line: str, earliest: int, ending: re.Match[str]) -> tuple[int, Path] | None:
    """The start and the file of the longest path that ends here."""
    for word in _WORD.finditer(line, earliest, ending.end()):
        written = line[word.start() : ending.end()]
        # A word such as "notes.txt" stays a word, even if the working folder has that file.
        if (file := _existing(written)) and (_is_media(ending[1]) or re.search(r"[/\\]", written)):
            return word.start(), file
    return None


def _is_media(suffix: str) -> bool:
    kind = mimetypes.guess_type(f"file{suffix}")[0] or ""
    return suffix.lower() in {*PHOTO_SUFFIXES, ".npy"} or kind.startswith("video/")


def _existing(written: str) -> Path | None:
    spellings = [written, written.strip("'\"")]
    with suppress(ValueError):  # It has an open quote, or is several words.
        [unescaped] = shlex.split(written)
        spellings.append(unescaped)
    for spelling in spellings:
        name = url2pathname(spelling.removeprefix("file://")) if spelling.startswith("file:///") else spelling
        with suppress(ValueError):
            if os.path.isfile(path := os.path.expanduser(name)):
                return Path(os.path.abspath(path))
    return None
