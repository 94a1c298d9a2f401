"""Dialogs and products that a Python program holds."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from os.path import abspath
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from pydantic import TypeAdapter

from mmdialog import Dialog, Findings, Item, Reader, RecipePath, Registry, Split, hookimpl
from mmdialog.data import DialogFiles, Row, Shares, assign_splits, generated_folder

_ITEM = TypeAdapter(Item)
Dialogs = Iterable[Dialog] | Iterable[Mapping[str, Any]]
"""`Dialog`s, dicts in any dialog format, or a `datasets.Dataset` or DataFrame of those."""


class MemoryReader(Reader):
    """What a program passed to `MemoryReader.holding`."""

    class Options(Reader.Options):
        type: Literal["memory"] = "memory"
        folder: RecipePath
        """Where `holding` put it. A recipe stays plain data, and the same content resumes the same run."""

    @classmethod
    def holding(
        cls,
        *,
        train: Dialogs,
        valid: Dialogs | None = None,
        test: Dialogs | None = None,
        products: Iterable[Item] = (),
        protocol: str = "default",
        shares: Shares | None = None,
    ) -> Options:
        """A recipe's `data`. File names in the dialogs and products are relative to the working folder.

        `train` supplies whichever of `valid` and `test` is not given, in these `shares`.
        """
        reading = DialogFiles()
        given: dict[Split, Dialogs | None] = {"train": train, "valid": valid, "test": test}
        splits = {
            split: [] if each is None else list(reading.dialogs(_rows(each, split, reading)))
            for split, each in given.items()
        }
        if held_out := (shares or Shares()).of([split for split, each in given.items() if each is None]):
            whole, splits["train"] = splits["train"], []
            for split, dialog in zip(assign_splits(whole, held_out, "train", reading.findings), whole, strict=True):
                splits[split].append(dialog)
        files: dict[str, list[str]] = {split: [each.model_dump_json() for each in own] for split, own in splits.items()}
        files["findings"] = [reading.findings.model_dump_json()]
        located = (replace(each, photo=each.photo and abspath(each.photo)) for each in products)
        files["products"] = [_ITEM.dump_json(each).decode() for each in located]
        contents = {name: "\n".join(lines).encode() for name, lines in files.items()}

        def write(folder: Path) -> None:
            for name, content in contents.items():
                (folder / f"{name}.jsonl").write_bytes(content)

        digests = [hashlib.sha256(content).hexdigest() for content in contents.values()]
        return cls.Options(folder=generated_folder("memory", digests, write), protocol=protocol)

    def __init__(self, options: Options, findings: Findings) -> None:
        super().__init__(options, findings)
        self.folder = options.folder

    def files(self) -> Iterable[Path]:
        return self.folder.glob("*.jsonl")

    def read(self, split: Split) -> Iterable[Dialog]:
        if (noticed := self.folder / "findings.jsonl").exists():
            self.findings.include(Findings.model_validate_json(noticed.read_bytes()))
        return DialogFiles(registry=self.registry).read(self.folder / f"{split}.jsonl")

    def products(self) -> Iterable[Item]:
        return map(_ITEM.validate_json, (self.folder / "products.jsonl").read_bytes().splitlines())


def _rows(dialogs: Any, split: Split, reading: DialogFiles) -> Iterator[Row]:
    if not hasattr(dialogs, "to_parquet"):
        for number, each in enumerate(dialogs, 1):
            record = each.model_dump(exclude_defaults=True) if isinstance(each, Dialog) else each
            yield Row(number, f"{split}, entry {number}", record)
        return
    # A table then reads exactly as its file would, and its photos are never decoded.
    with TemporaryDirectory() as folder:
        dialogs.to_parquet(file := Path(folder, f"{split}.parquet"))
        for row in reading.rows(file, split):
            yield Row(row.number, f"{split}, row {row.number}", row.value)


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(MemoryReader)
