"""Progress bars, with the time left, on standard error."""

import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

logger = logging.getLogger(__name__)
_SECONDS_BETWEEN_LINES = 30


@contextmanager
def progress(label: str, total: int | None, done: int = 0) -> Iterator[Callable[[int], None]]:
    """Yields a function that advances the bar. Without a terminal, a line is logged now and then instead."""
    console = Console(stderr=True)
    columns = TextColumn(label), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    # Of a job's processes, only the first draws.
    drawn = console.is_terminal and os.environ.get("RANK", "0") == "0"
    # With rich's default period, steps that are half a minute apart show no time left.
    bar = Progress(
        *columns, speed_estimate_period=600, console=console, transient=True, redirect_stdout=False, disable=not drawn
    )
    task_id = bar.add_task(label, total=total, completed=done)
    task, last_line = bar.tasks[0], time.monotonic()

    def advance(steps: int) -> None:
        nonlocal last_line
        bar.advance(task_id, steps)
        if bar.disable and time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            rest = f" of {total:,}, {timedelta(seconds=task.time_remaining or 0)} left" if total else ""
            logger.info("%s: %s%s", label, f"{int(task.completed):,}", rest)

    with bar:
        yield advance
