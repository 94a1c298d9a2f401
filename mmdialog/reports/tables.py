"""Scores and options as rows of text, for the terminal and the report alike."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from pydantic_core import to_jsonable_python
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from mmdialog.core.options import Options
from mmdialog.core.printing import printable
from mmdialog.data.examples import batched
from mmdialog.scoring.results import Results
from mmdialog.scoring.scorer import Scores

_SCORES_BESIDE_A_TAG = 3  # More would not fit a terminal.
_GAP = 2


class TextTable(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    title: str = ""
    labels: int = 1
    """How many columns of labels come before the numbers."""


def score_tables(results: Results) -> list[TextTable]:
    columns: dict[str, Mapping[str, float | tuple[float, float]]] = {
        results.split: results.test,
        "95% interval": results.intervals,
        "floor": results.floors,
        "no reranker": results.without_reranker,
        "its gain (95%)": results.reranker_gain,
        f"{results.baseline_name} alone": results.baseline,
        "gain over it (95%)": results.gain_over_baseline,
        "fewer negatives": results.fewer_negatives,
    }
    columns = {title: scores for title, scores in columns.items() if scores}
    names = {name: None for scores in columns.values() for name in scores}
    rows = [[name, *(_cell(scores.get(name)) for scores in columns.values())] for name in names]
    tables = [TextTable(["score", *columns], rows)] if rows else []
    for shown in batched(results.headlines if results.by_tag else [], _SCORES_BESIDE_A_TAG):
        rows = [
            [tag, *(_beside_floor(scores, results.floors_by_tag[tag], name) for name in shown)]
            for tag, scores in results.by_tag.items()
        ]
        tables.append(TextTable(["tag (floor)", *shown], rows))
    return tables


def remarks(results: Results) -> list[str]:
    counts = ", ".join(f"{count:,} {what.replace('_', ' ')}" for what, count in results.counts.items())
    protocol = f"Protocol {results.protocol}: {counts}. A floor is the best score without reading the dialog."
    fitted = [f"{key} {value}" for key, value in results.reranker.items() if not isinstance(value, list | dict)]
    return [
        *([protocol] if any(results.counts.values()) else []),
        *([f"Reranker: {', '.join(fitted)}."] if fitted else []),
        *(f"{name} is unavailable: {reason}" for name, reason in results.unavailable.items()),
        *results.notes,
        *results.warnings,
    ]


def option_rows(options: type[Options]) -> list[list[str]]:
    """The name, the default and the meaning of each of a component's options."""
    return [
        [
            key,
            "required" if field.is_required() else json.dumps(to_jsonable_python(field.default)),
            field.description or "",
        ]
        for key, field in options.model_fields.items()
        if key != "type"
    ]


def print_table(table: TextTable) -> None:
    print(drawn_table(table))


def drawn_table(table: TextTable) -> str:
    """For a terminal, below its title if it has one."""
    drawn = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    console = Console(force_jupyter=False)
    columns = list(zip(table.header, *table.rows, strict=True))
    is_too_wide = sum(_width(column) + _GAP for column in columns) > console.width
    for title, *cells in columns:
        # A title breaks between its words before any name or number is broken.
        widest = _width([*title.split(), *cells]) if is_too_wide else None
        drawn.add_column(Text(printable(title)), overflow="fold", max_width=widest)
    for row in table.rows:
        drawn.add_row(*(Text(printable(cell)) for cell in row))
    with console.capture() as captured:
        console.print(drawn)
    lines = [one_line(table.title), *captured.get().splitlines()]
    return "".join(f"{line.rstrip()}\n" for line in lines if line.strip())


def _width(texts: Iterable[str]) -> int:
    return max((cell_len(printable(text)) for text in texts), default=0)


def markdown_table(table: TextTable) -> str:
    header, *rows = ([*map(markdown_text, row)] for row in [table.header, *table.rows])
    rule = ["---"] * table.labels + ["---:"] * (len(header) - table.labels)
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *rows])


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$#]", r"\\\g<0>", one_line(text))


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def _cell(value: float | tuple[float, float] | None) -> str:
    if isinstance(value, tuple):
        return "{:.3f}, {:.3f}".format(*value)
    return "" if value is None else f"{value:.4f}"


def _beside_floor(scores: Scores, floors: Scores, name: str) -> str:
    if name not in scores:
        return ""
    return f"{scores[name]:.3f} ({floors[name]:.2f})" if name in floors else f"{scores[name]:.3f}"
