"""Lets a training step finish, and be saved, when the process is asked to stop."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def stop_requests(at_once: bool = False) -> Iterator[threading.Event]:
    """An event that the first Ctrl-C or SIGTERM sets. A second one, or `at_once` the first, interrupts the process."""
    requested = threading.Event()

    def request(number: int, frame: FrameType | None) -> None:
        is_urgent = at_once or requested.is_set()
        requested.set()
        if is_urgent:
            raise KeyboardInterrupt

    # Only the main thread may handle signals.
    signals = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    previous = {number: signal.signal(number, request) for number in signals}
    try:
        yield requested
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
