"""What a table's columns are like, from their names and a sample of their cells."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from mmdialog import Findings
from mmdialog.data import tidy
from mmdialog_plugins.catalogs.tables import Table

_MOST_ROWS = 20_000
_NUMBER_OR_DATE = re.compile(r"[\W\d]*\d[\W\dTZ]*")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Header words, in English and a few other languages, without accents.
ID = _words("id sku handle slug code ref reference asin isbn ean upc gtin mpn no nr number artikelnummer codigo")
TITLE = _words("title name titel bezeichnung produktname artikelname titre nom designation titulo nombre titolo nome")
CATEGORY = _words(
    "category categories subcategory cat type subtype kind department dept genre subgenre class subclass family group "
    "subgroup section aisle taxonomy breadcrumb breadcrumbs kategorie unterkategorie warengruppe typ categorie rayon "
    "famille categoria subcategoria tipo familia"
)
PRICE = _words("price mrp msrp rrp preis prix precio prezzo preco prijs")
PHOTO = _words("image images img photo photos picture pictures thumbnail bild foto imagen immagine")
LINK = _words("link url permalink href lien enlace")
TAGS = _words("tags tag keywords labels schlagworter etiquetas")
DETAILS = _words("description desc details body summary about synopsis blurb beschreibung descripcion descrizione")
COLOUR = _words("colour color colours colors farbe couleur colore cor kleur")
ATTRIBUTE = COLOUR | _words("size sizes brand material author artist vintage grosse marke taille marque talla marca")
STATUS = _words("status published visible visibility hidden active enabled discontinued draft archived")
NOT_RETAIL = _words("cost margin profit wholesale trade purchase buying supplier internal compare old")
INTERNAL = (
    STATUS
    | NOT_RETAIL
    | _words(
        "stock inventory qty quantity warehouse bin note notes comment comments created updated modified date tax vat "
        "currency unnamed"
    )
)
QUALIFIERS = _words(
    "product products article item master main top parent primary secondary sub sous level l path tree name display of"
)
"""Words that leave a header's meaning as it is."""


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: list[str]

    @cached_property
    def words(self) -> frozenset[str]:
        """Those of "baseColour_2" are "base" and "colour"."""
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.name).casefold()
        bare = "".join(each for each in unicodedata.normalize("NFD", spaced) if not unicodedata.combining(each))
        return frozenset(re.findall(r"[^\W\d_]+", bare))

    def mentions(self, words: frozenset[str]) -> bool:
        return bool(self.words & words)

    def is_named(self, words: frozenset[str]) -> bool:
        """Whether the header says this and no more: "Product type" names a category, "Skin type" only mentions one."""
        return self.mentions(words) and self.words <= words | QUALIFIERS

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(cell.lower() for cell in self.cells if cell)

    def share(self, test: Callable[[str], object]) -> float:
        """How many of the filled cells pass, from 0 to 1."""
        return sum(count for value, count in self.counts.items() if test(value)) / self.counts.total()

    @cached_property
    def variety(self) -> float:
        """Distinct values for each row."""
        return len(self.counts) / len(self.cells)

    @cached_property
    def length(self) -> float:
        return sum(map(len, self.cells)) / self.counts.total()

    @cached_property
    def is_unique(self) -> bool:
        return len(set(self.cells) - {""}) == len(self.cells)

    @cached_property
    def is_numeric(self) -> bool:
        return self.share(lambda value: _NUMBER_OR_DATE.fullmatch(value.upper())) > 0.8

    @cached_property
    def is_categorical(self) -> bool:
        """Whether it holds short values, or lists of them, that products share."""
        parts = {part.strip() for value in self.counts for part in value.split(",")}
        shared = len(self.counts) < self.counts.total() and len(parts) <= max(20, self.counts.total() / 2)
        return shared and self.length <= 60 and not self.is_numeric

    def nesting_in(self, broader: "Column") -> float:
        """The share of rows whose value has its commonest parent in `broader`. In a tree it is 1."""
        commonest: dict[str, int] = {}
        pairs = Counter((own.lower(), parent.lower()) for own, parent in zip(self.cells, broader.cells, strict=True))
        for (own, _), count in pairs.items():
            commonest[own] = max(count, commonest.get(own, 0))
        return (sum(commonest.values()) - commonest.get("", 0)) / self.counts.total()


def sample_columns(table: Table) -> list[Column]:
    """The columns that have a header of their own and any content, from rows spread over the whole table."""
    rows: list[list[str]] = []
    stride = 1
    for index, (_, cells) in enumerate(table.filled_rows(Findings())):
        if index % stride == 0:
            rows.append(cells)
        if len(rows) > _MOST_ROWS:
            rows, stride = rows[::2], stride * 2
    labels = Counter(table.labels)
    columns = [
        Column(tidy(name), [tidy(row[position]) if position < len(row) else "" for row in rows])
        for position, (name, label) in enumerate(zip(table.header, table.labels, strict=True))
        if label and labels[label] == 1
    ]
    return [column for column in columns if column.counts]
