"""A run's scores as rows of text, for the terminal and the report alike."""

from typing import NamedTuple

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from mmdialog.scoring.results import Results
from mmdialog.scoring.scorer import Scores

_BY_TAG = ("bleu4", "cider", "exact_match", "recall@1", "mrr")


class TextTable(NamedTuple):
    header: list[str]
    rows: list[list[str]]


def score_tables(results: Results) -> list[TextTable]:
    columns = {
        "test": results.test,
        "without reranker": results.without_reranker,
        "floor": results.floors,
        "fewer negatives": results.fewer_negatives,
    }
    columns = {title: scores for title, scores in columns.items() if scores}
    names = {name: None for scores in columns.values() for name in scores}
    rows = [[name, *(_cell(scores, name) for scores in columns.values())] for name in names]
    tables = [TextTable([f"protocol {results.protocol}", *columns], rows)] if rows else []
    if results.by_tag:
        shown = [name for name in _BY_TAG if name in results.test]
        rows = [
            [tag, *(_beside_floor(scores, results.floors_by_tag[tag], name) for name in shown)]
            for tag, scores in results.by_tag.items()
        ]
        tables.append(TextTable(["tag (floor)", *shown], rows))
    return tables


def remarks(results: Results) -> list[str]:
    counts = ", ".join(f"{count:,} {what.replace('_', ' ')}" for what, count in results.counts.items())
    fitted = [f"{key} {value}" for key, value in results.reranker.items() if not isinstance(value, list | dict)]
    return [
        f"Scored: {counts}. A floor is the best score without reading the dialog.",
        *([f"Reranker: {', '.join(fitted)}."] if fitted else []),
        *(f"{name} is unavailable: {reason}" for name, reason in results.unavailable.items()),
        *results.notes,
    ]


def print_table(table: TextTable) -> None:
    drawn = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for title in table.header:
        drawn.add_column(Text(title), overflow="fold")
    for row in table.rows:
        drawn.add_row(*map(Text, row))
    Console().print(drawn)


def _cell(scores: Scores, name: str) -> str:
    return f"{scores[name]:.4f}" if name in scores else ""


def _beside_floor(scores: Scores, floors: Scores, name: str) -> str:
    if name not in scores:
        return ""
    return f"{scores[name]:.3f} ({floors[name]:.2f})" if name in floors else f"{scores[name]:.3f}"
