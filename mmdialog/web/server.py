"""What every local page shares: its socket, its guards against other web sites, and its assets."""

import errno
import io
import ipaddress
import logging
import signal
import socket
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from importlib.metadata import version
from importlib.resources import files
from pathlib import PurePath
from typing import cast

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.types import ASGIApp

from mmdialog.core.errors import UserError, first_problem
from mmdialog.data.photos import open_photo
from mmdialog.web.connections import Server
from mmdialog.web.origins import Guard, origins_of, refusal

logger = logging.getLogger(__name__)

_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def local_app(
    host: str, assets: Mapping[str, str], openapi_url: str | None = None, allowed_origins: Iterable[str] = ()
) -> FastAPI:
    """An app that answers its own pages and `allowed_origins`. `assets` maps addresses to files of `web/assets`."""
    origins = origins_of(allowed_origins)

    class GuardedApp(FastAPI):
        def build_middleware_stack(self) -> ASGIApp:
            # Outermost, so that another site's page can read even the 500 of an uncaught error.
            return Guard(super().build_middleware_stack(), host, origins)

    app = GuardedApp(
        title="mmdialog",
        version=version("mmdialog"),
        openapi_url=openapi_url,
        # A proxy may serve the app under any prefix, so it names no address of its own and redirects to none.
        servers=[{"url": "."}],
        redirect_slashes=False,
        # FastAPI's own documentation pages load scripts from another host.
        docs_url=None,
        redoc_url=None,
    )
    app.exception_handler(RequestValidationError)(_explain)
    for address, name in assets.items():
        app.get(address, include_in_schema=False)(_asset(name))
    return app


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
            Server(app).run([listener])
    finally:
        signal.signal(signal.SIGTERM, before)


async def _explain(request: Request, error: RequestValidationError) -> Response:
    problem = error.errors()[0]
    if problem["type"] == "json_invalid":
        return refusal(422, f"This is not valid JSON: {problem['ctx']['error']}, at character {problem['loc'][1]}.")
    if problem["loc"] == ("body",) and not isinstance(error.body, dict):
        return refusal(422, "Send a JSON object, with the header Content-Type: application/json.")
    path, message = first_problem(cast(ValidationError, error))
    return refusal(422, f"{'.'.join(map(str, path[1:]))}: {message}")


def _asset(name: str) -> Callable[[], Awaitable[Response]]:
    content = (files("mmdialog.web") / "assets" / name).read_bytes()

    async def asset() -> Response:
        return Response(content, media_type=_MEDIA_TYPES[PurePath(name).suffix])

    return asset
