"""Photos that are small enough to embed in a page."""

import base64
import io
import logging

from mmdialog.core.dialog import Item
from mmdialog.core.errors import UserError
from mmdialog.data.photos import open_photo
from mmdialog.runs.shown_photos import ShownPhotos

logger = logging.getLogger(__name__)
_SIZE = 128
_PAGE_BYTES = 1_100_000


class Thumbnails:
    """One page's photos as data URLs. One that is withheld, cannot be read or no longer fits is an empty string."""

    def __init__(self, photos: ShownPhotos) -> None:
        self._photos = photos
        self._urls = {"": ""}
        self._bytes = 0

    def __call__(self, item: Item) -> str:
        if self._bytes > _PAGE_BYTES:
            return ""
        file = self._photos.file_of(item)
        if file not in self._urls:
            self._urls[file] = _data_url(file)
        self._bytes += len(self._urls[file])
        return self._urls[file]


def _data_url(file: str) -> str:
    try:
        photo = open_photo(file, _SIZE)
    except UserError as error:
        logger.warning("The report leaves out a photo. %s", error)
        return ""
    encoded = io.BytesIO()
    photo.save(encoded, "JPEG", quality=82)
    return f"data:image/jpeg;base64,{base64.b64encode(encoded.getvalue()).decode('ascii')}"
