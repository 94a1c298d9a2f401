"""Decodes each uploaded photo first in a process of its own, whose memory is limited.

No header says how much a decoder will take: a WebP of a few kilobytes can need over a gigabyte. It may also crash.
"""

import json
import os
import subprocess
import sys
from contextlib import suppress
from functools import lru_cache

from PIL import Image

from mmdialog.core.errors import UserError
from mmdialog.core.pixels import FORMATS, MAX_PIXELS, decode_photo

MOST_BYTES = 600_000_000
LARGEST_SIZE = 1024
"""No photo is asked for at a larger size."""
_REMEMBERED = 4096


class PhotoTrials:
    """The process starts with the first photo, and again after a crash. Not thread-safe."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None
        self.pixels_in = lru_cache(_REMEMBERED)(self._try)
        """Of a file that is named by its content. A dialog brings its photos again with every turn."""

    def close(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            process.communicate()

    def _try(self, file: str) -> int:
        if not self._process or self._process.poll() is not None:
            self.close()
            self._process = _started()
        assert self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError):
            print(json.dumps(file), file=self._process.stdin, flush=True)
        if not (pixels := int(self._process.stdout.readline() or 0)):
            raise UserError(
                f"{file}: this photo cannot be read. It is damaged, or too large for its format. "
                f"Send a JPEG of at most {MAX_PIXELS:,} pixels."
            )
        return pixels


def _started() -> subprocess.Popen[str]:
    return subprocess.Popen(
        [sys.executable, "-P", "-W", "ignore", "-m", __name__, str(MOST_BYTES)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        # The same modules as here. OpenBLAS would reserve memory for each core.
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
        start_new_session=True,  # Ctrl-C is for the server. This process ends with its input.
    )


def _pixels_in(file: str) -> int:
    """0 if it cannot be decoded. To most decoders, a lack of memory is just another fault."""
    try:
        decode_photo(file, LARGEST_SIZE)
    except UserError:
        return 0
    with Image.open(file, formats=FORMATS) as stored:
        return stored.width * stored.height


if __name__ == "__main__":
    if sys.platform == "linux":  # Elsewhere this limit is missing, or leaves large allocations out.
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (int(sys.argv[1]),) * 2)
    for line in sys.stdin:
        print(_pixels_in(json.loads(line)), flush=True)
