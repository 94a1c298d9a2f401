"""Keeps idle and slow connections from using up the files that a process may open."""

import asyncio
import os
import socket
import time
from typing import cast

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

MOST_CONNECTIONS = min(2000, os.sysconf("SC_OPEN_MAX") // 2) if hasattr(os, "sysconf") else 500


class Server(uvicorn.Server):
    def __init__(self, app: ASGIApp) -> None:
        # asyncio accepts a whole backlog at once, before any connection can give way.
        super().__init__(
            uvicorn.Config(
                app,
                http=_Connection,
                ws="none",
                backlog=max(1, MOST_CONNECTIONS // 8),
                log_level="warning",
                timeout_graceful_shutdown=3,
            )
        )

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        for listener in sockets or ():
            listener.listen(socket.SOMAXCONN)  # The kernel's own queue costs no files.


class _Connection(H11Protocol):
    """uvicorn waits for ever for a request's headers. Here a newcomer takes the place of the longest silent."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._heard = time.monotonic()
        if len(self.connections) > MOST_CONNECTIONS:
            others = (each for each in cast(set[_Connection], self.connections) if not each._awaits_reply())
            silent = min(others, key=lambda each: each._heard)
            self.connections.remove(silent)
            silent.transport.abort()

    def data_received(self, data: bytes) -> None:
        self._heard = time.monotonic()
        super().data_received(data)

    def _awaits_reply(self) -> bool:
        return bool(self.cycle and not self.cycle.more_body and not self.cycle.response_started)
