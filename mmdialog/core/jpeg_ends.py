"""Tells a JPEG that lacks only its end marker from one that was cut short. The markers are those of ITU-T T.81."""

import re
from collections.abc import Callable
from io import BytesIO
from pathlib import Path

from PIL import Image

_START, _END, _PROGRESSIVE_FRAME = b"\xff\xd8", b"\xff\xd9", b"\xff\xc2"
_RESTARTS = range(0xD0, 0xD8)
_LONGEST_UNIT_BYTES = 2100
"""Of ten blocks. Less filler could all go into the blocks beyond the picture's edge."""
_SCAN = re.compile(rb"\xff\xda\x00.(\x01..|\x02.{4}|\x03.{6}|\x04.{8})(...)", re.DOTALL)


def with_end_marker(file: str | Path, pixels_of: Callable[[BytesIO], bytes]) -> BytesIO | None:
    """The whole JPEG, or None if more than the marker is missing."""
    with open(file, "rb") as opened:
        if opened.read(2) != _START:
            return None
        content = _START + opened.read().removesuffix(b"\xff")
    # Given the marker, a decoder fills in whatever is missing. In a whole picture, bytes before it change nothing.
    pixels = pixels_of(BytesIO(content + _END))
    for byte in (b"\x00", b"\x55", b"\xaa", b"\xfe"):
        filler = b"".join(byte * _LONGEST_UNIT_BYTES + bytes([0xFF, restart]) for restart in _RESTARTS)
        if pixels_of(BytesIO(content + filler + _END)) != pixels:
            return None
    return None if _lacks_scans(content) else BytesIO(content + _END)


def _lacks_scans(content: bytes) -> bool:
    """A progressive JPEG may be cut between two scans, before each component's 64 coefficients have their last bit."""
    if not Image.open(BytesIO(content), formats=["JPEG"]).info.get("progressive"):
        return False
    frame = content.rpartition(_PROGRESSIVE_FRAME)[2]
    scans = [(components[0], *selection) for components, selection in _SCAN.findall(frame)]
    finished = sum(components * (last - first + 1) for components, first, last, bits in scans if not bits & 0x0F)
    return finished < 64 * frame[7]
