"""Where a copy of MMD keeps its files."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from mmdialog import Split, UserError

Version = Literal["v1", "v2"]


@dataclass(frozen=True)
class Layout:
    root: Path
    dialogs: Path
    product_folders: tuple[Path, ...]
    description: str
    """A sentence that names the release and the version, on which scores depend heavily."""

    @property
    def photo_list(self) -> Path:
        return self.root / "url2img.txt"

    @property
    def photos(self) -> Path:
        return self.root / "images"

    def taxonomy_files(self) -> list[Path]:
        return sorted(self.root.glob("meta_data/taxonomy/taxonomy_*.txt"))

    def dialog_files(self, split: Split) -> Iterator[str]:
        return _json_files(str(self.dialogs / split), _names_in(self.dialogs / split))

    def product_files(self) -> Iterator[str]:
        for top in self.product_folders:
            for folder, names in _walk(top):
                yield from _json_files(folder, names)

    def files(self) -> Iterator[str | Path]:
        """Every file that is read, and the folders whose listings decide which photos there are."""
        for split in get_args(Split):
            yield from self.dialog_files(split)
        yield from self.product_files()
        yield from (self.photo_list, *self.taxonomy_files())
        yield from (folder for folder, _ in _walk(self.photos))


def find_layout(root: Path | None, version: Version | None) -> Layout:
    if root is None:
        raise UserError("MMD is not shipped with mmdialog. Set data.path=FOLDER to the folder of your copy.")
    if not root.is_dir():
        raise UserError(f"{root}: there is no such folder. Set data.path to the folder of your unpacked copy of MMD.")
    if present := [each for each in get_args(Version) if _has_dialogs(root / "dataset" / each)]:
        chosen = version or present[0]
        if chosen not in present:
            raise UserError(f"{root / 'dataset'}: there are no {chosen} dialogs here. Set data.version={present[0]}.")
        # The authors' download page calls the folder raw_catalogs.
        catalogs = tuple(sorted(root.glob("raw_catalog*")))
        return Layout(root, root / "dataset" / chosen, catalogs, f"This is MMD {chosen}, in the official layout.")
    if _has_dialogs(root / "dialogs"):
        stated = f"{version} is as declared in data.version" if version else "unknown until you set data.version"
        description = f"This is MMD in the layout of UMD's release, which does not record its version: {stated}."
        return Layout(root, root / "dialogs", (root / "products",), description)
    raise UserError(
        f"{root}: no MMD dialogs are here. Set data.path to the folder that holds dataset/v1/train/*.json "
        "(the official release; or v2) or dialogs/train/*.json (UMD's release)."
    )


def _has_dialogs(folder: Path) -> bool:
    return any(_is_json(name) for split in get_args(Split) for name in _names_in(folder / split))


def _names_in(folder: Path) -> list[str]:
    _, names = next(_walk(folder), ("", []))
    return names


def _is_json(name: str) -> bool:
    # Archives made on macOS hold a binary "._" twin of each file.
    return name.lower().endswith(".json") and not name.startswith(".")


def _json_files(folder: str, names: list[str]) -> Iterator[str]:
    """In order, and as strings: on a warm start, making a million `Path`s takes longer than checking the files."""
    return (folder + os.sep + name for name in sorted(names) if _is_json(name))


def _walk(top: Path) -> Iterator[tuple[str, list[str]]]:
    """Each folder, in the same order on every file system, and the names of its files."""
    for folder, subfolders, names in os.walk(top, followlinks=True):
        subfolders.sort()
        yield folder, names
