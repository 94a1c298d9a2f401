"""Which photos of a run's test data a page may show. A run from someone else can name any file of this machine."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from mmdialog.core.dialog import Item
from mmdialog.core.reader import Reader
from mmdialog.data.cache import cache_root, digest, generated_root
from mmdialog.data.catalog import Catalog
from mmdialog.runs.confining import lies_in
from mmdialog.runs.folder import RunFolder
from mmdialog.runs.layout import CATALOG

logger = logging.getLogger(__name__)


def mark_as_own(data: Reader.Options) -> None:
    """Notes that this user's own recipe names this data. The note lies in the cache, where no run can bring one."""
    _mark_of(data).parent.mkdir(parents=True, exist_ok=True)
    _mark_of(data).touch()


def is_own(data: Reader.Options) -> bool:
    return _mark_of(data).exists()


def _mark_of(data: Reader.Options) -> Path:
    return cache_root() / "own-data" / digest(data.as_data())


class ShownPhotos:
    """All the photos of the user's own data. Of other data, those that lie in the runs or in `folders`."""

    def __init__(self, runs: Sequence[RunFolder] = (), folders: Iterable[Path] = (), *, of_own_data: bool) -> None:
        self._runs, self._of_own_data = runs, of_own_data
        self._folders = [*(run.home for run in runs), *folders, generated_root()]
        self._withheld: dict[str, None] = {}

    def file_of(self, item: Item) -> str:
        """The item's photo, or else a run's copy of it. Empty if neither may be shown."""
        if self._of_own_data or not item.photo:
            return item.photo
        file = next((file for file in self._files_of(item) if lies_in(file, self._folders)), "")
        if not file and os.path.isfile(item.photo):
            self._withheld[item.photo] = None
        return file

    def warn_of_withheld(self) -> None:
        if self._withheld:
            logger.warning(
                "Photos that lie outside the run are left out: %s, such as %s. "
                "To show them, name their folder with --photos.",
                f"{len(self._withheld):,}",
                next(iter(self._withheld)),
            )

    def _files_of(self, item: Item) -> Iterator[str]:
        yield item.photo
        yield from (catalog[item.id].photo for catalog in self._copies if item.id and item.id in catalog)

    @cached_property
    def _copies(self) -> list[Catalog]:
        """The catalogs that the runs were trained with, unless a swap has withdrawn them."""
        return [Catalog(run.path / CATALOG) for run in self._runs if (run.path / CATALOG).is_dir()]
