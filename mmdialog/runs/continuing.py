"""Trains a finished run further in a subfolder, so that it stays whole until there are new results."""

import shutil
from pathlib import Path

from mmdialog.core.files import PARTIAL
from mmdialog.core.recipe import Recipe
from mmdialog.data.cache import build_whole, discard
from mmdialog.runs.folder import RunFolder
from mmdialog.runs.layout import METRICS


def continuation_of(run: RunFolder, recipe: Recipe) -> RunFolder:
    """A run of its own, which starts as a copy of what training needs."""
    continuation = RunFolder(run.continuation_folder, home=run.path)
    if not continuation.info_file.exists():
        discard(continuation.path)
        copy_training(run, continuation.path, recipe)
    return continuation


def copy_training(run: RunFolder, target: Path, recipe: Recipe) -> None:
    def copy(folder: Path) -> None:
        for file in (run.info_file, run.assets_file, run.weights_file, run.checkpoint_file):
            shutil.copyfile(run.require(file), folder / file.name)
        if run.training_hashes_file.exists():
            shutil.copyfile(run.training_hashes_file, RunFolder(folder).training_hashes_file)
        RunFolder(folder).write_recipe(recipe)

    build_whole(target, copy)


def adopt_continuation(run: RunFolder) -> None:
    """Move a finished continuation's files over the run's. If this is killed, the next writer does the rest."""
    if not (metrics := run.continuation_folder / METRICS).exists():
        return
    entries = [each for each in metrics.parent.iterdir() if each != metrics and each.suffix != PARTIAL]
    for entry in [*entries, metrics]:
        if entry.is_dir():
            discard(run.place_of(entry.name))
        entry.replace(run.place_of(entry.name))
    shutil.rmtree(run.continuation_folder)
