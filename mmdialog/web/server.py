"""What every local page shares: its socket, its guards against other web sites, and its assets."""

import errno
import io
import ipaddress
import json
import logging
import signal
import socket
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib.metadata import version
from importlib.resources import files
from pathlib import PurePath
from typing import cast
from urllib.parse import urlsplit

import uvicorn
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mmdialog.core.errors import UserError, first_problem
from mmdialog.data.photos import open_photo

logger = logging.getLogger(__name__)

_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    # A blob is a file that the user has chosen, shown back to them.
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob:; media-src blob:; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # The next server on this port may mean something else by the same address.
}


def local_app(host: str, assets: Mapping[str, str], openapi_url: str | None = None) -> FastAPI:
    """An app that answers only its own pages. `assets` maps addresses to files of `web/assets`."""
    # FastAPI's own documentation pages load scripts from another host.
    app = FastAPI(title="mmdialog", version=version("mmdialog"), openapi_url=openapi_url, docs_url=None, redoc_url=None)
    app.add_middleware(_Guard, host)
    app.exception_handler(RequestValidationError)(_explain)
    for address, name in assets.items():
        app.get(address, include_in_schema=False)(_asset(name))
    return app


class _Guard:
    """Plain ASGI, because Starlette's `BaseHTTPMiddleware` adds tasks and a stream to every request."""

    def __init__(self, app: ASGIApp, host: str) -> None:
        self._app, self._own_names = app, {"localhost", host.lower(), socket.gethostname().lower()}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refused = self._refusal_of(Headers(scope=scope)) if scope["type"] == "http" else None
        await (refused or self._app)(scope, receive, send_with_headers)

    def _refusal_of(self, headers: Headers) -> Response | None:
        address = headers.get("host", "")
        if not _is_own(address, self._own_names):
            return _refusal(403, "This server does not go by that name. Use its IP address, or name it with --host.")
        if headers.get("origin") not in (None, f"http://{address}", f"https://{address}"):
            return _refusal(403, "This server answers only its own page.")
        return None


def jpeg_of(file: str, size: int) -> bytes:
    """A JPEG made from the file's pixels, so that nothing else in it, and no other kind of file, is ever served."""
    open_photo(file, size).save(encoded := io.BytesIO(), "JPEG", quality=90)
    return encoded.getvalue()


def encoded_photo(file: str, size: int) -> bytes:
    """For one of the server's own photos, whose faults are for the log."""
    try:
        return jpeg_of(file, size)
    except UserError as error:
        logger.warning("%s", error)
        raise HTTPException(404, "This photo cannot be read.") from None


def listen(host: str, port: int) -> socket.socket:
    """A listening socket. Port 0 takes any that is free."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise UserError(
                f"Port {port} is busy. Choose another with --port, or any free one with --port 0."
            ) from None
        raise UserError(f"Cannot listen on {host}, port {port}: {error.strerror}. Check --host and --port.") from None
    # asyncio does this only for sockets of its own. Without it, a reply's body waits 40 ms for its headers' ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if not ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
        logger.warning("There is no password: anyone who can reach %s can use this page and see its data.", host)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = socket.gethostname()
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def serve(app: FastAPI, listener: socket.socket) -> None:
    """Returns after Ctrl-C or SIGTERM."""
    # Once it has stopped, uvicorn raises the signal again, and SIGTERM would end the process there.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=3)).run([listener])
    finally:
        signal.signal(signal.SIGTERM, before)


def _is_own(address: str, own_names: set[str]) -> bool:
    """Another site can point its own name at this machine, but it cannot pose as an IP address."""
    try:
        name = urlsplit(f"//{address}").hostname or ""
        if name not in own_names:
            ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


async def _explain(request: Request, error: RequestValidationError) -> Response:
    problem = error.errors()[0]
    if problem["type"] == "json_invalid":
        return _refusal(422, f"This is not valid JSON: {problem['ctx']['error']}, at character {problem['loc'][1]}.")
    if problem["loc"] == ("body",) and not isinstance(error.body, dict):
        return _refusal(422, "Send a JSON object, with the header Content-Type: application/json.")
    path, message = first_problem(cast(ValidationError, error))
    return _refusal(422, f"{'.'.join(map(str, path[1:]))}: {message}")


def _refusal(status: int, message: str) -> Response:
    # Escaped, since the message may quote half of a surrogate pair, which UTF-8 cannot hold.
    return Response(json.dumps({"detail": message}), status, media_type="application/json")


def _asset(name: str) -> Callable[[], Response]:
    content = (files("mmdialog.web") / "assets" / name).read_bytes()
    return lambda: Response(content, media_type=_MEDIA_TYPES[PurePath(name).suffix])
