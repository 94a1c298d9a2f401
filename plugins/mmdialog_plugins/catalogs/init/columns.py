"""What a table's columns are like, from their names and a sample of their cells."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from mmdialog import Findings
from mmdialog.data import tidy
from mmdialog_plugins.catalogs.cells import is_placeholder
from mmdialog_plugins.catalogs.plain_table.meanings import Meanings
from mmdialog_plugins.catalogs.tables import Table

_MOST_ROWS = 5000
_NUMBER_OR_DATE = re.compile(r"[\W\d]*\d[\W\dTZ]*")


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    meaning: str
    mentions: set[str]
    """The meanings of the header's single words."""
    cells: list[str]

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(cell for cell in self.cells if cell and not is_placeholder(cell))

    def share(self, test: Callable[[str], object]) -> float:
        """How many of the filled cells pass, from 0 to 1."""
        return sum(count for value, count in self.counts.items() if test(value)) / max(1, self.counts.total())

    @cached_property
    def variety(self) -> float:
        """Distinct values for each row."""
        return len(self.counts) / len(self.cells)

    @cached_property
    def length(self) -> float:
        return sum(map(len, self.cells)) / max(1, self.counts.total())

    @cached_property
    def is_numeric(self) -> bool:
        return self.share(_NUMBER_OR_DATE.fullmatch) > 0.8

    def nesting_in(self, broader: "Column") -> float:
        """The share of rows whose value has its commonest parent in `broader`. In a tree it is 1."""
        commonest: dict[str, int] = {}
        pairs = Counter((own.lower(), parent.lower()) for own, parent in zip(self.cells, broader.cells, strict=True))
        for (own, _), count in pairs.items():
            commonest[own] = max(count, commonest.get(own, 0))
        return (sum(commonest.values()) - commonest.get("", 0)) / self.counts.total()


def sample_columns(table: Table, meanings: Meanings) -> list[Column]:
    """The columns that have a header of their own, from rows spread over the whole table."""
    rows: list[tuple[int, list[str]]] = []
    stride = 1
    while more := list(islice(table.rows, 0, stride * _MOST_ROWS, stride)):
        rows += more
        if len(rows) >= 2 * _MOST_ROWS:
            rows, stride = rows[::2], stride * 2
    table.rows = iter(rows)
    # A row with a single cell is a heading or a footnote, and says nothing of the columns.
    kept = [row for _, row in table.filled_rows(Findings())]
    kept = [row for row in kept if sum(map(bool, row)) > 1] or kept
    labels = Counter(table.labels)
    return [
        Column(
            tidy(name),
            # Whoever hid a column did not mean it to be shown.
            meaning if (meaning := meanings.of(name)) == "id" or position not in table.hidden_columns else "private",
            meanings.mentioned_in(name),
            [tidy(row[position]) if position < len(row) else "" for row in kept],
        )
        for position, (name, label) in enumerate(zip(table.header, table.labels, strict=True))
        if label and labels[label] == 1 and kept
    ]
