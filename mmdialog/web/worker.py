"""The one thread that uses the assistant."""

import asyncio
import base64
import io
import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self, TypeVar

from PIL import Image

from mmdialog.assistant.assistant import Assistant
from mmdialog.core.dialog import Dialog
from mmdialog.core.errors import UserError
from mmdialog.web.messages import SentDialog, SentTurn
from mmdialog.web.uploads import Uploads

Result = TypeVar("Result")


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
        self._folder.cleanup()

    async def run(self, job: Callable[[Dialog], Result], sent: SentDialog) -> Result:
        def work() -> Result:
            with self._uploads.opened(sent) as dialog:
                return job(dialog)

        return await asyncio.wrap_future(self._thread.submit(work))

    def warm_up(self, prompts: Sequence[Dialog]) -> None:
        """Answer a few dialogs on the worker's own thread, so that the first client waits for nothing lazy."""
        logging.disable(logging.WARNING)  # What these dialogs lack is not the user's concern.
        try:
            self._thread.submit(self._rehearse, prompts).result()
        finally:
            logging.disable(logging.NOTSET)

    def _rehearse(self, prompts: Sequence[Dialog]) -> None:
        photo = io.BytesIO()
        Image.new("RGB", (64, 64), "grey").save(photo, "JPEG")
        greeting = SentTurn(speaker="user", text="hello", images=(base64.b64encode(photo.getvalue()).decode(),))
        with self._uploads.opened(SentDialog(turns=(greeting,))) as with_photo:
            for dialog in (*prompts, with_photo):
                with suppress(UserError):  # A sample's files may have changed since training.
                    self.assistant.reply_to([dialog])
