"""Reads dialogs from files and folders."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, Self

from mmdialog import Findings, RecipePath, Split
from mmdialog.data import DialogFiles
from mmdialog_plugins.jsonl.own_data import OwnDataReader, files_below


class JsonlReader(OwnDataReader):
    """Your own dialogs, in any dialog format, and your own catalog. A split may also be a file of search queries."""

    class Options(OwnDataReader.Options):
        type: Literal["jsonl"] = "jsonl"
        train: RecipePath | None = None
        """A file or a folder. It also supplies whichever of `valid` and `test` is not given."""
        valid: RecipePath | None = None
        test: RecipePath | None = None

        def to_train_on(self) -> Self:
            # A saved recipe states `train`, so a later data.train=null never turns validation into training data.
            if "train" in self.model_fields_set:
                return self
            return self.model_copy(update={"train": self.valid, "valid": None})

    def __init__(self, options: Options, findings: Findings) -> None:
        super().__init__(options, findings)
        self.splits = {"train": options.train, "valid": options.valid, "test": options.test}

    def files(self) -> Iterable[Path]:
        return [*(file for path in self.splits.values() if path for file in files_below(path)), *super().files()]

    def source(self, split: Split) -> Path | None:
        if (given := self.splits[split]) or not (whole := self.splits["train"]):
            return given
        return whole if {"train", split} <= DialogFiles(registry=self.registry).splits(whole) else None
