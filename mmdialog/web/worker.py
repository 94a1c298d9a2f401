"""The one thread that uses the assistant."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from PIL import Image

from mmdialog.assistant.assistant import Assistant
from mmdialog.core.dialog import Dialog, Turn
from mmdialog.core.errors import UserError
from mmdialog.web.messages import SentDialog
from mmdialog.web.streaming import Abandoned
from mmdialog.web.uploads import Uploads


class Worker:
    """Takes requests one at a time, in order. Batching them would let a neighbour change a reply's rounding."""

    def __init__(self, assistant: Assistant | Callable[[], Assistant]) -> None:
        self._assistant = assistant
        self._thread = ThreadPoolExecutor(1, "assistant")
        self._folder = TemporaryDirectory(prefix="mmdialog-uploads-", ignore_cleanup_errors=True)
        self._uploads = Uploads(Path(self._folder.name))

    @property
    def assistant(self) -> Assistant:
        """It may have to be opened again first, so this is not for the event loop."""
        return self._assistant() if callable(self._assistant) else self._assistant

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._thread.shutdown(cancel_futures=True)
        self._uploads.close()
        self._folder.cleanup()

    def consult[Result](self, job: Callable[[Assistant], Result]) -> Result:
        """In the caller's thread. A job that a swap overtakes is done again: its products and photos may be gone."""
        while True:
            assistant = self.assistant
            try:
                result = job(assistant)
            except Exception:
                if self.assistant is assistant:
                    raise
            else:
                if self.assistant is assistant:
                    return result

    async def run[Result](self, job: Callable[[Assistant, Dialog], Result], sent: SentDialog) -> Result:
        def work() -> Result:
            with self._uploads.opened(sent) as dialog:
                return self.consult(lambda assistant: job(assistant, dialog))

        return await asyncio.wrap_future(self._thread.submit(work))

    def warm_up(self, prompts: Sequence[Dialog]) -> None:
        """Answer a few dialogs on the worker's own thread, so that the first client waits for nothing lazy."""
        logging.disable(logging.WARNING)  # What these dialogs lack is not the user's concern.
        try:
            self._thread.submit(self._rehearse, prompts).result()
        finally:
            logging.disable(logging.NOTSET)

    def _rehearse(self, prompts: Sequence[Dialog]) -> None:
        Image.new("RGB", (64, 64), "grey").save(photo := Path(self._folder.name) / "rehearsal.jpg")
        for dialog in (*prompts, Dialog(turns=(Turn(speaker="user", text="hello", images=(str(photo),)),))):
            with suppress(UserError, Abandoned):  # A sample's files may have changed since training.
                self.assistant.reply_to([dialog], _stop_at_first_word)
        photo.unlink()


def _stop_at_first_word(_: str) -> None:
    raise Abandoned
