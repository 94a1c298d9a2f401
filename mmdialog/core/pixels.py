"""Decodes a photo to what a viewer would show. It needs no torch, so a small process can try a stranger's file."""

import hashlib
import io
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from pi_heif import register_heif_opener
from PIL import ExifTags, Image, ImageOps

from mmdialog.core.errors import UserError
from mmdialog.core.jpeg_ends import with_end_marker

MAX_PIXELS = 80_000_000
MAX_SIDE = 65_535
FORMATS = ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "GIF", "BMP", "TIFF"]
_PIXELS_AT_ONCE = 2**22

register_heif_opener()


def decode_photo(file: str | Path, size: int) -> Image.Image:
    """Upright and in RGB. A large photo comes scaled down, but with enough pixels to be shown at `size`."""
    try:
        try:
            return _upright(file, size)
        except OSError:
            if mended := with_end_marker(file, _digest_of_pixels):
                return _upright(mended, size)
            raise
    except FileNotFoundError:
        raise UserError(f"{file}: there is no such photo.") from None
    except Image.DecompressionBombError:
        raise UserError(
            f"{file}: a photo may have at most {MAX_PIXELS:,} pixels, and {MAX_SIDE:,} a side. Scale it down."
        ) from None
    except Exception as error:  # On damaged files, Pillow's decoders raise many kinds.
        raise UserError(f"{file}: this photo cannot be read ({error}). Replace or remove it.") from None


def _upright(source: str | Path | io.BytesIO, size: int) -> Image.Image:
    with Image.open(source, formats=FORMATS) as stored:
        if stored.width * stored.height > MAX_PIXELS or max(stored.size) > MAX_SIDE:
            raise Image.DecompressionBombError
        stored.draft(None, (size, size))  # A JPEG is decoded at the smallest scale that still covers `size`.
        if stored.width * stored.height > _PIXELS_AT_ONCE:
            return ImageOps.exif_transpose(_reduced(stored, size))
        return _on_white(ImageOps.exif_transpose(stored))


def _reduced(photo: Image.Image, size: int) -> Image.Image:
    """Band by band, since every conversion of the whole would take up to 320 MB more."""
    photo.load()  # A TIFF turns itself upright here.
    factor = max(1, max(photo.size) // max(2 * size, 1024))
    small = Image.new("RGB", (math.ceil(photo.width / factor), math.ceil(photo.height / factor)))
    for top, band in _bands(photo, factor):
        small.paste(_on_white(band).reduce(factor), (0, top // factor))
    small.getexif()[ExifTags.Base.Orientation] = photo.getexif().get(ExifTags.Base.Orientation, 1)
    return small


def _bands(photo: Image.Image, multiple: int = 1) -> Iterator[tuple[int, Image.Image]]:
    """Each with its first row's number. Their height is a multiple of `multiple`."""
    height = multiple * math.ceil(_PIXELS_AT_ONCE / 4 / photo.width / multiple)
    for top in range(0, photo.height, height):
        yield top, photo.crop((0, top, photo.width, min(top + height, photo.height)))


def _digest_of_pixels(jpeg: io.BytesIO) -> bytes:
    digest = hashlib.sha256()
    with Image.open(jpeg, formats=["JPEG"]) as stored:
        for _, band in _bands(stored):
            digest.update(band.tobytes())
    return digest.digest()


def _on_white(photo: Image.Image) -> Image.Image:
    if photo.mode.startswith("I"):
        # Pillow's own conversion clips 16-bit grey to white instead of scaling it.
        levels = np.asarray(photo)
        grey = np.where(levels == photo.info.get("transparency"), 255, levels >> 8)
        return Image.fromarray(grey.astype(np.uint8)).convert("RGB")
    if photo.has_transparency_data:
        photo = Image.alpha_composite(Image.new("RGBA", photo.size, "white"), photo.convert("RGBA"))
    return photo.convert("RGB")
