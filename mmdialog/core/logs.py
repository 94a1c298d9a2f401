"""Where the package's log goes."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mmdialog.core.files import naming_errors
from mmdialog.core.printing import printable


class PrintableFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


class _LogFile(logging.Handler):
    """Raises when the disk is full, where `logging.FileHandler` prints a traceback for each line and goes on."""

    def __init__(self, file: Path) -> None:
        super().__init__()
        self._file = file.absolute()
        self.setFormatter(PrintableFormatter("%(asctime)s %(message)s"))

    def emit(self, record: logging.LogRecord) -> None:
        with naming_errors(self._file), self._file.open("a", encoding="utf-8") as lines:
            lines.write(f"{self.format(record)}\n")


@contextmanager
def logging_to(file: Path) -> Iterator[None]:
    handler, package = _LogFile(file), logging.getLogger("mmdialog")
    level = package.level
    package.addHandler(handler)
    package.setLevel(min(package.getEffectiveLevel(), logging.INFO))
    try:
        yield
    finally:
        package.setLevel(level)
        package.removeHandler(handler)
