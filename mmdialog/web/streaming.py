"""Sends a reply as server-sent events while it is written."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Callable, Coroutine
from typing import Any

from fastapi import HTTPException
from fastapi.responses import StreamingResponse

from mmdialog.core.decoders import OnText

logger = logging.getLogger(__name__)

EVENTS = "text/event-stream"
_UNBUFFERED = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}


class Abandoned(Exception):
    """Raised from `on_text`, to stop writing a reply that nobody will read."""


async def streamed(answer: Callable[[OnText], Coroutine[Any, Any, dict[str, Any]]]) -> StreamingResponse:
    """Nothing is sent before the first word, so that a dialog which is refused still gets its status."""
    loop, changed = asyncio.get_running_loop(), asyncio.Event()
    latest = ""  # A slow client skips to this, so nothing queues up for it.

    def on_text(text: str) -> None:
        nonlocal latest
        if task.cancelled():
            raise Abandoned
        latest = text
        loop.call_soon_threadsafe(changed.set)

    async def events() -> AsyncIterator[str]:
        try:
            while not task.done():
                changed.clear()
                yield _event("text", {"text": latest})
                await changed.wait()
            yield _event("reply", task.result())
        except Exception as error:
            if not isinstance(error, HTTPException):
                logger.exception("A reply failed while it was written.")
            yield _event("error", {"detail": getattr(error, "detail", "The server failed. Its log says why.")})
        finally:
            task.cancel()

    task = asyncio.create_task(answer(on_text))
    task.add_done_callback(lambda _: changed.set())
    await changed.wait()
    if not latest and task.done():
        task.result()
    return StreamingResponse(events(), media_type=EVENTS, headers=_UNBUFFERED)


def _event(name: str, data: dict[str, Any]) -> str:
    return f"event: {name}\ndata: {json.dumps(data)}\n\n"
