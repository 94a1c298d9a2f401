"""The `mmd` reader. It holds one file at a time, and the image URLs that it has met."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Literal

from mmdialog import Dialog, Findings, Item, Reader, RecipePath, Split, UserError
from mmdialog_plugins.mmd.layout import Layout, Version, find_layout
from mmdialog_plugins.mmd.photos import Photos
from mmdialog_plugins.mmd.products import read_products
from mmdialog_plugins.mmd.records import DialogRecord, read_record
from mmdialog_plugins.mmd.turns import turns_of


class MmdReader(Reader):
    """The MMD shopping dialogs, in the official layout or that of UMD's release."""

    class Options(Reader.Options):
        type: Literal["mmd"] = "mmd"
        protocol: str = "mmd"
        """How replies are scored."""
        path: RecipePath | None = None
        """The folder that holds dataset/ (the official release) or dialogs/ (UMD's)."""
        version: Version | None = None
        """Which official version to read, by default the lowest present. For UMD's release it is only a label."""

    def __init__(self, options: Options, findings: Findings) -> None:
        super().__init__(options, findings)
        self.options = options
        self._mentioned: dict[str, None] = {}

    def files(self) -> Iterator[str | Path]:
        return self._layout.files()

    def read(self, split: Split) -> Iterator[Dialog]:
        self.findings.note(self._layout.description)
        files, photos = list(self._layout.dialog_files(split)), self._photos
        problems = []
        for file in map(Path, files):
            try:
                turns = tuple(turns_of(read_record(file, DialogRecord).root, file.stem, photos, self.findings))
                dialog = Dialog(id=file.stem, turns=turns).within_limits(str(file))
            except UserError as error:
                self.findings.count("dialog files skipped as unreadable", str(error))
                problems.append(str(error))
                continue
            self._mentioned.update(dict.fromkeys(url for turn in turns for url in turn.items + turn.negatives))
            if turns:
                yield dialog
            else:
                self.findings.count("dialogs left out, as they have no turns", file.name)
        if files and len(problems) == len(files):
            raise UserError(f"No dialog of the {split} split can be read. Repair or replace its files.\n{problems[0]}")

    def products(self) -> Iterator[Item]:
        return read_products(self._layout, self._mentioned, self._photos, self.findings)

    @cached_property
    def _layout(self) -> Layout:
        return find_layout(self.options.path, self.options.version)

    @cached_property
    def _photos(self) -> Photos:
        return Photos(self._layout, self.findings)
