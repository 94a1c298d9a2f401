"""Bounds what a server takes on, by refusing a request before its body is parsed."""

import asyncio
from dataclasses import dataclass, field

from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mmdialog.web.messages import LIMITS

MOST_REQUESTS = 64
MOST_BYTES = 4 * LIMITS.body_bytes
MOST_VALUES = 100_000
SILENCE_SECONDS = 30


@dataclass(eq=False)
class _Body:
    size: int = 0
    values: int = 0
    """At least as many as its JSON holds. Once parsed, a value of three bytes takes a hundred."""
    is_whole: bool = False
    is_ousted: bool = False
    patience: asyncio.Timeout | None = field(default=None, repr=False)
    """Set while more of it is awaited."""

    def add(self, chunk: bytes) -> None:
        self.size += len(chunk)
        self.values += sum(chunk.count(mark) for mark in b",[{" if mark in chunk)
        _check_size(self.size)
        if self.values > MOST_VALUES:
            raise HTTPException(
                422, f"This is too much for a dialog: its JSON may have at most {MOST_VALUES:,} commas and brackets."
            )

    def oust(self) -> None:
        self.is_ousted = True
        if self.patience and not self.patience.expired():
            self.patience.reschedule(0)


class Admission:
    """ASGI middleware. A request takes a place in the queue only once it is whole, so slow ones keep nobody out.

    It refuses from inside `receive`, so a request that the guards turn away, or that has no body, holds nothing.
    Only the event loop's thread comes here.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._bodies: set[_Body] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST":
            return await self._app(scope, receive, send)
        body = _Body()

        async def limited() -> Message:
            if body.is_whole:  # A streamed response waits here to hear that its client has left.
                return await receive()
            _check_size(int(Headers(scope=scope).get("content-length", 0)))
            self._bodies.add(body)
            message = await _more_of(body, receive)
            body.add(message.get("body", b""))
            self._make_room()
            is_last = not message.get("more_body")
            if body.is_ousted or (is_last and sum(each.is_whole for each in self._bodies) >= MOST_REQUESTS):
                raise _busy()
            body.is_whole = is_last
            return message

        try:
            await self._app(scope, limited, send)
        finally:
            self._bodies.discard(body)

    def _make_room(self) -> None:
        """The largest unfinished uploads give way, so a shopper's short message always fits beside them."""
        while sum(each.size for each in self._bodies) > MOST_BYTES:
            largest = max((each for each in self._bodies if not each.is_whole), key=lambda each: each.size)
            self._bodies.remove(largest)
            largest.oust()


async def _more_of(body: _Body, receive: Receive) -> Message:
    try:
        async with asyncio.timeout(SILENCE_SECONDS) as body.patience:
            return await receive()
    except TimeoutError:
        stalled = HTTPException(408, "The upload stalled. Send it again.", {"Connection": "close"})
        raise (_busy() if body.is_ousted else stalled) from None
    finally:
        body.patience = None


def _check_size(size: int) -> None:
    if size > LIMITS.body_bytes:
        raise HTTPException(
            413, f"A request may have at most {LIMITS.body_bytes / 1e6:g} MB. Send smaller photos or a shorter clip."
        )


def _busy() -> HTTPException:
    return HTTPException(503, "The server is busy. Try again in a moment.", {"Retry-After": "1"})
