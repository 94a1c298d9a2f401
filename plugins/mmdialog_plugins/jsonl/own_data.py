"""What the readers of a user's own dialogs share: the catalog, and holding out the splits that are not given."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from mmdialog import Dialog, Findings, Item, Reader, RecipePath, Split
from mmdialog.data import CatalogOptions, DialogFiles, Shares, assign_splits, read_catalog

_HELD_OUT: tuple[Split, ...] = ("valid", "test")


def files_below(path: Path) -> list[Path]:
    """A folder's own time does not show that a file in it was edited."""
    return sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]


class OwnDataReader(Reader):
    class Options(Reader.Options):
        shares: Shares = Shares()
        media: RecipePath | None = None
        """The folder that the dialogs' file names start from. Default: that of the dialogs' file."""
        catalog: CatalogOptions | None = None

    def __init__(self, options: Options, findings: Findings) -> None:
        super().__init__(options, findings)
        self.shares, self.media, self.catalog = options.shares, options.media, options.catalog

    @abstractmethod
    def source(self, split: Split) -> Path | None:
        """The file or folder that was given for a split."""

    def source_name(self, split: Split) -> str:
        return (self.source(split) or Path()).name

    def files(self) -> Iterable[Path]:
        return self.catalog.files() if self.catalog else ()

    def read(self, split: Split) -> Iterable[Dialog]:
        if not (self._held_out and (split == "train" or split in self._held_out)):
            return self._given(split, self.findings)
        # The file is read again for each split, since it may not fit in memory.
        pairs = zip(self._assigned, self._given("train", Findings()), strict=True)
        return (dialog for assigned, dialog in pairs if assigned == split)

    def products(self) -> Iterable[Item]:
        return read_catalog(self.catalog, self.findings, self.registry) if self.catalog else ()

    def _given(self, split: Split, findings: Findings) -> Iterator[Dialog]:
        if source := self.source(split):
            files = DialogFiles(findings, self.registry)
            yield from files.dialogs(row._replace(folder=self.media or row.folder) for row in files.rows(source, split))

    @cached_property
    def _held_out(self) -> dict[Split, float]:
        if not self.source("train"):
            return {}
        return self.shares.of([split for split in _HELD_OUT if not self.source(split)])

    @cached_property
    def _assigned(self) -> list[Split]:
        dialogs = self._given("train", self.findings)
        return assign_splits(dialogs, self._held_out, self.source_name("train"), self.findings)
