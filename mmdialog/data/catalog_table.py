"""Reads a product table."""

import csv
import io
import os
from collections.abc import Iterator
from pathlib import Path

from mmdialog.core.dialog import Item
from mmdialog.core.errors import UserError, did_you_mean
from mmdialog.core.options import Options, RecipePath
from mmdialog.data.photos import PHOTO_SUFFIXES
from mmdialog.data.text import normalise_label, read_text, tidy

_HEADER_WITHIN_LINES = 50


class CatalogOptions(Options):
    """A product table, and which of its columns mean what."""

    path: RecipePath
    images: RecipePath | None = None
    """The folder of photos. Without a `photo` column they are named `<id>.<extension>`."""
    id: str = "id"
    title: str | None = None
    taxonomy: tuple[str, ...] = ()
    """Category columns, from the broadest to the narrowest."""
    attributes: tuple[str, ...] = ()
    photo: str | None = None
    """A column of photo file names, relative to `images` or else to the table."""
    price: str | None = None
    link: str | None = None

    def files(self) -> list[Path]:
        """The table, and the folder whose listing decides which photos there are."""
        return [self.path, self.images] if self.images else [self.path]

    def columns(self) -> list[str]:
        named = [self.id, self.title, *self.taxonomy, *self.attributes, self.photo, self.price, self.link]
        return [column for column in named if column]


def read_catalog(options: CatalogOptions) -> Iterator[Item]:
    """The table's products, in order."""
    photos_by_id = _photos_by_stem(options.images) if options.images and not options.photo else {}
    photo_folder = options.images or options.path.parent
    line_of_id: dict[str, int] = {}
    for line, row in _rows(options):
        product_id = row[options.id]
        if not product_id:
            raise UserError(f"{options.path}, line {line}: the '{options.id}' cell is empty.")
        if (first := line_of_id.setdefault(product_id, line)) != line:
            raise UserError(f"{options.path}, line {line}: the id '{product_id}' is already on line {first}.")
        named_photo = row.get(options.photo)
        yield Item(
            id=product_id,
            title=row.get(options.title, ""),
            taxonomy=tuple(row[column].lower() for column in options.taxonomy if row[column]),
            attributes={normalise_label(key): row[key].lower() for key in options.attributes if row[key]},
            photo=os.path.join(photo_folder, named_photo) if named_photo else photos_by_id.get(product_id, ""),
            price=row.get(options.price, ""),
            link=row.get(options.link, ""),
        )
    if not line_of_id:
        raise UserError(f"{options.path}: there are no products below the header.")
    if options.images and not options.photo and line_of_id.keys().isdisjoint(photos_by_id):
        raise UserError(
            f"{options.images}: no photo here is named after a product, such as {next(iter(line_of_id))}.jpg. "
            "Correct data.catalog.images, or remove it to work without photos."
        )


def _photos_by_stem(folder: Path) -> dict[str, str]:
    parts = (os.path.splitext(name) for name in sorted(os.listdir(folder)))
    return {stem: os.path.join(folder, stem + end) for stem, end in parts if end.lower() in PHOTO_SUFFIXES}


def _rows(options: CatalogOptions) -> Iterator[tuple[int, dict[str | None, str]]]:
    """Each row's line number, and its cells by the recipe's column names."""
    lines = io.StringIO(read_text(options.path), newline="").readlines()
    start = _header_line(lines, options)
    try:
        separator = csv.Sniffer().sniff(lines[start], delimiters=",;\t|").delimiter
    except csv.Error:
        raise UserError(f"{options.path}: no header with commas, semicolons or tabs was found.") from None
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    try:
        header = [normalise_label(cell) for cell in next(reader)]
        positions = {name: _position(name, header, options.path, start + 1) for name in options.columns()}
        title_is_last = positions.get(options.title or "") == len(header) - 1
        for cells in reader:
            line = start + reader.line_num
            if not "".join(cells).strip():
                continue
            if title_is_last and any(cells[len(header) :]):
                # Unquoted separators can only belong to a free-text last column.
                cells[len(header) - 1 :] = [f"{separator} ".join(filter(None, cells[len(header) - 1 :]))]
            if any(cells[len(header) :]) or len(cells) <= max(positions.values()):
                raise UserError(
                    f"{options.path}, line {line}: {len(cells)} cells stand under {len(header)} headers. "
                    "Fill the row, and put quotes around a cell that holds a separator."
                )
            yield line, {name: tidy(cells[position]) for name, position in positions.items()}
    except csv.Error as error:
        raise UserError(f"{options.path}, line {start + reader.line_num}: {error}. Check its quotes.") from None


def _header_line(lines: list[str], options: CatalogOptions) -> int:
    """The first of the lines that hold the most of the recipe's columns; a title may stand above it."""
    if not lines:
        raise UserError(f"{options.path}: the file is empty.")
    columns = [normalise_label(column) for column in options.columns()]
    held = [sum(name in normalise_label(line) for name in columns) for line in lines[:_HEADER_WITHIN_LINES]]
    return held.index(max(held))


def _position(column: str, header: list[str], file: Path, line: int) -> int:
    name = normalise_label(column)
    if name not in header:
        raise UserError(f"{file}, line {line}: there is no column '{column}'. {did_you_mean(name, header)}")
    if header.count(name) > 1:
        raise UserError(f"{file}, line {line}: two columns are named '{column}'. Rename one.")
    return header.index(name)
