"""Tells whether the cells of a row that is too short or too long still stand under their own headers."""

import re
from collections import Counter
from functools import cached_property, lru_cache
from itertools import accumulate, zip_longest

_SHAPES = re.compile(
    r"(?P<integer>-?\d+)|(?P<amount>[$€£¥₹]? ?-?\d[\d.,]* ?[$€£¥₹]?)|(?P<url>https?://\S+)|(?P<code>\S*\d\S*)|(?P<text>.+)",
    re.DOTALL,
)


@lru_cache(maxsize=4096)
def shape_of(cell: str) -> str:
    found = _SHAPES.fullmatch(cell.strip()[:100])
    return str(found.lastgroup) if found else ""


class Alignment:
    """Compares a row as it stands with each reading in which a cell was lost, or split in two, further left."""

    def __init__(self, head: list[list[str]], width: int, last_needed: int, last_is_free: bool) -> None:
        self.width, self.last_needed, self.last_is_free = width, last_needed, last_is_free
        lengths = Counter(map(len, head))
        self.short_rows = sum(count for length, count in lengths.items() if length < width)
        self.usual_length = max(lengths, key=lambda length: (lengths[length], length == width), default=width)
        self.usual_rows = [cells[:width] for cells in head if len(cells) in (width, self.usual_length)]

    def holds_for(self, cells: list[str]) -> bool:
        surplus = len(cells) - self.width
        if any(cells[self.width :]) and not self.last_is_free:
            return False
        # Some programs drop the empty cells at the end of every row. A single short row may have been cut off.
        if len(cells) <= self.last_needed and self.short_rows < 2:
            return False
        if len(cells) == self.usual_length:
            return True
        return self._gain_from_joining(cells, surplus) <= 0 if surplus > 0 else self._gain_from_gap(cells, -surplus) < 0

    def _gain_from_joining(self, cells: list[str], surplus: int) -> float:
        def fit(joined_at: int) -> float:
            columns = [*range(joined_at), *[joined_at] * surplus, *range(joined_at, self.width)]
            return sum(self._fit(cell, column) for cell, column in zip(cells, columns, strict=True) if cell)

        as_it_stands = fit(self.width - 1)
        # The parts of a split cell are not empty.
        splits = [at for at in range(min(self.last_needed + 1, self.width - 1)) if all(cells[at : at + surplus + 1])]
        return max(map(fit, splits), default=0) - as_it_stands

    def _gain_from_gap(self, cells: list[str], gap: int) -> float:
        def blanks_at(start: int) -> float:
            return sum(self._fit("", column) for column in range(start, start + gap))

        moves = [self._fit(cell, at + gap) - self._fit(cell, at) for at, cell in enumerate(cells)]
        from_here_on = list(accumulate(reversed(moves)))[::-1]
        gains = [gain + blanks_at(at) for at, gain in enumerate(from_here_on[: self.last_needed + 1])]
        return max(gains) - blanks_at(len(cells))

    def _fit(self, cell: str, column: int) -> float:
        """2 for a value that the column has in other rows, and up to 1 for one of the same shape."""
        values, shapes = self._columns[column]
        return 2 if cell and cell in values else shapes[shape_of(cell)] / max(1, shapes.total())

    @cached_property
    def _columns(self) -> list[tuple[set[str], Counter[str]]]:
        columns = (cells[1:] for cells in zip_longest([""] * self.width, *self.usual_rows, fillvalue=""))
        return [(set(cells), Counter(map(shape_of, cells))) for cells in columns]
