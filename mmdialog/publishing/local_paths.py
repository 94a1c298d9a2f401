"""Finds the paths of this machine in a recipe, and keeps them out of a pack's files."""

import json
import mmap
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from mmdialog.core.errors import UserError
from mmdialog.core.recipe import Recipe

Place = tuple[str | int, ...]
"""The keys and list positions that lead to a value."""
_KEY_OF_A_PATH = re.compile(r"path|file|dir|folder|checkpoint")


def paths_in(recipe: Recipe) -> dict[Place, str | Path]:
    """A `str` is the folder of an option that may also name a model on a hub."""

    def below(value: Any, place: Place) -> Iterator[tuple[Place, str | Path]]:
        if isinstance(value, dict | list | tuple):
            for key, each in value.items() if isinstance(value, dict) else enumerate(value):
                yield from below(each, (*place, key))
        # A checked recipe's paths are absolute. A text such as "/help" is no path.
        elif isinstance(value, Path) or (_is_absolute(value) and (place[-1] == "model" or os.path.exists(value))):
            yield place, value
        elif place[-1] == "model" and isinstance(value, str) and os.path.isdir(value):
            yield place, os.path.abspath(value)

    return dict(below(recipe.model_dump(serialize_as_any=True), ()))


def without_paths(value: Any) -> Any:
    """A JSON value, less the paths that libraries note in their settings, such as `_name_or_path`."""
    if isinstance(value, list):
        return list(map(without_paths, value))
    if not isinstance(value, dict):
        return value
    return {
        key: "" if _is_absolute(each) and _KEY_OF_A_PATH.search(key) else without_paths(each)
        for key, each in value.items()
    }


def refuse_paths_in(pack: Path, paths: Iterable[str | Path]) -> None:
    """Searches every byte for the folders that `paths` lie in. A plugin or a table may have put one anywhere."""
    # A folder as short as /data is too likely to be a part of something else.
    folders = {str(path.parent if len(path.parts) > 3 else path) for path in map(Path, paths) if len(path.parts) > 2}
    spellings = {os.fsencode(each) for folder in folders for each in (folder, json.dumps(folder)[1:-1])}
    for file in sorted(each for each in pack.rglob("*") if each.is_file() and each.stat().st_size):
        with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as content:
            for spelling in spellings:
                # The quick search comes first. The exact one passes over a link such as https://a.example/data/images.
                if content.find(spelling) >= 0 and re.search(rb"(?<![\w.-])" + re.escape(spelling), content):
                    raise UserError(
                        f"Nothing was packed, as {file.relative_to(pack)} would hold the local path "
                        f"{os.fsdecode(spelling)}.\nTake it out of the catalog, the dialogs or the plugin's asset, "
                        "and make the run again."
                    )


def _is_absolute(value: Any) -> bool:
    return isinstance(value, str) and os.path.isabs(value) and len(Path(value).parts) > 2
