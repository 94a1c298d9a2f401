"""Digests of the files that a recipe's model names, such as word vectors, so that a changed one is noticed."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mmdialog.core.recipe import ModelOptions
from mmdialog.data.cache import cached_digest, digest

GIVEN_WEIGHTS = "the saved model"
"""The key for a model that a program trained by itself. No setting tells two of those apart."""
STARTING_POINT = "train.init_from"
HELD_OUT = ("valid", "test")


def model_fingerprints(options: ModelOptions | None) -> dict[str, str]:
    """By the key that names the file. A folder's digest covers the files directly in it."""
    fingerprints = {}
    for key, value in flatten(options.as_data() if options else {}, "model.").items():
        # A checked recipe's paths are absolute.
        if isinstance(value, str) and os.path.isabs(value) and os.path.exists(value):
            path = Path(value)
            files = sorted(path.glob("[!.]*")) if path.is_dir() else [path]
            fingerprints[key] = digest([cached_digest(file) for file in files if file.is_file()])
    return fingerprints


def flatten(tree: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """`{a: {b: 1}}` as `{a.b: 1}`."""
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {f"{prefix}{key}": value}
    return flat


def scored_whole(fingerprints: Mapping[str, str], has_starting_point: bool) -> set[str]:
    """The fingerprints of the splits from which a run leaves out no dialog: those held out by it and all before it."""
    own = {fingerprints[split] for split in HELD_OUT if split in fingerprints}
    if has_starting_point or STARTING_POINT in fingerprints:  # A pack's recipe names none.
        return own & {fingerprints.get(f"{STARTING_POINT}.{split}") for split in HELD_OUT}
    return own
