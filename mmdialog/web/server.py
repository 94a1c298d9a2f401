"""What every local page shares: its socket, its guards against other web sites, and its assets."""

import errno
import ipaddress
import logging
import signal
import socket
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from importlib.resources import files
from pathlib import PurePath
from urllib.parse import urlsplit

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from mmdialog.core.errors import UserError

logger = logging.getLogger(__name__)

_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # The next server on this port may mean something else by the same address.
}


def local_app(host: str, assets: Mapping[str, str]) -> FastAPI:
    """An app that answers only its own pages. `assets` maps addresses to files of `web/assets`."""
    app = FastAPI(openapi_url=None)
    own_names = {"localhost", host.lower(), socket.gethostname().lower()}

    @app.middleware("http")
    async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        address, origin = request.headers.get("host", ""), request.headers.get("origin")
        if not _is_own(address, own_names):
            return _refusal(403, "This server does not go by that name. Use its IP address, or name it with --host.")
        if origin not in (None, f"http://{address}", f"https://{address}"):
            return _refusal(403, "This server answers only its own page.")
        response = await answer(request)
        response.headers.update(_HEADERS)
        return response

    @app.exception_handler(RequestValidationError)
    def explain(request: Request, error: RequestValidationError) -> Response:
        problem = error.errors()[0]
        return _refusal(422, f"{problem['loc'][-1]}: {problem['msg'].removeprefix('Value error, ')}")

    for address, name in assets.items():
        app.get(address)(_asset(name))
    return app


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


def _refusal(status: int, message: str) -> Response:
    return JSONResponse({"detail": message}, status)


def _asset(name: str) -> Callable[[], Response]:
    content = (files("mmdialog.web") / "assets" / name).read_bytes()
    return lambda: Response(content, media_type=_MEDIA_TYPES[PurePath(name).suffix])
