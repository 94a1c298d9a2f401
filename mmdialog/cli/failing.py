"""How a command ends on a mistake or a full disk: one message, and exit status 2."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click

from mmdialog.cli.shared import echo

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        raise  # click ends quietly when a reader such as `head` has gone.
    except Exception as error:
        if not (message := _lack_of_room(error) or _message(error)):
            raise
        with suppress(OSError):
            echo(f"Error: {message}", err=True)
        _drop_unwritable_output()
        raise click.exceptions.Exit(2) from None


def _lack_of_room(error: BaseException | None) -> str:
    """A full disk is the cause, even where a library or a loader has reported it as something else."""
    while error and not (isinstance(error, OSError) and error.errno in _NO_ROOM):
        error = error.__context__
    if not isinstance(error, OSError):
        return ""
    place = error.filename2 or error.filename or "The output cannot be written"
    return f"{place}: {error.strerror}. Free some space, and repeat the command."


def _message(error: Exception) -> str:
    from mmdialog.core.errors import UserError

    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    return str(error) if isinstance(error, UserError | OSError) else ""


def _drop_unwritable_output() -> None:
    """Python would try it again on its way out, complain, and change the exit status."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
