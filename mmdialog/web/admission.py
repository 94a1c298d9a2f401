"""Bounds what a server takes on, by refusing a request before its body is read."""

import asyncio

from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mmdialog.web.messages import LIMITS

MOST_REQUESTS = 64
MOST_BYTES = 4 * LIMITS.body_bytes
SILENCE_SECONDS = 30


class Admission:
    """ASGI middleware. A request holds its place and its bytes from its first read until it has been answered.

    It refuses from inside `receive`, so a request that the guards turn away, or that has no body, holds nothing.
    Only the event loop's thread comes here.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._held: dict[object, int] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST":
            return await self._app(scope, receive, send)
        request = object()

        async def limited() -> Message:
            if request not in self._held:
                _check_size(int(Headers(scope=scope).get("content-length", 0)))
                if len(self._held) >= MOST_REQUESTS:
                    raise _busy()
                self._held[request] = 0
            try:
                async with asyncio.timeout(SILENCE_SECONDS):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, "The upload stalled. Send it again.", {"Connection": "close"}) from None
            self._held[request] += len(message.get("body", b""))
            _check_size(self._held[request])
            if sum(self._held.values()) > MOST_BYTES:
                raise _busy()
            return message

        try:
            await self._app(scope, limited, send)
        finally:
            self._held.pop(request, None)


def _check_size(size: int) -> None:
    if size > LIMITS.body_bytes:
        raise HTTPException(
            413, f"A request may have at most {LIMITS.body_bytes / 1e6:g} MB. Send smaller photos or a shorter clip."
        )


def _busy() -> HTTPException:
    return HTTPException(503, "The server is busy. Try again in a moment.", {"Retry-After": "1"})
