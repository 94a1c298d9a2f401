"""The interface by which data comes in and submissions go out."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import ModelWrapValidatorHandler, ValidationInfo, field_validator, model_validator

from mmdialog.core.dialog import Dialog, Item, Split
from mmdialog.core.errors import UserError
from mmdialog.core.extractor import Extractor
from mmdialog.core.findings import Findings
from mmdialog.core.options import Block, Component, refuse
from mmdialog.core.registry import Registry


class Reader(Component, ABC):
    """Turns a data set into dialogs and products. What it reads is cached, so it runs once per change."""

    class Options(Block):
        kind = "reader"
        protocol: str = "default"
        """How replies are scored."""
        clip_texts: dict[str, Extractor.Options] = {}
        """Named texts to make from each dialog's clip, by their extractors: `{speech: {type: speech}}`."""

        @field_validator("protocol")
        @classmethod
        def _is_installed(cls, name: str, info: ValidationInfo) -> str:
            if info.context is not None:
                try:
                    info.context.find("protocol", name)
                except UserError as error:
                    raise ValueError(str(error)) from None
            return name

        @model_validator(mode="wrap")
        @classmethod
        def _reads_the_files_it_is_given(cls, tree: Any, handler: ModelWrapValidatorHandler[Self]) -> Self:
            name = cls.model_fields["type"].default
            for split in ("train", "valid", "test") if isinstance(name, str) and isinstance(tree, dict) else ():
                if split in tree and split not in cls.model_fields:
                    raise refuse(f"data.type is {name}, which reads no files of dialogs. Add data.type=jsonl.", split)
            return handler(tree)

        def to_train_on(self) -> Self:
            """These options, for a recipe that trains a model."""
            return self

    registry: Registry | None = None
    """Set before it reads, for `read_catalog` to find the formats in."""

    def __init__(self, options: Options, findings: Findings) -> None:
        """Do no work here: a reader is also built just to see whether its cache is fresh."""
        self.findings = findings

    @abstractmethod
    def files(self) -> Iterable[str | Path]:
        """The files and folders whose change must refresh the cache. Photos and streams are tracked already."""

    @abstractmethod
    def read(self, split: Split) -> Iterable[Dialog]:
        """The split's dialogs, with distinct ids and absolute file names. Empty when there is no such split."""

    def products(self) -> Iterable[Item]:
        """The catalog. Called once, after every split has been read."""
        return ()

    def write(self, replies: Mapping[str, str], folder: Path) -> None:
        """Write the data set's own submission file, if it has one, from test replies by `Example.id`."""
