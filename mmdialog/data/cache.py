"""The cache on disk: folders that are built once, and appear whole or not at all."""

import hashlib
import inspect
import json
import os
import re
import shutil
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path
from uuid import uuid4

from filelock import FileLock
from platformdirs import user_cache_path

from mmdialog.core.errors import UserError
from mmdialog.core.files import PARTIAL, file_digest, naming_errors

_ENTRY = re.compile(rf"[0-9a-f]{{20}}({re.escape(PARTIAL)})?$")


def cache_root() -> Path:
    return Path(os.environ.get("MMDIALOG_CACHE") or user_cache_path("mmdialog")).expanduser().resolve()


def digest(settings: object) -> str:
    """A short name for JSON-like settings."""
    return hashlib.sha256(json.dumps(settings, sort_keys=True, default=str).encode()).hexdigest()[:20]


def stamp(files: Iterable[str | Path]) -> str:
    """A value that changes when any of the files changes in size or time, appears or disappears."""
    hashed = hashlib.sha256()
    for file in files:
        try:
            status = os.stat(file)
            hashed.update(os.fsencode(f"{file}|{status.st_size}|{status.st_mtime_ns}\n"))
        except (OSError, ValueError):  # As for `os.path.isfile`, a name that no file can have is missing.
            hashed.update(os.fsencode(f"{file}|missing\n"))
    return hashed.hexdigest()[:20]


def content_digest(file: str | Path) -> str:
    """For files that users bring. It is remembered in memory only, until the file's size or time changes."""
    return _digest_of_version(file, stamp([file]))


@lru_cache(maxsize=4096)
def _digest_of_version(file: str | Path, _stamp: str) -> str:
    return file_digest(file, "sha256")


def cached_digest(file: Path) -> str:
    """A digest of the file's bytes. A large file is read again only when its size or time has changed."""

    def build(folder: Path) -> None:
        (folder / "sha1").write_text(file_digest(file), encoding="ascii")

    return (build_once(cache_root() / "digests" / stamp([file]), build) / "sha1").read_text(encoding="ascii")


def require_space(size: int, what: str) -> None:
    if size > shutil.disk_usage(cache_root()).free:
        raise UserError(
            f"{what} needs {max(size / 1e9, 0.001):,.3f} GB, more than is free in {cache_root()}. "
            "Free some space, or set MMDIALOG_CACHE to another folder."
        )


def build_once(folder: Path, build: Callable[[Path], None]) -> Path:
    """`folder`, filled by `build` unless it exists. A second process waits for the first one's result."""
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(folder.name + ".lock")):
            if not folder.exists():
                build_whole(folder, build)
    return folder


def build_whole(folder: Path, build: Callable[[Path], None]) -> None:
    """Have `build` fill a temporary folder, which then becomes `folder`."""
    partial = folder.with_name(folder.name + PARTIAL)
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    try:
        with naming_errors(folder):
            build(partial)
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def discard(folder: Path) -> None:
    """Remove a folder that `build_whole` made, so that no part of it is ever taken for the whole."""
    partial = folder.with_name(folder.name + PARTIAL)
    shutil.rmtree(partial, ignore_errors=True)
    if folder.exists():
        shutil.rmtree(folder.rename(partial))


def generated_root() -> Path:
    return cache_root() / "generated"


def generated_folder(name: str, settings: object, build: Callable[[Path], None]) -> Path:
    """A cached folder for a reader's generated files. `build` gets a temporary path to write them in."""
    return build_once(generated_root() / f"{name}-{digest(settings)}", build)


def entries_of(part: str) -> list[Path]:
    """Those that mmdialog has named, since `MMDIALOG_CACHE` may be a folder that holds other things too."""
    return sorted(each for each in (cache_root() / part).glob("*/") if _ENTRY.search(each.name))


def size_of(folder: Path) -> int:
    return sum(each.stat().st_size for each in folder.rglob("*") if each.is_file())


def remove_entry(folder: Path) -> bool:
    """False if it must stay: a process is building it, or the system refuses."""
    whole = folder.with_name(folder.name.removesuffix(PARTIAL))
    try:
        with FileLock(whole.with_name(whole.name + ".lock"), timeout=0):
            discard(whole)
    except OSError:
        return False
    return True


def code_stamp(code: object) -> str:
    """Changes with the source files of its folder, so that edited code is never served what older code made."""
    source = getattr(inspect.getmodule(code), "__file__", None)
    # Nothing shows whether a notebook's code was edited.
    return stamp(sorted(Path(source).parent.glob("*.py"))) if source else uuid4().hex
