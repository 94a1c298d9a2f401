"""A run may come from someone else, and name any file of this machine. A server shows only some of them."""

import os
from collections.abc import Iterable
from pathlib import Path


def lies_in(file: str | Path, folders: Iterable[Path]) -> bool:
    """Whether `file` is a regular file inside one of `folders`, once every link and `..` has been followed."""
    if not os.path.isfile(file):
        return False
    real = Path(os.path.realpath(file))
    return any(real.is_relative_to(os.path.realpath(folder)) for folder in folders)
