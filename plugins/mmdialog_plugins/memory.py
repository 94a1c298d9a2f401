"""Dialogs and products that a Python program holds."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from os.path import abspath
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from mmdialog import Dialog, Findings, Item, Reader, RecipePath, Registry, Split, hookimpl
from mmdialog.data import generated_folder, read_dialogs

_ITEM = TypeAdapter(Item)
Dialogs = Iterable[Dialog]


class MemoryReader(Reader):
    """What a program passed to `MemoryReader.holding`."""

    class Options(Reader.Options):
        type: Literal["memory"] = "memory"
        folder: RecipePath
        """Where `holding` put it. A recipe stays plain data, and the same content resumes the same run."""

    @classmethod
    def holding(
        cls, *, train: Dialogs, valid: Dialogs, test: Dialogs, products: Iterable[Item] = (), protocol: str = "default"
    ) -> Options:
        """A recipe's `data`. File names in the dialogs and products are relative to the working folder."""
        files = {
            split: [each.relative_to(".").model_dump_json() for each in dialogs]
            for split, dialogs in {"train": train, "valid": valid, "test": test}.items()
        }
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
        return read_dialogs(self.folder / f"{split}.jsonl")

    def products(self) -> Iterable[Item]:
        return map(_ITEM.validate_json, (self.folder / "products.jsonl").read_bytes().splitlines())


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(MemoryReader)
