"""Reads a folder of shards, in which names such as `train-00000-of-00002.parquet` or `test/` tell the splits."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Literal

from mmdialog import DialogFormat, Split, UserError
from mmdialog.data import Row

_KINDS = ((".arrow",), (".parquet", ".pq"), (".jsonl", ".json"), (".csv", ".tsv"))
"""Only the first kind that a folder has is read, since a repository often holds its data in two."""
_NOT_DATA = re.compile(r"(^|/)(\.|__MACOSX/|cache-\w+\.arrow$|(dataset_(infos?|dict)|state)\.json$)")
_SHARD_NUMBER = re.compile(r"\d+-of-\d+(-[0-9a-f]+)?|(?<![a-z\d])\d+|\d+(?=\.\w+$)")
_SPLIT_BY_WORD: dict[str, Split] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("valid", "validation", "val", "dev"), "valid"),
    **dict.fromkeys(("test", "testing", "eval", "evaluation"), "test"),
}


class FolderFormat(DialogFormat):
    """A folder of dialog files, such as `save_to_disk` writes or a data set's repository holds."""

    class Options(DialogFormat.Options):
        type: Literal["folder"] = "folder"

    def splits(self, path: Path) -> Collection[Split]:
        return [split for split in _files_by_split(path) if split] if path.is_dir() else ()

    def rows(self, path: Path, split: Split) -> Iterable[Row] | None:
        return self._rows(self._chosen(path, split), split) if path.is_dir() else None

    def _chosen(self, folder: Path, split: Split) -> list[Path]:
        if not (by_split := _files_by_split(folder)):
            raise UserError(f"{folder}: this folder has no Parquet, Arrow, JSON or CSV file. Name a file of dialogs.")
        if list(by_split) == [None]:
            return [folder / name for name in by_split[None]]
        for name in by_split.pop(None, []):
            self.findings.note(f"{name} in {folder.name} is not read, as its name tells no split.")
        if split not in by_split and len(by_split) > 1:
            raise UserError(
                f"{folder} has the splits {' and '.join(map(str, by_split))}, but no {split}. Name the one to read."
            )
        names = by_split.get(split) or next(iter(by_split.values()))
        if len(sets := {_SHARD_NUMBER.sub("", name): name for name in names}) > 1:
            raise UserError(
                f"{folder} has several sets of {split} dialogs, such as {' and '.join([*sets.values()][:2])}. "
                "Name the file or the subfolder to read."
            )
        if len(by_split) > 1:
            more = f" and {len(names) - 1:,} more" if names[1:] else ""
            self.findings.note(f"The {split} dialogs of {folder.name} are those of {names[0]}{more}.")
        return [folder / name for name in names]

    def _rows(self, files: list[Path], split: Split) -> Iterator[Row]:
        last = 0
        for file in files:
            before = last
            for row in self.files.rows(file, split):
                yield row._replace(number=(last := before + row.number))


def _files_by_split(folder: Path) -> dict[Split | None, list[str]]:
    names = sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())
    of_kinds = (
        [name for name in names if name.lower().endswith(kind) and not _NOT_DATA.search(name)] for kind in _KINDS
    )
    by_split = defaultdict(list)
    for name in next(filter(None, of_kinds), []):
        words = reversed(re.findall("[a-z]+", name.lower()))
        by_split[next((_SPLIT_BY_WORD[word] for word in words if word in _SPLIT_BY_WORD), None)].append(name)
    return dict(by_split)
