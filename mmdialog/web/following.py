"""Keeps a server's assistant on the catalog that its run offers."""

import logging
import threading
from collections.abc import Callable
from pathlib import Path

from mmdialog.assistant.assistant import Assistant
from mmdialog.assistant.example_prompts import example_prompts
from mmdialog.core.errors import UserError
from mmdialog.runs.folder import RunFolder

logger = logging.getLogger(__name__)


class LatestAssistant:
    """Opens the run again on the first call after a swap, so that withdrawn products go off offer at once."""

    def __init__(self, run: Path, load: Callable[[], Assistant]) -> None:
        self._run, self._load, self._lock = RunFolder(run), load, threading.Lock()
        self._swap = self._run.latest_swap()
        self._assistant = load()
        self.prompts = example_prompts(run, self._assistant)
        """Changed in place by a swap."""

    def __call__(self) -> Assistant:
        with self._lock:
            while (swap := self._run.latest_swap()) != self._swap:
                self._swap = swap
                try:
                    self._reopen()
                except UserError as error:
                    if self._run.latest_swap() == swap:  # Or else a newer swap removed this one as it was read.
                        logger.error("The earlier catalog stays on offer. %s", error)
            return self._assistant

    def _reopen(self) -> None:
        assistant = self._load()
        self._assistant, self.prompts[:] = assistant, example_prompts(self._run.path, assistant)
        logger.info("Now offering the new catalog of %s products.", f"{len(assistant.catalog):,}")
