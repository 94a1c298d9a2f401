"""Photos at the sizes that models, pages and run folders take."""

import io
import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mmdialog.core.pixels import FORMATS, decode_photo
from mmdialog.data.uploading import is_reading_uploads

PHOTO_SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
)
_COPY_SIDE, _COPY_BYTES = 384, 24_000
_JPEG_END, _METADATA_MARKER = b"\xff\xd9", re.compile(rb"\xff[\xe1-\xef\xfe]")


def open_photo(file: str | Path, size: int, stretched: bool = False) -> Image.Image:
    """The whole photo, upright and in RGB, centred on a white square of `size` pixels or `stretched` to fill it."""
    photo = decode_photo(file, size)
    if stretched:
        return photo.resize((size, size))
    scale = size / max(photo.size)
    width, height = (max(1, round(side * scale)) for side in photo.size)
    square = Image.new("RGB", (size, size), "white")
    square.paste(photo.resize((width, height)), ((size - width) // 2, (size - height) // 2))
    return square


def save_small_copy(file: str, stem: Path) -> Path:
    """The pixels alone, with no metadata. A small PNG or bare JPEG stays exact, and the rest become JPEGs."""
    photo, encoded = decode_photo(file, _COPY_SIDE), io.BytesIO()
    photo.info = {}
    if is_png := file.lower().endswith(".png") and os.path.getsize(file) <= _COPY_BYTES:
        photo.save(encoded, "PNG")
    elif _is_bare_jpeg(file):  # Compressing it again would shift its embedding.
        encoded.write(Path(file).read_bytes())
    else:
        photo.thumbnail((_COPY_SIDE, _COPY_SIDE))
        photo.save(encoded, "JPEG", quality=88)
    # On a full disk, Pillow's own writing cuts a JPEG short and reports nothing.
    (copy := stem.with_suffix(".png" if is_png else ".jpg")).write_bytes(encoded.getvalue())
    return copy


def _is_bare_jpeg(file: str) -> bool:
    """Whether it is a whole JPEG of at most a copy's size, with no segment or tail that could hold metadata."""
    with Image.open(file, formats=FORMATS) as stored:
        is_small = stored.format == "JPEG" and max(stored.size) <= _COPY_SIDE
    content = Path(file).read_bytes() if is_small else b""
    return content.endswith(_JPEG_END) and content.count(_JPEG_END) == 1 and not _METADATA_MARKER.search(content)


def photo_pixels(files: Sequence[str], size: int) -> NDArray[np.uint8]:
    """(photos, size, size, 3)"""
    with ThreadPoolExecutor(1 if is_reading_uploads() else None) as pool:
        return np.stack(list(pool.map(lambda file: np.asarray(open_photo(file, size)), files)))
