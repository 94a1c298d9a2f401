"""Photos that are small enough to embed in a page."""

import base64
import io
import logging

from mmdialog.core.errors import UserError
from mmdialog.data.photos import open_photo

logger = logging.getLogger(__name__)
_SIZE = 128
_PAGE_BYTES = 1_100_000


class Thumbnails:
    """One page's photos as data URLs. A photo that cannot be read, or no longer fits the page, is an empty string."""

    def __init__(self) -> None:
        self._urls = {"": ""}
        self._bytes = 0

    def __call__(self, file: str) -> str:
        if self._bytes > _PAGE_BYTES:
            return ""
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
