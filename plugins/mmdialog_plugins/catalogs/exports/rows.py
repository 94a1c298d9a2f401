"""An export's rows under their known names, and what their cells say about status, stock and price."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import date
from functools import cached_property

from mmdialog import Findings, Item, UserError, Variant
from mmdialog.data import CatalogOptions, normalise_label, read_price
from mmdialog_plugins.catalogs.cells import unguarded
from mmdialog_plugins.catalogs.exports.header import Header
from mmdialog_plugins.catalogs.notation import (
    day_is_first,
    decimal_mark,
    mark_if_needed,
    plain_number,
    possible_days,
    sale_day,
    shown_price,
    signed,
    without_false_price,
)
from mmdialog_plugins.catalogs.offers import HIDDEN, sale_of, with_currency, with_variants
from mmdialog_plugins.catalogs.tables import Table

# A spreadsheet saves true and false in its own language.
_YES = "1 true yes y wahr vrai verdadero vero verdadeiro waar prawda sant истина"
_NO = "0 false no n falsch faux falso onwaar fałsz falskt ложь"
YES_NO = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
_ZERO = re.compile(r"\D*0[0.,]*\D*")


class Row(dict[str, str]):
    """A column that the export lacks is empty."""

    def __init__(self, number: int, cells: Mapping[str, str]) -> None:
        super().__init__(cells)
        self.number = number

    def __missing__(self, column: str) -> str:
        return ""

    def numbered(self, first: str, *others: str, others_from: "Row | None" = None) -> list[tuple[str, ...]]:
        """The cells of "option1 name" and "option1 value", then those of option 2, and so on."""
        series, source = (
            re.compile(re.escape(first).replace("1", r"(\d+)")),
            self if others_from is None else others_from,
        )
        return [
            (cell, *(source[other.replace("1", found[1])] for other in others))
            for column, cell in self.items()
            if (found := series.fullmatch(column))
        ]


class Rows:
    def __init__(
        self,
        records: Iterable[tuple[int, dict[str, str]]],
        table: Table,
        header: Header,
        catalog: CatalogOptions,
        findings: Findings,
    ) -> None:
        self.table, self.header, self.catalog, self.findings = table, header, catalog, findings
        self._rows = [
            Row(number, {name: unguarded(cell) for name, cell in cells.items() if cell}) for number, cells in records
        ]
        for row, column in self._cells(r"(price|surcharge|discountvalue)$"):
            if row[column].startswith("#"):
                raise self.error(row, f"'{row[column]}' under '{column}' is no price. Mend the spreadsheet's formula.")
            row[column] = without_false_price(plain_number(row[column]))

    def __iter__(self) -> Iterator[Row]:
        return iter(self._rows)

    def error(self, row: Row, problem: str) -> UserError:
        return self.table.error(row.number, problem)

    def grouped_by(self, column: str) -> dict[str, list[Row]]:
        groups: dict[str, list[Row]] = {}
        for row in self:
            if not row[column]:
                raise self.error(row, f"the '{column}' cell is empty. Fill it, or remove the row.")
            groups.setdefault(row[column], []).append(row)
        return groups

    def grouped_under(self, starts_product: Callable[[Row], object]) -> list[list[Row]]:
        """Each product's row with the rows that follow it."""
        groups: list[list[Row]] = []
        for row in self:
            if starts_product(row):
                groups.append([])
            elif not groups:
                raise self.error(row, "this row belongs to a product, but none stands above it. Move or remove it.")
            groups[-1].append(row)
        return groups

    def count_hidden(self, product_id: str) -> None:
        self.findings.count(HIDDEN, product_id)

    def count_orphan(self, variant_id: str) -> None:
        self.findings.count("variants left out, as the export lacks their product", variant_id)

    def says(self, row: Row, column: str, words: Mapping[str, bool] = YES_NO) -> bool | None:
        """Whether a status means yes. None if the cell is empty. One that is not understood is refused."""
        if not (cell := row[column]):
            return None
        word = normalise_label(cell.replace("_", " ")).removesuffix(".0")  # As pandas saves whole numbers.
        if (said := words.get(word, words.get(self.header.meaning(cell)))) is None:
            yes, no = (next(each for each in words if words[each] is meaning) for meaning in (True, False))
            raise self.error(
                row,
                f"'{cell}' under '{column}' is not understood. Write '{yes}' or '{no}', "
                "or list it under one of them in a file of headers (`catalog init --headers FILE`).",
            )
        return said

    def number(self, text: str) -> float | None:
        amount = read_price(shown_price(text, self._decimal_mark), self._mark_in(text))[0]
        return amount and -amount if text.startswith("-") else amount

    def written(self, amount: float) -> str:
        """A computed price, as the file would hold it."""
        return f"{max(amount, 0):.3f}".replace(".", self._decimal_mark)

    def is_positive(self, quantity: str) -> bool | None:
        """Whether a quantity means in stock. None if it is no number."""
        return None if (count := self.number(signed(quantity))) is None else count > 0

    def offer(self, row: Row, regular: str, reduced: str = "", starts: str = "", ends: str = "") -> Variant:
        """Today's price and the sale, as a variant that is still to be named."""
        currency = row["currency"] or read_price(regular)[1] or self.catalog.currency
        regular, reduced = (
            with_currency(shown_price(each, self._decimal_mark), currency) for each in (regular, reduced)
        )
        if not (sale := sale_of(reduced, regular, decimal_mark=self._mark_in(regular, reduced))):
            return Variant(price=regular or (reduced if self.number(reduced) else ""))
        return Variant(sale=replace(sale, starts=self._day(row, starts), ends=self._day(row, ends))).on(date.today())

    def struck_offer(self, row: Row, price: str, struck_price: str) -> Variant:
        """For systems that state what is paid, beside a higher price that is shown struck through."""
        offer = self.offer(row, struck_price, price)
        return offer if offer.sale else self.offer(row, price)

    def product(self, item: Item, own: Variant, variants: Iterable[Variant] = ()) -> Item:
        """`item` as its variants are offered, or without any at its `own` price and stock."""
        variants = [each if each.price else replace(each, price=own.price, sale=own.sale) for each in variants]
        own, variants = _without_zero(own), list(map(_without_zero, variants))
        if len(variants) == 1 and not variants[0].options:
            own, variants = variants[0], []
        offers = variants or [own]
        sales = [price for each in offers if each.sale for price in (each.sale.price, each.sale.regular_price)]
        mark = self._mark_in(*sales, *(each.price for each in offers))
        if variants:
            return with_variants(replace(item, decimal_mark=mark), variants, self.catalog)
        return replace(item, price=own.price, sale=own.sale, in_stock=own.in_stock, decimal_mark=mark)

    def _mark_in(self, *prices: str) -> str:
        return mark_if_needed(self._decimal_mark, *(shown_price(each, self._decimal_mark) for each in prices))

    def _day(self, row: Row, text: str) -> date | None:
        if not text:
            return None
        if day := sale_day(text, self._day_is_first):
            return day
        problem = "could be two days" if possible_days(text, self._day_is_first) else "is not understood"
        raise self.error(row, f"the sale's date '{text}' {problem}. Write it year first, as in 2030-01-31.")

    def _cells(self, names: str) -> Iterator[tuple[Row, str]]:
        columns = [name for name in dict.fromkeys(self.header.names) if re.search(names, name)]
        return ((row, column) for row in self for column in columns if column in row)

    @cached_property
    def _decimal_mark(self) -> str:
        """A point, as machines write it, unless the prices show that it is a comma."""
        return decimal_mark(row[column] for row, column in self._cells("price$")) or "."

    @cached_property
    def _day_is_first(self) -> bool | None:
        return day_is_first(row[column] for row, column in self._cells("date|_at$"))


def _without_zero(offer: Variant) -> Variant:
    """Where a system demands a price, shops write 0 for "ask for a quote"."""
    return replace(offer, price="") if _ZERO.fullmatch(offer.price) else offer
