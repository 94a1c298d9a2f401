"""Decides which web sites may call a server, and tells browsers so."""

import ipaddress
import json
import re
import socket
from collections.abc import Iterable, Set
from urllib.parse import urlsplit

from fastapi import Response
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mmdialog.core.errors import UserError

ANY_SITE = "*"
_DEFAULT_PORTS = {"http": 80, "https": 443}
_HOST = re.compile(r"[\w-]+(\.[\w-]+)*\.?|\[[\da-f:.]+\]")
_HEADERS = {
    # A blob is a file that the user has chosen, shown back to them.
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob:; media-src blob:; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # The next server on this port may mean something else by the same address.
}


def origins_of(urls: Iterable[str]) -> set[str]:
    """Each site as a browser names it in `Origin`. An address with no scheme stands for both."""
    origins = set()
    for url in map(str.strip, urls):
        if url == ANY_SITE:
            origins.add(url)
            continue
        try:
            origins.update(map(_origin, [url] if ":/" in url else [f"{scheme}://{url}" for scheme in _DEFAULT_PORTS]))
        except ValueError:
            raise UserError(
                f"--allow-origin {url}: this is not one site's address. "
                "Write it like https://www.shop.example, and repeat the option for each site."
            ) from None
    return origins


def _origin(url: str) -> str:
    parts = urlsplit(url)
    name = (parts.hostname or "").encode("idna").decode()
    host = f"[{name}]" if ":" in name else name
    if parts.scheme not in _DEFAULT_PORTS or not _HOST.fullmatch(host) or "://" in parts.path:
        raise ValueError(url)
    port = "" if parts.port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{parts.port}"
    return f"{parts.scheme}://{host}{port}"


class Guard:
    """ASGI middleware that admits the server's own pages and those of `origins`."""

    def __init__(self, app: ASGIApp, host: str, origins: Set[str]) -> None:
        self._origins = origins
        self._app = CORSMiddleware(app, list(origins), ("GET", "POST"), expose_headers=["Retry-After"], max_age=7200)
        # A proxy may pass on the name of the site that it serves.
        sites = {urlsplit(origin).hostname for origin in origins} - {None}
        self._own_names = {"localhost", host.lower(), socket.gethostname().lower(), *sites}
        # A browser names no origin when it fetches a <script> or an <img>, so these cannot be allowed site by site.
        self._headers = _HEADERS | {"Cross-Origin-Resource-Policy": "cross-origin" if origins else "same-origin"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(self._headers)
            await send(message)

        refused = self._refusal_of(Headers(scope=scope)) if scope["type"] == "http" else None
        await (refused or self._app)(scope, receive, send_with_headers)

    def _refusal_of(self, headers: Headers) -> Response | None:
        if not self._goes_by(headers.get("host", "")):
            return refusal(
                403,
                "This server does not go by that name. Use its IP address, name it with --host, "
                "or have the proxy send its name as X-Forwarded-Host instead of Host.",
            )
        if not (_is_from_own_page(headers) or headers["origin"] in self._origins or ANY_SITE in self._origins):
            return refusal(403, "This server answers only its own page, and the sites named with --allow-origin.")
        return None

    def _goes_by(self, address: str) -> bool:
        """Another site can point its own name at this machine, but it cannot pose as an IP address."""
        try:
            name = urlsplit(f"//{address}").hostname or ""
            if name not in self._own_names:
                ipaddress.ip_address(name)
        except ValueError:
            return False
        return True


def _is_from_own_page(headers: Headers) -> bool:
    """Behind a proxy that rewrites `Host`, the proxy or the browser says. Another site can set neither header."""
    addresses = headers["host"], *headers.getlist("x-forwarded-host")
    own = None, *(f"{scheme}://{address}" for scheme in _DEFAULT_PORTS for address in addresses)
    return headers.get("origin") in own or headers.get("sec-fetch-site") == "same-origin"


def refusal(status: int, message: str) -> Response:
    # Escaped, since the message may quote half of a surrogate pair, which UTF-8 cannot hold.
    return Response(json.dumps({"detail": message}), status, media_type="application/json")
