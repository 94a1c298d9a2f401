"""report.html: one page that needs no other file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, Template

from mmdialog.assistant.attention import Attention
from mmdialog.core.decoders import Curve
from mmdialog.reports.attention_cards import attention_cards, columns, heaviest
from mmdialog.reports.cases import Verdicts
from mmdialog.reports.charts import bars_by_tag, headlines, learning_curves, reranker_chart
from mmdialog.reports.tables import remarks, score_tables
from mmdialog.reports.thumbnails import Thumbnails
from mmdialog.scoring.results import Results


@dataclass(frozen=True)
class Report:
    name: str
    results: Results
    history: Sequence[Mapping[str, Any]]
    attention: Sequence[Sequence[Attention]]
    """Of a few test examples."""
    texts: Verdicts
    rankings: Verdicts
    recipe: str
    reranker_curve: Curve | None = None


def render_report(report: Report) -> str:
    results = report.results
    return _template().render(
        name=report.name,
        headlines=headlines(results),
        # Tags are drawn as bars instead of tabulated.
        tables=score_tables(results.model_copy(update={"by_tag": {}})),
        remarks=remarks(results),
        by_tag=bars_by_tag(results),
        learning=learning_curves(report.history),
        reranking=reranker_chart(report.reranker_curve),
        attention=attention_cards(report.attention),
        texts=report.texts,
        rankings=report.rankings,
        recipe=report.recipe,
        thumbnail=Thumbnails(),
        heaviest=heaviest,
        columns=columns,
    )


@cache
def _template() -> Template:
    """Compiling takes longer than rendering, and a study renders many."""
    environment = Environment(loader=PackageLoader(__package__, "."), autoescape=True, trim_blocks=True)
    return environment.get_template("page.html")
