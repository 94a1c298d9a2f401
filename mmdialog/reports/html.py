"""report.html: one page that needs no other file."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from jinja2 import Environment, PackageLoader, Template

from mmdialog.assistant.attention import Attention
from mmdialog.core.decoders import Curve
from mmdialog.reports.attention_cards import attention_cards, columns, heaviest
from mmdialog.reports.cases import Verdicts
from mmdialog.reports.charts import bars_by_tag, headlines, learning_curves, reranker_chart
from mmdialog.reports.tables import remarks, score_tables
from mmdialog.reports.tested_epoch import find_tested_epoch
from mmdialog.reports.thumbnails import Thumbnails
from mmdialog.runs.checkpoint import EpochRecord
from mmdialog.runs.shown_photos import ShownPhotos
from mmdialog.scoring.results import Results


@dataclass(frozen=True)
class Report:
    name: str
    results: Results
    history: Sequence[EpochRecord]
    """Empty for a run with no model."""
    examples: int
    sampled: int
    """How many of the examples the cases and the attention were taken from."""
    attention: Sequence[Sequence[Attention]]
    """Of a few test examples."""
    texts: Verdicts
    rankings: Verdicts
    recipe: str
    reranker_curve: Curve | None = None


def render_report(report: Report, photos: ShownPhotos) -> str:
    results = report.results
    return _template().render(
        name=report.name,
        history=report.history,
        tested=find_tested_epoch(report.history),
        split="validation" if results.split == "valid" else "test",
        examples=report.examples,
        sampled=report.sampled,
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
        thumbnail=Thumbnails(photos),
        heaviest=heaviest,
        columns=columns,
    )


@cache
def _template() -> Template:
    """Compiling takes longer than rendering, and a study renders many."""
    environment = Environment(loader=PackageLoader(__package__, "."), autoescape=True, trim_blocks=True)
    return environment.get_template("page.html")
