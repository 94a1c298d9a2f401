"""A table's cells by column, as a whole column decides what a price, a path or a blank status means."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence

from mmdialog import Findings, UserError
from mmdialog.data import batched, tidy
from mmdialog_plugins.catalogs.tables import Table

_ROWS_AT_ONCE = 200  # So few that the garbage collector never takes them for long-lived.
_CELLS_TRIED = 5000


class Columns:
    def __init__(self, table: Table, names: Iterable[str], findings: Findings, free_text: str | None) -> None:
        self.table = table
        self.numbers = array("L")
        """Of each row, in the file."""
        self._cells: dict[str, list[str]] = {name: [] for name in names}
        positions = {name: table.position(name) for name in self._cells}
        for batch in batched(table.whole_rows(positions, findings, free_text), _ROWS_AT_ONCE):
            numbers, rows = zip(*batch, strict=True)
            self.numbers.extend(numbers)
            columns = list(zip(*rows, strict=False))
            for name, position in positions.items():
                self._cells[name] += _tidied(columns[position])

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, name: str | None) -> list[str]:
        """A column's tidied cells. Those of no column are empty."""
        return self._cells[name] if name else [""] * len(self)

    def read[Value](self, name: str | None, reader: Callable[[str], Value]) -> list[Value]:
        """What `reader` makes of each cell. Equal cells share one result."""
        if not name:
            return [reader("")] * len(self)
        cells = self._cells[name]
        if len(set(first := cells[:_CELLS_TRIED])) == len(first):
            return list(map(reader, cells))  # Where nothing repeats, remembering costs more than it saves.
        return list(map({cell: reader(cell) for cell in dict.fromkeys(cells)}.__getitem__, cells))

    def filled_in(self, row: int) -> int:
        return sum(bool(cells[row]) for cells in self._cells.values())

    def place(self, row: int) -> str:
        return f"{self.table.unit} {self.numbers[row]}"

    def error(self, row: int, problem: str) -> UserError:
        return self.table.error(self.numbers[row], problem)

    def error_at(self, name: str, cell: str, problem: str) -> UserError:
        return self.error(self[name].index(cell), problem)


def _tidied(cells: Sequence[str]) -> Iterator[str]:
    """Equal cells share one string. Most are tidy already, which one look at all of them shows."""
    text = f" {' '.join(filter(None, cells))} "
    is_tidy = text.isascii() and text.isprintable() and "  " not in text
    if is_tidy:
        return map(dict[str, str]().setdefault, cells, cells)
    return map({cell: tidy(cell) for cell in set(cells)}.__getitem__, cells)
