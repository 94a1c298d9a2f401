"""Finds the photos that a Magento export names by their paths below `pub/media/catalog/product`."""

import os
from urllib.parse import quote

from mmdialog import Findings
from mmdialog.data import CatalogOptions, is_url
from mmdialog_plugins.catalogs.exports.rows import Row

_MEDIA = "media/catalog/product"
_USUAL_FOLDERS = (".", "images", "product", "catalog/product", _MEDIA, f"pub/{_MEDIA}")


class Photos:
    def __init__(self, catalog: CatalogOptions, findings: Findings) -> None:
        self.shop_url, self.findings = catalog.shop_url, findings
        folders = [catalog.images] if catalog.images else [catalog.path.parent / name for name in _USUAL_FOLDERS]
        self.folders = [os.path.abspath(folder) for folder in folders if os.path.isdir(folder)]

    def of(self, rows: list[Row]) -> str:
        """The first photo that these rows name: a file on this machine, or else its address in the shop."""
        cells = (row[column] for row in rows for column in ("base_image", "small_image"))
        name = next((cell for cell in cells if cell not in ("", "no_selection")), "").lstrip("/")
        if not name or is_url(name):
            return name
        if file := next(filter(os.path.isfile, (os.path.join(folder, name) for folder in self.folders)), ""):
            return file
        if self.shop_url:
            return f"{self.shop_url}/{_MEDIA}/{quote(name)}"
        self.findings.count(f"photos that need `catalog.shop_url`, or pub/{_MEDIA} as `catalog.images`", name)
        return ""
