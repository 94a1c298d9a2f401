"""Downloads one URL within limits, and waits for a server that is busy."""

import asyncio
from collections import Counter
from contextlib import aclosing, suppress

import httpx
from httpx_retries import Retry, RetryTransport

AT_ONCE = 8
MAX_BYTES = 30_000_000
MAX_SECONDS = 60
MAX_REDIRECTS = 5
RETRY = Retry(
    total=5,
    status_forcelist=[429, 502, 503, 504],
    retry_on_exceptions=[],
    backoff_factor=0.5,
    backoff_jitter=0.5,
    max_backoff_wait=120,
)
_SILENT_SECONDS = 15
# Bodies are taken as sent, so that none can unpack past the size limit.
_HEADERS = {"User-Agent": "mmdialog", "Accept": "image/*", "Accept-Encoding": "identity"}


class DeadLink(Exception):
    """Why a URL gave no photo."""


class BusyServer(Exception):
    """Why a URL gave no photo for now."""


class Downloader:
    def __init__(self) -> None:
        self._transport = RetryTransport(_Attempts(), RETRY)
        self._busy_in_a_row: Counter[bytes] = Counter()
        """By host and port."""

    async def download(self, url: str) -> bytes:
        try:
            request = httpx.Request("GET", url)
        except (httpx.InvalidURL, ValueError) as error:
            raise DeadLink(str(error)) from None
        if self._busy_in_a_row[host := request.url.netloc] >= AT_ONCE:
            raise BusyServer("not asked, as its server stayed busy")
        try:
            response = await self._transport.handle_async_request(request)
            if RETRY.is_retryable_status_code(response.status_code):
                raise BusyServer(f"HTTP {response.status_code}, {RETRY.total + 1} times")
        except BusyServer:
            self._busy_in_a_row[host] += 1
            raise
        self._busy_in_a_row[host] = 0
        return response.content

    async def aclose(self) -> None:
        await self._transport.aclose()


class _Attempts(httpx.AsyncBaseTransport):
    """One try at a whole download, so the time limit leaves out the waits. Its client obeys proxy variables."""

    def __init__(self) -> None:
        self._client = httpx.AsyncClient(headers=_HEADERS, timeout=_SILENT_SECONDS)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        try:
            async with asyncio.timeout(MAX_SECONDS):
                request = self._client.build_request("GET", request.url)
                # httpx would read a redirect's body without limit, so they are followed here.
                for _ in range(MAX_REDIRECTS + 1):
                    if request.url.scheme not in ("http", "https"):
                        raise DeadLink("only http and https are fetched")
                    if not 0 <= (request.url.port or 0) < 2**16:
                        raise DeadLink("there is no such port")
                    async with aclosing(await self._client.send(request, stream=True)) as response:
                        if response.next_request is None:
                            return await _photo_or_delay(response)
                        request = response.next_request
        except (TimeoutError, httpx.TimeoutException):
            raise DeadLink("it took too long") from None
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            raise DeadLink(str(error) or "the connection broke") from None
        raise DeadLink(f"more than {MAX_REDIRECTS} redirects")

    async def aclose(self) -> None:
        await self._client.aclose()


async def _photo_or_delay(response: httpx.Response) -> httpx.Response:
    if RETRY.is_retryable_status_code(status := response.status_code):
        with suppress(ValueError):
            # The library would cut a longer wait short, and ask again before the server wants it.
            if (seconds := RETRY.parse_retry_after(response.headers.get("Retry-After", ""))) > RETRY.max_backoff_wait:
                raise BusyServer(f"HTTP {status}, and it asks to wait {seconds:,.0f} seconds")
            return httpx.Response(status, headers={"Retry-After": response.headers["Retry-After"]})
        return httpx.Response(status)
    if status != httpx.codes.OK:
        raise DeadLink(f"HTTP {status}")
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += chunk
        if len(body) > MAX_BYTES:
            raise DeadLink(f"larger than {MAX_BYTES / 1e6:g} MB")
    return httpx.Response(status, content=bytes(body))
