"""Decodes photos to what a viewer would show."""

import io
import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pi_heif import register_heif_opener
from PIL import Image, ImageOps

from mmdialog.core.errors import UserError
from mmdialog.data.jpeg_ends import with_end_marker

PHOTO_SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
)
MAX_PIXELS = 80_000_000
_COPY_SIDE, _COPY_BYTES = 384, 24_000
_JPEG_END, _METADATA_MARKER = b"\xff\xd9", re.compile(rb"\xff[\xe1-\xef\xfe]")
_FORMATS = ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "GIF", "BMP", "TIFF"]

register_heif_opener()


def open_photo(file: str | Path, size: int, stretched: bool = False) -> Image.Image:
    """The whole photo, upright and in RGB, centred on a white square of `size` pixels or `stretched` to fill it."""
    photo = _decoded(file, size)
    if stretched:
        return photo.resize((size, size))
    scale = size / max(photo.size)
    width, height = (max(1, round(side * scale)) for side in photo.size)
    square = Image.new("RGB", (size, size), "white")
    square.paste(photo.resize((width, height)), ((size - width) // 2, (size - height) // 2))
    return square


def save_small_copy(file: str, stem: Path) -> Path:
    """The pixels alone, with no metadata. A small PNG or bare JPEG stays exact, and the rest become JPEGs."""
    photo, encoded = _decoded(file, _COPY_SIDE), io.BytesIO()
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
    with Image.open(file, formats=_FORMATS) as stored:
        is_small = stored.format == "JPEG" and max(stored.size) <= _COPY_SIDE
    content = Path(file).read_bytes() if is_small else b""
    return content.endswith(_JPEG_END) and content.count(_JPEG_END) == 1 and not _METADATA_MARKER.search(content)


def _decoded(file: str | Path, size: int) -> Image.Image:
    try:
        try:
            return _upright(file, size)
        except OSError:
            if mended := with_end_marker(file, lambda jpeg: _upright(jpeg).tobytes()):
                return _upright(mended, size)
            raise
    except FileNotFoundError:
        raise UserError(f"{file}: there is no such photo.") from None
    except Image.DecompressionBombError:
        raise UserError(f"{file}: a photo may have at most {MAX_PIXELS:,} pixels. Scale it down.") from None
    except Exception as error:  # On damaged files, Pillow's decoders raise many kinds.
        raise UserError(f"{file}: this photo cannot be read ({error}). Replace or remove it.") from None


def _upright(source: str | Path | io.BytesIO, size: int | None = None) -> Image.Image:
    """A JPEG is decoded at the smallest scale that still covers `size`."""
    with Image.open(source, formats=_FORMATS) as stored:
        if stored.width * stored.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        stored.draft(None, (size, size) if size else None)
        return _on_white(ImageOps.exif_transpose(stored))


def photo_pixels(files: Sequence[str], size: int) -> NDArray[np.uint8]:
    """(photos, size, size, 3)"""
    with ThreadPoolExecutor() as pool:
        return np.stack(list(pool.map(lambda file: np.asarray(open_photo(file, size)), files)))


def _on_white(photo: Image.Image) -> Image.Image:
    if photo.mode.startswith("I"):
        # Pillow's own conversion clips 16-bit grey to white instead of scaling it.
        levels = np.asarray(photo)
        grey = np.where(levels == photo.info.get("transparency"), 255, levels >> 8)
        return Image.fromarray(grey.astype(np.uint8)).convert("RGB")
    if photo.has_transparency_data:
        photo = Image.alpha_composite(Image.new("RGBA", photo.size, "white"), photo.convert("RGBA"))
    return photo.convert("RGB")
