"""Keeps the C library from returning a step's large tensors to the system, only to ask for them again."""

import ctypes
import platform
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from mmdialog.core.process_settings import may_reuse_memory

_TRIM_THRESHOLD, _MMAP_MAX = -1, -4  # From glibc's malloc.h.
_SECONDS_BETWEEN_TRIMS = 30


@contextmanager
def reusing_memory() -> Iterator[None]:
    """glibc maps each large tensor afresh, and its page faults take a quarter of a large model's step on a CPU."""
    if not may_reuse_memory.is_set() or platform.libc_ver()[0] != "glibc":
        yield
        return
    libc, done = ctypes.CDLL(None), threading.Event()

    def trim_now_and_then() -> None:
        # Tensors of changing sizes leave holes, which would otherwise add up to several times a step's needs.
        while not done.wait(_SECONDS_BETWEEN_TRIMS):
            libc.malloc_trim(0)

    libc.mallopt(_MMAP_MAX, 0)
    libc.mallopt(_TRIM_THRESHOLD, -1)
    threading.Thread(target=trim_now_and_then, daemon=True).start()
    try:
        yield
    finally:
        done.set()
        libc.mallopt(_MMAP_MAX, 65_536)
        libc.mallopt(_TRIM_THRESHOLD, 2**26)
        libc.malloc_trim(0)
