"""Finds the folder that a run may write: its own to resume, or a new one. Never another run's."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from mmdialog.core.errors import UserError
from mmdialog.core.files import PARTIAL
from mmdialog.core.recipe import Recipe
from mmdialog.core.registry import Registry
from mmdialog.runs.folder import RunFolder

_LOCK = ".lock"
_MAY_GROW = ("train.epochs", "train.max_steps")
MAY_CHANGE = ("train.device", "train.checkpoint_minutes", "train.keep_photos", "train.trackers")
Differences = dict[str, tuple[Any, Any]]


@contextmanager
def claim_named(name: str, recipe: Recipe, fingerprints: dict[str, str], registry: Registry) -> Iterator[RunFolder]:
    """The first of runs/<name>, runs/<name>-2 and so on that is free or holds these very settings."""
    for number in itertools.count(1):
        folder = RunFolder(Path("runs") / (name if number == 1 else f"{name}-{number}"))
        if _holds_other_settings(folder, recipe, fingerprints, registry):
            continue
        with locked(folder.path):
            # Another process may have taken it between the look and the lock.
            if not _holds_other_settings(folder, recipe, fingerprints, registry):
                yield folder
                return


@contextmanager
def claim(path: Path, recipe: Recipe, fingerprints: dict[str, str], registry: Registry) -> Iterator[RunFolder]:
    """The folder at `path`, if it is free, holds these settings, or differs only by a shorter training."""
    folder = RunFolder(path)
    if _holds_other_files(folder):
        raise UserError(f"{path} holds files that are not a run's. Choose an empty or new folder for --out.")
    with locked(path):
        if any(
            file.exists()
            for file in (folder.checkpoint_file, folder.weights_file, folder.phases_folder, folder.metrics_file)
        ):
            differences = _differences(folder, recipe, fingerprints, registry)
            if refused := {
                key: pair for key, pair in differences.items() if recipe.train.phases or not _continues(key, *pair)
            }:
                listed = "; ".join(f"{key} was {old}, now {new}" for key, (old, new) in list(refused.items())[:5])
                raise UserError(f"{path} holds a run with other settings: {listed}.\nChoose another folder for --out.")
            if differences:
                folder.require(folder.checkpoint_file)
                folder.forget_results()
        yield folder


@contextmanager
def locked(path: Path) -> Iterator[None]:
    path.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path / _LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise UserError(
            f"Another process is writing {path}. Wait for it, or choose another folder with --out."
        ) from None
    try:
        yield
    finally:
        lock.release()


def _holds_other_files(folder: RunFolder) -> bool:
    if folder.info_file.exists() or not folder.path.exists():
        return False
    return any(file.name != _LOCK and file.suffix != PARTIAL for file in folder.path.iterdir())


def _holds_other_settings(folder: RunFolder, recipe: Recipe, fingerprints: dict[str, str], registry: Registry) -> bool:
    if _holds_other_files(folder):
        return True
    try:
        return folder.recipe_file.exists() and bool(_differences(folder, recipe, fingerprints, registry))
    except UserError:
        return True  # A run that cannot be read here is not this one.


def _differences(folder: RunFolder, recipe: Recipe, fingerprints: dict[str, str], registry: Registry) -> Differences:
    old = _flatten({**folder.recipe(registry).as_data(), "the data's fingerprint": folder.info().fingerprints})
    new = _flatten({**recipe.as_data(), "the data's fingerprint": fingerprints})
    pairs = {key: (old.get(key), new.get(key)) for key in {**old, **new} if key not in MAY_CHANGE}
    return {key: pair for key, pair in pairs.items() if pair[0] != pair[1]}


def _continues(key: str, old: Any, new: Any) -> bool:
    return key in _MAY_GROW and old is not None and (new is None or new > old)


def _flatten(tree: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        flat |= _flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {f"{prefix}{key}": value}
    return flat
