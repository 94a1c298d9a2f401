"""Lets one process at a time write a folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mmdialog.core.errors import UserError
from mmdialog.core.files import sole_writer

_LOCK = ".lock"


@contextmanager
def locked(path: Path) -> Iterator[None]:
    path.mkdir(parents=True, exist_ok=True)
    refuse_links(path)
    refusal = f"Another process is writing {path}. Wait for it, or choose another folder with --out."
    with sole_writer(path / _LOCK, refusal):
        yield


def refuse_links(path: Path) -> None:
    """Writing through a link in someone else's folder could change any file of this user's."""
    with os.scandir(path) as entries:
        for entry in entries:
            if entry.is_symlink():
                raise UserError(
                    f"{entry.path} is a link, and writing through it could change files elsewhere. "
                    "Replace it with a copy, or choose another folder with --out."
                )
            if entry.is_dir():
                # A process that holds the folder may just have renamed it.
                with suppress(FileNotFoundError):
                    refuse_links(Path(entry.path))
