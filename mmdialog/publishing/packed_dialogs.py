"""Puts a run's dialogs into its pack, with the photos and streams that they name."""

import shutil
from pathlib import Path
from typing import get_args

from mmdialog.core.dialog import Dialog, Split
from mmdialog.core.errors import UserError
from mmdialog.core.recipe import Recipe
from mmdialog.core.registry import Registry
from mmdialog.data.photos import save_small_copy
from mmdialog.data.store import open_store
from mmdialog.runs.folder import RunFolder

_FOLDER = "data"


def pack_dialogs(source: RunFolder, packed: RunFolder, recipe: Recipe, registry: Registry) -> dict[str, str]:
    """Returns the file of each split that has dialogs, as the pack's recipe names it."""
    store, files, saved = open_store(recipe.data, registry), {}, source.info().fingerprints
    (folder := packed.path / _FOLDER).mkdir()
    copies = _Copies(folder)
    for split in get_args(Split):
        if store.manifest.fingerprints[split] != saved[split]:
            raise UserError(f"The {split} dialogs have changed since {source.path} was made. Restore them first.")
        if store.manifest.splits[split].dialogs:
            files[split] = f"./{_FOLDER}/{split}.jsonl"
            with (packed.path / files[split]).open("w", encoding="utf-8") as file:
                for dialog in store.dialogs(split):
                    print(copies.within(dialog).model_dump_json(exclude_defaults=True), file=file)
    shutil.copyfile(source.require(source.predictions_file), packed.predictions_file)
    if source.training_hashes_file.exists():  # They could confirm a guess at a dialog, so they go only with them.
        shutil.copyfile(source.training_hashes_file, packed.training_hashes_file)
    return files


class _Copies:
    """Files get numbers for names, and photos lose their metadata."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._names = folder, dict[str, str]()

    def within(self, dialog: Dialog) -> Dialog:
        # A missing photo keeps its place in the turn.
        turns = [
            turn.model_copy(update={"images": tuple(self._name(each, True) if each else "" for each in turn.images)})
            for turn in dialog.turns
        ]
        streams = {name: self._name(file, False) for name, file in dialog.streams.items()}
        return dialog.model_copy(update={"turns": tuple(turns), "streams": streams, "clip": ""})

    def _name(self, file: str, is_photo: bool) -> str:
        if file not in self._names:
            (stem := self._folder / "files" / str(len(self._names))).parent.mkdir(exist_ok=True)
            copy = save_small_copy(file, stem) if is_photo else Path(shutil.copyfile(file, stem.with_suffix(".npy")))
            self._names[file] = copy.relative_to(self._folder).as_posix()
        return self._names[file]
