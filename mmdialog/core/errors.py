"""Errors that a user can cause and fix."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

from pydantic import ValidationError

from mmdialog.core.printing import printable


class UserError(Exception):
    """One or two lines that name the file, the place and the fix. The CLI prints it with no traceback."""

    def __str__(self) -> str:
        return printable(super().__str__())


class SavedAndStopped(KeyboardInterrupt):
    """Training ended on request, and has said how to resume."""


@contextmanager
def as_damage_to(file: object) -> Iterator[None]:
    """Around code that takes up what a run saved. Damaged or edited content can make it raise anything."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.filename:
            raise UserError(f"{error.filename}: {error.strerror}. Copy the run again, or train anew.") from None
        cause = describe(error) if isinstance(error, ValidationError) else f"{type(error).__name__}: {error}"
        gist = " ".join(cause.split()).rstrip(".")
        raise UserError(f"{file} is damaged or was edited ({gist:.200}). Copy it again, or train anew.") from error


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or lists them all when none is near."""
    names = sorted(known)
    if nearest := get_close_matches(word, names, n=1):
        return f"Did you mean '{nearest[0]}'?"
    return f"Choose from: {', '.join(names)}." if names else "There is none to choose from."


def first_problem(error: ValidationError) -> tuple[tuple[int | str, ...], str]:
    """The key path and the plain message of a validation error's first complaint."""
    problem = error.errors()[0]
    path, context = problem["loc"], problem.get("ctx", {})
    if problem["type"] == "at_key":
        return (*path, *context["path"]), context["message"]
    if problem["type"] == "missing":
        return path, "this key is required."
    if problem["type"] == "value_error":
        return path, str(context["error"])
    if problem["type"] == "tuple_type":
        return path, f"write a list here, such as [{problem['input']!s:.40}]."
    found = "" if isinstance(problem["input"], dict | list) else f", not {problem['input']!r:.60}"
    return path, f"{problem['msg'][0].lower()}{problem['msg'][1:]}{found}."


def describe(error: ValidationError) -> str:
    """A validation error as one line: `turns.2.speaker: ...`."""
    path, message = first_problem(error)
    return f"{'.'.join(map(str, path))}: {message}" if path else message
