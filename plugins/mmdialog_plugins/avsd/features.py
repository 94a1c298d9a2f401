"""Finds a video's streams: `<folder>/<type>/<video>.npy`, or the same under `<type>_testset`."""

from pathlib import Path

from mmdialog import Split, UserError

_TEST_SUFFIX = "_testset"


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


def stream_folders(root: Path, split: Split) -> dict[str, list[Path]]:
    """Where to look for each stream, the likelier folder first. The paper's test set lies in the plain one."""
    streams: dict[str, list[Path]] = {}
    for folder in feature_folders(root):
        streams.setdefault(folder.name.removesuffix(_TEST_SUFFIX), []).append(folder)
    return {name: folders[::-1] if split == "test" else folders for name, folders in streams.items()}


def feature_file(folders: list[Path], video: str) -> str:
    """The video's file or, so that it is counted as missing, the place where it was expected."""
    files = [folder / f"{video}.npy" for folder in folders]
    return str(next(filter(Path.is_file, files), files[0]))
