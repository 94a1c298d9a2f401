"""Gathers what a run's report shows, and writes the page."""

import logging
import random
from collections.abc import Iterator, Sequence

from mmdialog.assistant.assistant import Assistant
from mmdialog.assistant.attention import Attention, attention_of
from mmdialog.core.errors import UserError
from mmdialog.core.files import write_text
from mmdialog.core.scoring import ScoringProtocol
from mmdialog.model.skeleton import DialogModel
from mmdialog.reports.cases import Case, ranking_cases, text_cases, varied
from mmdialog.reports.html import Report, render_report
from mmdialog.runs.folder import RunFolder
from mmdialog.runs.shown_photos import ShownPhotos
from mmdialog.scoring.results import Results

logger = logging.getLogger(__name__)
_CASES_CONSIDERED = 500
_EXAMPLES_WITH_ATTENTION = 12


def write_report(
    assistant: Assistant,
    cases: Sequence[Case],
    results: Results,
    protocol: ScoringProtocol,
    run: RunFolder,
    out: RunFolder,
    photos: ShownPhotos,
) -> None:
    # A fixed sample bounds the time on a large test set, and shows the same dialogs' attention in every run.
    sample = random.Random(0).sample(cases, min(len(cases), _CASES_CONSIDERED))
    model, reranker = assistant.model, assistant.reranker
    report = Report(
        name=run.home.resolve().name,
        results=results,
        history=run.history() if model else [],
        examples=len(cases),
        sampled=len(sample),
        attention=list(_attention(model, varied(sample, _EXAMPLES_WITH_ATTENTION))) if model else [],
        texts=text_cases(sample, protocol),
        rankings=ranking_cases(sample),
        recipe=out.recipe_file.read_text(encoding="utf-8"),
        reranker_curve=reranker.curve(results.reranker) if reranker else None,
    )
    write_text(out.report_file, render_report(report, photos))
    photos.warn_of_withheld()


def _attention(model: DialogModel, cases: Sequence[Case]) -> Iterator[list[Attention]]:
    for case in cases:
        try:
            yield attention_of(model, case.example)
        except UserError as error:
            logger.warning("The report leaves out the attention of %s. %s", case.id, error)
