"""Results for a notebook: as DataFrames, and as the HTML that it shows for an object."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, Any

from mmdialog.core.errors import UserError
from mmdialog.reports.tables import TextTable, one_line

if TYPE_CHECKING:
    from pandas import DataFrame


def data_frame(rows: Iterable[Mapping[str, Any]], columns: Sequence[str] | None = None) -> "DataFrame":
    try:
        import pandas
    except ImportError:
        raise UserError("A DataFrame needs pandas. Run: pip install pandas") from None
    return pandas.DataFrame(list(rows), columns=columns)


def notebook_html(tables: Iterable[TextTable], notes: Iterable[str]) -> str:
    def row(tag: str, cells: list[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{_text(cell)}</{tag}>" for cell in cells) + "</tr>"

    parts = [
        f"<table><caption>{_text(table.title)}</caption><thead>{row('th', table.header)}</thead>"
        f"<tbody>{''.join(row('td', cells) for cells in table.rows)}</tbody></table>"
        for table in tables
    ]
    return "\n".join([*parts, *(f"<p>{_text(note)}</p>" for note in notes)])


def _text(text: str) -> str:
    # A notebook would read what lies between two bare dollar signs as a formula.
    return escape(one_line(text)).replace("$", "<span>$</span>")
