"""Photos as a phone saves them: on their side, and saying where they were taken."""

from pathlib import Path

from PIL import Image

SECRET = b"Secret"
HEIC = Path(__file__).parent / "data/sideways.heic"
"""The picture below with Exif and XMP, as pillow-heif wrote it. pi-heif has no encoder."""


def sideways_photo(folder, suffix):
    if suffix == ".heic":
        return HEIC
    upright, exif = Image.new("RGB", (64, 128), "blue"), Image.Exif()
    upright.paste("red", (0, 0, 64, 64))
    exif.update({0x0112: 6, 0x010F: "SecretCam"})
    exif.get_ifd(0x8825).update({1: "N", 2: (52.0, 31.0, 7.0)})
    file = folder / f"sideways{suffix}"
    upright.transpose(Image.Transpose.ROTATE_90).save(file, exif=exif, comment=SECRET)
    return file


def is_upright(photo):
    """Red above blue."""
    top, bottom = (photo.convert("RGB").getpixel((photo.width // 2, photo.height * each // 4)) for each in (1, 3))
    return min(top[0] - top[2], bottom[2] - bottom[0]) > 200
