"""Keeps the C library from returning a step's large tensors to the system, only to ask for them again."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

_TRIM_THRESHOLD, _MMAP_MAX = -1, -4  # From glibc's malloc.h.


@contextmanager
def reusing_memory() -> Iterator[None]:
    """glibc maps each large tensor afresh, and its page faults take a quarter of a large model's step on a CPU."""
    if platform.libc_ver()[0] != "glibc":
        yield
        return
    libc = ctypes.CDLL(None)
    libc.mallopt(_MMAP_MAX, 0)
    libc.mallopt(_TRIM_THRESHOLD, -1)
    try:
        yield
    finally:
        libc.mallopt(_MMAP_MAX, 65_536)
        libc.mallopt(_TRIM_THRESHOLD, 2**26)
        libc.malloc_trim(0)
