"""Finds a video's streams: `<folder>/<type>/<video>.npy`, or the same under `<type>_testset`."""

from pathlib import Path
from typing import NamedTuple

from mmdialog import Split, UserError

_TEST_SUFFIX = "_testset"
_STREAM_OF_ENDING = {"_rgb": "i3d_rgb", "_flow": "i3d_flow"}
"""The DSTC10 baseline's download script moves both I3D streams into one folder, and ends the files' names so."""


class Place(NamedTuple):
    folder: Path
    ending: str = ""


def feature_folders(root: Path) -> list[Path]:
    # Unpacking an archive or opening a notebook leaves folders that hold no features.
    folders = sorted(each for each in root.glob("*") if each.is_dir() and not each.name.startswith((".", "__")))
    if not folders:
        problem = "this folder has no subfolders" if root.is_dir() else "there is no such folder"
        raise UserError(
            f"{root}: {problem}. Set data.features to the folder that holds one subfolder a stream, as in "
            "i3d_rgb/<image_id>.npy."
        )
    return folders


def stream_places(root: Path, split: Split) -> dict[str, list[Place]]:
    """Where to look for each stream, the likelier folder first. The paper's test set lies in the plain one."""
    streams: dict[str, list[Place]] = {}
    for folder in feature_folders(root):
        name = folder.name.removesuffix(_TEST_SUFFIX)
        endings = [each for each in _STREAM_OF_ENDING if any(folder.glob(f"[!.]*{each}.npy"))]
        # That script also makes its test folder before it has anything to put there.
        for ending in endings or [""] * (name != "video_feats" or any(folder.glob("*.npy"))):
            streams.setdefault(_STREAM_OF_ENDING.get(ending, name), []).append(Place(folder, ending))
    return {name: places[::-1] if split == "test" else places for name, places in streams.items()}


def feature_file(places: list[Place], video: str) -> str:
    """The video's file or, so that it is counted as missing, the place where it was expected."""
    files = [folder / f"{video}{ending}.npy" for folder, ending in places]
    return str(next(filter(Path.is_file, files), files[0]))
