"""Reads a catalog file through the plugin for its format."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import fields
from operator import attrgetter
from typing import ClassVar

from mmdialog.core.dialog import Item
from mmdialog.core.errors import UserError
from mmdialog.core.findings import Findings
from mmdialog.core.options import Block, Component
from mmdialog.core.plugin_loading import load_registry
from mmdialog.core.registry import Registry
from mmdialog.data.catalog import Catalog, as_of_today
from mmdialog.data.catalog_options import CatalogOptions
from mmdialog.data.catalog_photos import PhotoFinder

_SOLD_OUT = "products left out as sold out"
_FIELDS = [each.name for each in fields(Item)]
_values_of, _PHOTO = attrgetter(*_FIELDS), _FIELDS.index("photo")


class CatalogFormat(Component, ABC):
    """Recognises one kind of product file, and reads it."""

    class Options(Block):
        kind = "catalog_format"

    reads_columns: ClassVar[bool] = False
    """Whether the recipe says which column means what. Otherwise the format knows."""

    def __init__(self, options: Options) -> None:
        self.name = options.type

    @abstractmethod
    def recognises(self, catalog: CatalogOptions) -> bool:
        """Whether `catalog.path` is certainly of this format. It is asked about every file, so it must not raise."""

    @abstractmethod
    def products(self, catalog: CatalogOptions, findings: Findings) -> Iterable[Item]:
        """Those that shoppers may see, sold out or not, with distinct ids.

        A `photo` is a URL, or a file's name as the catalog gives it.
        """


def format_of(catalog: CatalogOptions, registry: Registry) -> CatalogFormat:
    """The format that recognises the file, or else the stated one. Misread, an export would offer hidden products."""
    formats: dict[str, CatalogFormat] = {
        name: registry.build(registry.find("catalog_format", name).Options(type=name))
        for name in [catalog.format, *registry.names("catalog_format")]
    }
    claims = [name for name, each in formats.items() if each.recognises(catalog)] or [catalog.format]
    if len(claims) > 1 and catalog.format not in claims:
        raise UserError(f"{catalog.path} could be of the format {' or '.join(claims)}. Set data.catalog.format.")
    return formats[claims[0]]


def read_catalog(
    options: CatalogOptions,
    findings: Findings | None = None,
    registry: Registry | None = None,
    photos: PhotoFinder | None = None,
) -> Iterator[Item]:
    """The products on offer, in order. What is left out or still to fetch goes into `findings`."""
    if Catalog.lies_in(options.path):
        yield from Catalog(options.path).products()
        return
    findings, photos = findings or Findings(), photos or PhotoFinder(options)
    chosen, product = format_of(options, registry or load_registry(models=False)), None
    if chosen.name != options.format:
        keys = "" if chosen.reads_columns else ", ".join(options.stated_column_keys())
        unused = f" These keys of data.catalog are not used: {keys}." if keys else ""
        findings.note(f"{options.path.name} is recognised and read as {chosen.name}.{unused}")
    # Without a column of photos, a product that names none may have one under its id.
    unnamed = "" if chosen.reads_columns and options.photo else None
    own = Findings()
    for listed in chosen.products(options, own):
        if listed.in_stock is False and not options.offer_sold_out:
            own.count(_SOLD_OUT, listed.id)
            continue
        product = as_of_today(listed)
        photo = photos.find(product.id, product.photo or unnamed)
        yield product if photo == product.photo else _with_photo(product, photo)
    findings.include(own)
    if product is None:
        fix = " Set data.catalog.offer_sold_out=true to offer what is sold out." if _SOLD_OUT in own.tallies else ""
        raise UserError(
            "\n".join([f"{options.path}: there are no products to offer below the header.{fix}", *own.lines()])
        )
    photos.conclude(findings, product.id)


def _with_photo(product: Item, photo: str) -> Item:
    """`dataclasses.replace` would take a fifth of the time that a large table is read in."""
    values = list(_values_of(product))
    values[_PHOTO] = photo
    return Item(*values)
