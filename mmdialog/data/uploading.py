"""Tells the readers of photos and clips that a file is a stranger's, for which memory matters more than speed."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_IS_READING_UPLOADS = ContextVar("is reading uploads", default=False)


def is_reading_uploads() -> bool:
    """Whether this thread is answering a request to a server."""
    return _IS_READING_UPLOADS.get()


@contextmanager
def reading_uploads() -> Iterator[None]:
    before = _IS_READING_UPLOADS.set(True)
    try:
        yield
    finally:
        _IS_READING_UPLOADS.reset(before)
