"""Turns the photos that a data set holds within itself into files."""

import base64
import hashlib
import io
import os
import re
from tempfile import NamedTemporaryFile
from typing import Any
from urllib.parse import unquote_to_bytes, urlsplit
from urllib.request import url2pathname

from PIL import Image

from mmdialog import UserError
from mmdialog.data import generated_folder

_BARE_BASE64 = re.compile(r"(?:/9j/|iVBORw0K|R0lGOD|UklGR)[\w+/=\s-]{40,}")
"""A JPEG, PNG, GIF or WebP, as Ollama and Anthropic write them."""


def photo_name(photo: Any, place: str) -> str:
    """A file's name or a URL, for a photo in any of the forms in which records hold one."""
    if isinstance(photo, dict):
        keys = ("bytes", "path", "url", "image_url", "image", "source", "data")
        photo = next((photo[key] for key in keys if photo.get(key)), "")
        return photo_name(photo, place)
    if isinstance(photo, Image.Image):
        photo.convert("RGBA").save(encoded := io.BytesIO(), "PNG", exif=photo.getexif())
        return saved_photo(encoded.getvalue())
    if isinstance(photo, bytes):
        return saved_photo(photo)
    if not isinstance(photo, str | os.PathLike):
        raise UserError(f"{place}: a photo is a file's name, a data: URL or its bytes, not {photo!r:.40}.")
    name = os.fspath(photo).strip()
    try:
        if name.startswith("data:"):
            kind, _, content = name.partition(",")
            return saved_photo(_decoded(content) if kind.endswith("base64") else unquote_to_bytes(content))
        if _BARE_BASE64.fullmatch(name):
            return saved_photo(_decoded(name))
        return url2pathname(urlsplit(name).path) if name.startswith("file://") else str(name)
    except ValueError as error:
        raise UserError(
            f"{place}: the photo {name:.30}... cannot be decoded ({error}). Replace or remove it."
        ) from None


def saved_photo(content: bytes) -> str:
    """A file of the cache with these bytes."""
    folder = generated_folder("dialog-photos", None, lambda _: None)
    if not (file := folder / hashlib.sha256(content).hexdigest()[:32]).exists():
        # Another process may be saving the same photo.
        with NamedTemporaryFile(dir=folder, delete=False) as written:
            written.write(content)
        os.replace(written.name, file)
    return str(file)


def _decoded(text: str) -> bytes:
    return base64.urlsafe_b64decode(unquote_to_bytes(text) + b"==")
