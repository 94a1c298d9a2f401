"""Downloads a catalog's photo URLs into its `images` folder."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from contextlib import aclosing
from pathlib import Path

from PIL import Image

from mmdialog import Findings, Registry, UserError, load_recipe
from mmdialog.data import CatalogOptions, PhotoFinder, fetched_stem, open_photo, progress, read_catalog, replacing
from mmdialog_plugins.catalogs.downloading import AT_ONCE, BusyServer, DeadLink, Downloader

_SUFFIXES = {"JPEG": ".jpg", "MPO": ".jpg"}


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
    failed = [(product, url, causes[url]) for product, url in photos.unfetched.items() if url in causes]
    dead = [f"Dead link of {each!r}: {url!r}: {cause}" for each, url, cause in failed if isinstance(cause, DeadLink)]
    busy = [(url, cause) for _, url, cause in failed if isinstance(cause, BusyServer)]
    summary = f"Fetched {len(urls) - len(causes):,} photos into {catalog.images}."
    summary += f" {photos.found + len(photos.unfetched) - len(failed):,} of {products:,} products have one."
    if dead:
        summary += f" Dead links: {len(dead):,}. The same command tries them again."
    if busy:
        url, cause = busy[0]
        summary += f" Put off by a busy server: {len(busy):,} (such as {url!r}: {cause}). Repeat the command later."
    return [*dead, summary]


async def _fetch_all(urls: Collection[str], folder: Path, advance: Callable[[int], None]) -> dict[str, Exception]:
    """Why each URL that gave no photo did not."""
    waiting, causes = iter(urls), dict[str, Exception]()

    async def work(downloader: Downloader) -> None:
        for url in waiting:
            try:
                await asyncio.to_thread(_save, await downloader.download(url), folder / fetched_stem(url))
            except (DeadLink, BusyServer) as cause:
                causes[url] = type(cause)(str(cause))  # Its traceback would keep the download in memory.
            advance(1)

    try:
        async with aclosing(Downloader()) as downloader, asyncio.TaskGroup() as workers:
            for _ in range(AT_ONCE):
                workers.create_task(work(downloader))
    except ExceptionGroup as errors:  # On a full disk, each worker has the same to say.
        raise errors.exceptions[0] from None
    return causes


def _save(content: bytes, stem: Path) -> None:
    """Only a whole, readable photo gets a suffix, and with it a place in the catalog."""
    with replacing(stem) as partial:
        partial.write_bytes(content)
        try:
            open_photo(partial, 8)
        except UserError:
            raise DeadLink("not a readable photo") from None
        with Image.open(partial) as photo:
            kind = str(photo.format)
    stem.replace(stem.with_suffix(_SUFFIXES.get(kind, f".{kind.lower()}")))
