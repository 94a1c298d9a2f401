"""How a long command ends on Ctrl-C or SIGTERM."""

from collections.abc import Iterator
from contextlib import contextmanager

import click


@contextmanager
def stoppable(advice: str = "Repeat the command to resume.") -> Iterator[None]:
    """Also a decorator. Whatever is being written is cleared away, and the exit status is 1."""
    from mmdialog.core.errors import SavedAndStopped
    from mmdialog.training.interrupts import stop_requests

    with stop_requests(at_once=True) as requested:
        try:
            yield
        except BaseException as error:
            # A library that is interrupted, above all while it is imported, may raise an error of its own instead.
            if not (requested.is_set() or isinstance(error, KeyboardInterrupt)):
                raise
            if not isinstance(error, SavedAndStopped):
                click.echo(f"Stopped. {advice}", err=True)
            raise click.exceptions.Exit(1) from None
