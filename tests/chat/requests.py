"""Bodies for the chat API."""

import base64
import io
from pathlib import Path

from PIL import Image

JSON = {"Content-Type": "application/json"}


def encoded(file):
    return base64.b64encode(file if isinstance(file, bytes) else Path(file).read_bytes()).decode()


def plain_photo(size=(20, 20), colour="red", mode="RGB", kind="PNG", **options):
    Image.new(mode, size, colour).save(file := io.BytesIO(), kind, **options)
    return encoded(file.getvalue())


def saying(text="", **more):
    return {"turns": [{"speaker": "user", "text": text, **more}]}
