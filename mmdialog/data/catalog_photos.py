"""Finds each product's photo on this machine."""

import os
import re
from functools import cached_property
from pathlib import Path

from mmdialog.core.errors import UserError
from mmdialog.core.findings import Findings
from mmdialog.data.cache import digest
from mmdialog.data.catalog_options import CatalogOptions
from mmdialog.data.photos import PHOTO_SUFFIXES

_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.I)
_BETWEEN_URLS = re.compile(r"[ ,;|]+(?=https?://)", re.I)


def is_url(cell: str) -> bool:
    return bool(_URL.match(cell))


def fetched_stem(url: str) -> str:
    """What a download is named. No text of the table gets into the name, and a changed URL is fetched anew."""
    return digest(url)


def photos_by_stem(folder: Path) -> dict[str, str]:
    parts = (os.path.splitext(name) for name in sorted(os.listdir(folder)))
    return {stem: os.path.join(folder, stem + end) for stem, end in parts if end.lower() in PHOTO_SUFFIXES}


class PhotoFinder:
    """Asked once for each product that is on offer."""

    def __init__(self, options: CatalogOptions) -> None:
        self.options = options
        self.found = 0
        self.unfetched: dict[str, str] = {}
        """URLs by product id."""
        self._any_named = False

    @cached_property
    def _listing(self) -> dict[str, str]:
        folder = self.options.images
        return photos_by_stem(folder) if folder and folder.exists() else {}

    def find(self, product_id: str, cell: str | None) -> str:
        """The file for a photo cell, or "". With no cell, or before a URL is fetched, one named by the id."""
        if cell is None:
            photo = self._listing.get(product_id, "")
        elif is_url(cell):
            url = _BETWEEN_URLS.split(cell)[0] if cell.count("://") > 1 else cell
            fetched = self._listing.get(fetched_stem(url)) if self._listing else None
            if not (photo := fetched or self._listing.get(product_id, "")):
                self.unfetched[product_id] = url
        else:
            self._any_named = True
            photo = cell and os.path.join(self.options.images or self.options.path.parent, cell)
        self.found += bool(photo)
        return photo

    def conclude(self, findings: Findings, example_id: str) -> None:
        """Say what is still to fetch, and refuse a folder that can only be the wrong one."""
        if self.unfetched:
            findings.note(
                f"Photos that are URLs and not yet fetched: {len(self.unfetched):,}. Without them the catalog works "
                "from its text. `mmdialog catalog fetch RECIPE` downloads them."
            )
        elif (folder := self.options.images) and not self.found and not self._any_named:
            problem = f"no photo here is named after a product, such as {example_id}.jpg"
            raise UserError(
                f"{folder}: {problem if folder.exists() else 'there is no such folder'}. "
                "Correct data.catalog.images, or remove it to work without photos."
            )
