"""Reads a data set of the Hugging Face hub."""

import os
from collections.abc import Iterable
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, TypeAdapter

from mmdialog import Findings, RecipePath, Split, UserError, did_you_mean
from mmdialog.data import DialogFiles, generated_folder, stamp
from mmdialog_plugins.jsonl.own_data import OwnDataReader, files_below


def _folder_or_name(name: Any) -> Any:
    path = TypeAdapter(RecipePath).validate_python(name) if isinstance(name, str | Path) else ""
    return str(path) if os.path.isdir(path) else name


class HuggingFaceReader(OwnDataReader):
    """A data set of dialogs on the Hugging Face hub, in any dialog format, and your own catalog."""

    class Options(OwnDataReader.Options):
        type: Literal["huggingface"] = "huggingface"
        name: Annotated[str, BeforeValidator(_folder_or_name)]
        """`owner/name`, which is downloaded once, or a folder that holds a copy of its repository."""
        config: str | None = None
        revision: str | None = None
        """A commit, tag or branch."""
        train: str | None = None
        """The data set's name for this split, where it is not the usual one."""
        valid: str | None = None
        test: str | None = None

    def __init__(self, options: Options, findings: Findings) -> None:
        super().__init__(options, findings)
        self.options = options
        self.split_names = {"train": options.train, "valid": options.valid, "test": options.test}

    def files(self) -> Iterable[Path]:
        return [*files_below(Path(self.options.name)), *super().files()]

    def source(self, split: Split) -> Path | None:
        known = [each.name for each in self._folder.iterdir() if each.is_dir()]
        if name := self.split_names[split]:
            if name not in known:
                raise UserError(f"data.{split}: {self.options.name} has no split '{name}'. {did_you_mean(name, known)}")
            return self._folder / name
        # A split that was named for another use, as in data.test=validation, is not read twice.
        found = [each for each in known if each not in self.split_names.values() and self._holds(each, split)]
        if len(found) > 1 or (split == "train" and not found):
            raise UserError(
                f"Set data.{split} to one of the splits of {self.options.name}: {', '.join(sorted(known))}."
            )
        return self._folder / found[0] if found else None

    def source_name(self, split: Split) -> str:
        return f"{self.options.name} ({super().source_name(split)})"

    def _holds(self, name: str, split: Split) -> bool:
        return split in DialogFiles(registry=self.registry).splits(self._folder / name)

    @cached_property
    def _folder(self) -> Path:
        """A subfolder of Parquet for each split."""
        name = self.options.name
        settings = [name, self.options.config, self.options.revision, stamp(files_below(Path(name)))]
        return generated_folder("huggingface", settings, self._save)

    def _save(self, folder: Path) -> None:
        if not find_spec("datasets"):
            raise UserError(
                'data.type=huggingface needs datasets. In the project\'s folder, run: pip install ".[datasets]"'
            )
        from datasets import load_dataset

        try:
            splits = load_dataset(self.options.name, self.options.config, revision=self.options.revision)
        except Exception as error:  # Those of the network, of the hub and of each kind of file share no class.
            raise UserError(
                f"The data set '{self.options.name}' could not be loaded: {' '.join(str(error).split()):.300}\n"
                "Check data.name and data.config, and connect to huggingface.co once."
            ) from None
        for name, rows in splits.items():
            (folder / name).mkdir()
            rows.to_parquet(folder / name / f"{name}.parquet")
