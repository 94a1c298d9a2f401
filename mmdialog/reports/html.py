"""report.html: one page that needs no other file."""

from collections.abc import Sequence
from typing import Any

from jinja2 import Environment, PackageLoader

from mmdialog.reports.tables import TextTable, remarks, score_tables
from mmdialog.scoring.results import Results


def render_report(
    name: str, results: Results, history: Sequence[dict[str, Any]], replies: TextTable, recipe: str
) -> str:
    epochs = [[str(each["epoch"]), f"{each['train']['loss']:.4f}", f"{each['valid']['loss']:.4f}"] for each in history]
    template = Environment(loader=PackageLoader(__package__, "."), autoescape=True).get_template("report.html")
    return template.render(
        name=name,
        scores=score_tables(results),
        remarks=remarks(results),
        learning=TextTable(["epoch", "training loss", "validation loss"], epochs),
        replies=replies,
        recipe=recipe,
    )
