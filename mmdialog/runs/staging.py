"""A folder of results that appears only once they are complete."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mmdialog.core.errors import UserError
from mmdialog.core.files import PARTIAL, sole_writer
from mmdialog.data.cache import digest
from mmdialog.runs.folder import RunFolder
from mmdialog.runs.layout import METRICS
from mmdialog.runs.locking import refuse_links


@contextmanager
def staged_results(target: Path, may_replace: bool) -> Iterator[RunFolder]:
    """Yields a hidden folder, whose files go to `target` if nothing is raised. Until then `target` stays as it is."""
    target = target.resolve()
    # On the target's own disk, yet without making any of its folders.
    stage = next(filter(Path.exists, [target, *target.parents])) / f".{digest(target)}{PARTIAL}"
    if not may_replace and target.exists() and any(each != stage for each in target.iterdir()):
        raise UserError(f"{target} is not empty. Choose an empty or new folder for --out.")
    stage.mkdir(exist_ok=True)
    refuse_links(stage)
    lock, results = stage / "lock", stage / "results"
    try:
        with sole_writer(lock, f"Another process is writing {target}. Wait for it, or choose another --out."):
            shutil.rmtree(results, ignore_errors=True)
            results.mkdir()
            try:
                yield RunFolder(results)
                _move(results, target)
            finally:
                shutil.rmtree(results, ignore_errors=True)
    finally:
        if not results.exists():  # Otherwise they are another process's.
            with suppress(OSError):
                lock.unlink(missing_ok=True)
                stage.rmdir()


def _move(results: Path, target: Path) -> None:
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        results.rename(target)
        return
    # A folder that exists may be a mount point or someone's working directory, so it is filled and not replaced.
    for entry in sorted(results.iterdir(), key=lambda each: each.name == METRICS):
        if entry.is_dir():
            shutil.rmtree(target / entry.name, ignore_errors=True)
        entry.replace(target / entry.name)
