"""Downloads a catalog's photo URLs into its `images` folder."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from contextlib import aclosing
from pathlib import Path

import httpx
from PIL import Image

from mmdialog import Findings, Registry, UserError, load_recipe
from mmdialog.data import CatalogOptions, PhotoFinder, fetched_stem, open_photo, progress, read_catalog, replacing

MAX_BYTES = 30_000_000
MAX_SECONDS = 60
MAX_REDIRECTS = 5
_SILENT_SECONDS = 15
_AT_ONCE = 8
# Bodies are taken as sent, so that none can unpack past the size limit.
_HEADERS = {"User-Agent": "mmdialog", "Accept": "image/*", "Accept-Encoding": "identity"}
_SUFFIXES = {"JPEG": ".jpg", "MPO": ".jpg"}


class _DeadLink(Exception):
    """Why a URL gave no photo."""


def catalog_of(recipe: str, overrides: Sequence[str], registry: Registry) -> CatalogOptions:
    catalog = getattr(load_recipe(recipe, overrides, registry).data, "catalog", None)
    if not isinstance(catalog, CatalogOptions):
        raise UserError(f"{recipe} has no data.catalog. `mmdialog catalog init TABLE` prints a recipe with one.")
    return catalog


def fetch_photos(catalog: CatalogOptions, registry: Registry | None = None) -> list[str]:
    """Download the photos that are still missing. Returns lines that name each dead link, and then sum up."""
    photos = PhotoFinder(catalog)
    products = sum(1 for _ in read_catalog(catalog, Findings(), registry, photos))
    if not photos.unfetched:
        return [f"Nothing to fetch: {photos.found:,} of {products:,} products have a photo, and no other has a URL."]
    if catalog.images is None:
        raise UserError("The photos need a folder. Set data.catalog.images in the recipe.")
    catalog.images.mkdir(parents=True, exist_ok=True)
    urls = dict.fromkeys(photos.unfetched.values())
    with progress("Fetching photos", len(urls)) as advance:
        causes = asyncio.run(_fetch_all(urls, catalog.images, advance))
    # `!r` keeps a table's control characters from the terminal.
    dead = [f"Dead link of {each!r}: {url!r}: {causes[url]}" for each, url in photos.unfetched.items() if url in causes]
    with_photo = photos.found + len(photos.unfetched) - len(dead)
    summary = f"Fetched {len(urls) - len(causes):,} photos into {catalog.images}."
    summary += f" {with_photo:,} of {products:,} products have one."
    return [*dead, summary + (f" Dead links: {len(dead):,}. The same command tries them again." if dead else "")]


async def _fetch_all(urls: Collection[str], folder: Path, advance: Callable[[int], None]) -> dict[str, str]:
    """Why each dead link is dead."""
    waiting, causes = iter(urls), {}

    async def work(client: httpx.AsyncClient) -> None:
        for url in waiting:
            try:
                await asyncio.to_thread(_save, await _download(client, url), folder / fetched_stem(url))
            except _DeadLink as cause:
                causes[url] = str(cause)
            advance(1)

    async with httpx.AsyncClient(headers=_HEADERS, timeout=_SILENT_SECONDS) as client:
        await asyncio.gather(*(work(client) for _ in range(_AT_ONCE)))
    return causes


async def _download(client: httpx.AsyncClient, url: str) -> bytes:
    try:
        async with asyncio.timeout(MAX_SECONDS):
            request = client.build_request("GET", url)
            # httpx would read a redirect's body without limit, so they are followed here.
            for _ in range(MAX_REDIRECTS + 1):
                if request.url.scheme not in ("http", "https"):
                    raise _DeadLink("only http and https are fetched")
                if not 0 <= (request.url.port or 0) < 2**16:
                    raise _DeadLink("there is no such port")
                async with aclosing(await client.send(request, stream=True)) as response:
                    if response.next_request is None:
                        return await _body(response)
                    request = response.next_request
    except (TimeoutError, httpx.TimeoutException):
        raise _DeadLink("it took too long") from None
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        raise _DeadLink(str(error) or "the connection broke") from None
    raise _DeadLink(f"more than {MAX_REDIRECTS} redirects")


async def _body(response: httpx.Response) -> bytes:
    if response.status_code != httpx.codes.OK:
        raise _DeadLink(f"HTTP {response.status_code}")
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += chunk
        if len(body) > MAX_BYTES:
            raise _DeadLink(f"larger than {MAX_BYTES / 1e6:g} MB")
    return bytes(body)


def _save(content: bytes, stem: Path) -> None:
    """Only a whole, readable photo gets a suffix, and with it a place in the catalog."""
    with replacing(stem) as partial:
        partial.write_bytes(content)
        try:
            open_photo(partial, 8)
        except UserError:
            raise _DeadLink("not a readable photo") from None
        with Image.open(partial) as photo:
            kind = str(photo.format)
    stem.replace(stem.with_suffix(_SUFFIXES.get(kind, f".{kind.lower()}")))
