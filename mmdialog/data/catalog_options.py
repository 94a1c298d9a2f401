"""A recipe's `catalog` block."""

import codecs
from pathlib import Path
from typing import Self

from pydantic import ValidationInfo, field_validator, model_validator

from mmdialog.core.errors import UserError
from mmdialog.core.options import Options, RecipePath, refuse

_ONE_COLUMN = ("id", "title", "photo", "link", "tags", "details")
_SALE_COLUMNS = ("sale_price", "discount_amount", "discount_percent", "sale_starts", "sale_ends")
_PRICE_COLUMNS = ("price", *_SALE_COLUMNS, "currency_column")
_COLUMN_KEYS = (*_ONE_COLUMN, *_PRICE_COLUMNS, "taxonomy", "attributes", "status", "stock", "offered")


class CatalogOptions(Options):
    """A product table and which of its columns mean what, or a shop's export."""

    path: RecipePath
    """The table or export. The `catalog` folder of a run or a pack gives its products as they are."""
    format: str = "table"
    """A catalog format's name. An export's columns are known, so it needs none of the column keys."""
    images: RecipePath | None = None
    """The folder of photos. Without a `photo` column they are named `<id>.<extension>`."""
    shop_url: str | None = None
    """The shop's address, from which links to its products are made."""
    encoding: str | None = None
    """Of a text file, as Python names it. Default: the one that the file appears to have."""
    headers: RecipePath | None = None
    """A YAML file that gives, for a header that the format knows, a list of your own names for it."""
    currency: str | None = None
    """A sign or a code, such as $ or EUR, for prices that have none."""
    offer_sold_out: bool = False
    id: str | None = "id"
    """With null, each product gets an id that is made from its cells."""
    title: str | None = None
    taxonomy: tuple[str, ...] = ()
    """Category columns, from the broadest to the narrowest. A cell may hold a path, as in "Clothing > Hats"."""
    attributes: tuple[str, ...] = ()
    photo: str | None = None
    """A column of URLs, or of file names relative to `images` or else to the table."""
    price: str | None = None
    sale_price: str | None = None
    """Where its cell is filled, a shopper pays this and not `price`."""
    discount_amount: str | None = None
    """What is taken off `price`."""
    discount_percent: str | None = None
    sale_starts: str | None = None
    sale_ends: str | None = None
    currency_column: str | None = None
    link: str | None = None
    tags: str | None = None
    details: str | None = None
    """A column of descriptions, in plain text or HTML."""
    status: tuple[str, ...] | None = None
    """Columns that tell drafts and the like from products on offer. Default: those that look so. [] offers all."""
    stock: tuple[str, ...] | None = None
    """Columns that tell what is sold out. Default: those that look so."""
    offered: dict[str, tuple[str, ...]] = {}
    """For a column, the only values with which a product is offered."""

    def __hash__(self) -> int:
        return hash(self.model_dump_json())

    @model_validator(mode="after")
    def _fits_its_format(self, info: ValidationInfo) -> Self:
        try:
            known = info.context.find("catalog_format", self.format) if info.context else None
        except UserError as error:
            raise refuse(str(error), "format") from None
        if not getattr(known, "reads_columns", self.format == "table") and (keys := self.stated_column_keys()):
            raise refuse(f"the columns of a {self.format} export are known. Remove this key.", keys[0])
        return self

    @field_validator("encoding")
    @classmethod
    def _is_an_encoding(cls, name: str | None) -> str | None:
        try:
            "".encode(name or "utf-8")
        except LookupError:
            raise ValueError(f"'{name}' is no encoding. Write one such as utf-8 or cp1252.") from None
        return name and codecs.lookup(name).name

    @field_validator("shop_url")
    @classmethod
    def _is_an_address(cls, url: str | None) -> str | None:
        if url and not url.lower().startswith(("http://", "https://")):
            raise ValueError("write the whole address, such as https://shop.example.")
        return url and url.rstrip("/")

    def files(self) -> list[Path]:
        """The table, and the folder whose listing decides which photos there are."""
        return [each for each in (self.path, self.images, self.headers) if each]

    def stated_column_keys(self) -> list[str]:
        return [key for key in _COLUMN_KEYS if getattr(self, key) != CatalogOptions.model_fields[key].default]

    def columns(self) -> list[str]:
        single = [getattr(self, key) for key in (*_ONE_COLUMN, *_PRICE_COLUMNS)]
        lists = [*self.taxonomy, *self.attributes, *(self.status or ()), *(self.stock or ()), *self.offered]
        return [column for column in [*single, *lists] if column]
