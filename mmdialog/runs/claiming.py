"""Finds the folder that a run may write: its own to resume, or a new one. Never another run's."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mmdialog.core.errors import UserError
from mmdialog.core.files import holds_other_files
from mmdialog.core.recipe import Recipe
from mmdialog.core.registry import Registry
from mmdialog.runs.continuing import adopt_continuation, continuation_of
from mmdialog.runs.fingerprints import GIVEN_WEIGHTS, flatten
from mmdialog.runs.folder import RunFolder
from mmdialog.runs.locking import locked
from mmdialog.runs.migrations import unstated_keys, with_all_fingerprints

_MAY_GROW = ("train.epochs", "train.max_steps")
SHOWN = ("name", "greeting", "examples")
"""The keys of `assistant` that only change what a page shows."""
MAY_CHANGE = (
    "train.device",
    "train.checkpoint_minutes",
    "train.keep_photos",
    "train.trackers",
    *(f"assistant.{key}" for key in SHOWN),
)
Differences = dict[str, tuple[Any, Any]]


def folder_named(name: str, recipe: Recipe, fingerprints: dict[str, str], registry: Registry) -> RunFolder:
    """The first of runs/<name>, runs/<name>-2 and so on that is free or holds these very settings."""
    names = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
    folders = (RunFolder(Path("runs") / each) for each in names)
    return next(each for each in folders if not _holds_other_settings(each, recipe, fingerprints, registry))


@contextmanager
def claim_named(name: str, recipe: Recipe, fingerprints: dict[str, str], registry: Registry) -> Iterator[RunFolder]:
    while True:
        folder = folder_named(name, recipe, fingerprints, registry)
        with writing(folder):
            # Another process may have taken it between the look and the lock.
            if not _holds_other_settings(folder, recipe, fingerprints, registry):
                yield folder
                return


@contextmanager
def claim(path: Path, recipe: Recipe, fingerprints: dict[str, str], registry: Registry) -> Iterator[RunFolder]:
    """The folder at `path`, if it is free, holds these settings, or differs only by a shorter training.

    A finished run is trained further in a continuation, which takes its place once that is finished too.
    """
    run = folder = RunFolder(path)
    if holds_other_files(path, run.info_file.name):
        raise UserError(f"{path} holds files that are not a run's. Choose an empty or new folder for --out.")

    def trains_longer_than(earlier: RunFolder, advice: str) -> bool:
        differences = _differences(earlier, recipe, fingerprints, registry)
        refused = {key: pair for key, pair in differences.items() if recipe.train.phases or not _continues(key, *pair)}
        if refused:
            listed = "; ".join(f"{key} was {old}, now {new}" for key, (old, new) in list(refused.items())[:5])
            raise UserError(f"{earlier.path} holds a run with other settings: {listed}.\n{advice}")
        return bool(differences)

    with writing(run):
        has_begun = any(map(Path.exists, (run.checkpoint_file, run.weights_file, run.phases_folder, run.metrics_file)))
        if has_begun and trains_longer_than(run, "Choose another folder for --out."):
            run.require(run.checkpoint_file)
            if run.metrics_file.exists():
                folder = continuation_of(run, recipe)
            if trains_longer_than(folder, "Repeat its command, or delete it to go on from the finished run."):
                folder.forget_results()
        yield folder
        adopt_continuation(run)


@contextmanager
def writing(run: RunFolder) -> Iterator[None]:
    with locked(run.path):
        adopt_continuation(run)
        yield


def _holds_other_settings(folder: RunFolder, recipe: Recipe, fingerprints: dict[str, str], registry: Registry) -> bool:
    if folder.path.is_file() or holds_other_files(folder.path, folder.info_file.name):
        return True
    try:
        return folder.recipe_file.exists() and bool(_differences(folder, recipe, fingerprints, registry))
    except UserError:
        return True  # A run that cannot be read here is not this one.


def changed_settings(folder: RunFolder, recipe: Recipe, registry: Registry) -> Differences:
    """The keys in which `recipe` is another run than the one in the folder, with the old and the new value."""
    old, new = flatten(folder.recipe(registry).as_data()), flatten(recipe.as_data())
    unstated = unstated_keys(folder.recipe_file)
    keys = (key for key in {**old, **new} if key not in MAY_CHANGE and not key.startswith(unstated))
    return {key: (old.get(key), new.get(key)) for key in keys if old.get(key) != new.get(key)}


def _differences(folder: RunFolder, recipe: Recipe, fingerprints: dict[str, str], registry: Registry) -> Differences:
    # Only today's parts count: a run no longer needs a file that it merely started from.
    saved = with_all_fingerprints(folder.info().fingerprints, fingerprints)
    saved[GIVEN_WEIGHTS] = folder.info().fingerprints.get(GIVEN_WEIGHTS, "none")
    changed = {
        f"the fingerprint of {part}": (saved[part], now) for part, now in fingerprints.items() if saved[part] != now
    }
    return changed_settings(folder, recipe, registry) | changed


def _continues(key: str, old: Any, new: Any) -> bool:
    return key in _MAY_GROW and bool(old) and (new is None or new > old)
