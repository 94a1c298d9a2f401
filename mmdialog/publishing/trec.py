"""A run's rankings and their truths, as the run and qrels files that trec_eval reads."""

import logging
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple, cast
from urllib.parse import quote

from mmdialog.core.errors import UserError
from mmdialog.core.files import write_text
from mmdialog.core.plugin_loading import load_registry
from mmdialog.core.registry import Registry
from mmdialog.core.scoring import ScoringProtocol
from mmdialog.runs.folder import RunFolder
from mmdialog.runs.predictions import Prediction, read_predictions
from mmdialog.runs.staging import staged_results

logger = logging.getLogger(__name__)
_ITEM_TIE, _REPLY_TIE = 1e-6, 1e-4
"""Scores this close count as tied, as they do in the built-in metrics."""
_NOTHING = "%nothing"
"""Stands in for an empty search, which trec_eval would leave out of its mean. No escaped id looks like it."""
_MOST_DECIMALS = 4


class _Ranking(NamedTuple):
    query: str
    documents: list[str]
    """Best first."""
    grades: Mapping[str, float]
    is_tied: bool = False


def write_trec(run: str | PathLike[str], out: str | Path, *, registry: Registry | None = None) -> list[Path]:
    """Write `<task>.run` and `<task>.qrels` into a new folder, for each ranking task of a run or an evaluation."""
    folder = RunFolder(Path(run))
    protocol = cast(type[ScoringProtocol], (registry or load_registry()).find("protocol", folder.results().protocol))
    lines = read_predictions(folder)
    tasks = {
        "search": [_Ranking(line.id, line.found, line.relevance) for line in lines if line.relevance],
        "items": [_of_items(line) for line in lines if len(line.items) > (protocol.negatives or 0)],
        "replies": [_of_replies(line) for line in lines if line.reply_scores],
    }
    if not (tasks := {task: rankings for task, rankings in tasks.items() if rankings}):
        raise UserError(f"{run} scored no searches and no rankings, so there is nothing to write in TREC's format.")
    name = re.sub(r"[^\w.-]+", "_", folder.path.resolve().name, flags=re.ASCII)
    with staged_results(Path(out), may_replace=False) as staged:
        for task, rankings in tasks.items():
            write_text(staged.path / f"{task}.run", "".join(_run_lines(rankings, name)))
            write_text(staged.path / f"{task}.qrels", "".join(_qrels_lines(rankings)))
    if tied := sum(each.is_tied for each in tasks.get("items", ())):
        logger.warning(
            "The right product ties with another in %s of the rankings. It is placed last, so TREC's tools may score "
            "items.run below metrics.json, which shares ties out.",
            f"{tied:,}",
        )
    return [Path(out) / f"{task}.{kind}" for task in tasks for kind in ("run", "qrels")]


def _of_items(line: Prediction) -> _Ranking:
    return _among(line.id, {each.id: each.score for each in line.items}, line.right_items[0], _ITEM_TIE)


def _of_replies(line: Prediction) -> _Ranking:
    return _among(line.id, {f"reply-{n}": score for n, score in enumerate(line.reply_scores)}, "reply-0", _REPLY_TIE)


def _among(query: str, scores: Mapping[str, float], right: str, tie: float) -> _Ranking:
    """The right candidate comes after each one that it does not clearly beat."""
    wrong = sorted(scores.keys() - {right}, key=lambda each: (math.isnan(scores[each]), -scores[each], each))
    beaten = dict.fromkeys(each for each in wrong if scores[each] < scores[right] - tie)
    documents = [*(each for each in wrong if each not in beaten), right, *beaten]
    is_tied = any(abs(scores[each] - scores[right]) <= tie for each in wrong)
    return _Ranking(query, documents, {each: float(each == right) for each in scores}, is_tied)


def _run_lines(rankings: Sequence[_Ranking], name: str) -> Iterator[str]:
    for ranking in rankings:
        documents = [*map(_column, ranking.documents)] or [_NOTHING]
        # trec_eval ignores the ranks. It sorts by score in single precision, and then by id, so no two may be alike.
        for rank, document in enumerate(documents, 1):
            yield f"{_column(ranking.query)} Q0 {document} {rank} {len(documents) + 1 - rank} {name}\n"


def _qrels_lines(rankings: Sequence[_Ranking]) -> Iterator[str]:
    """Grades must be whole numbers. One factor for them all leaves nDCG as it is."""
    grades = {grade for ranking in rankings for grade in ranking.grades.values()}
    decimals = (each for each in range(_MOST_DECIMALS) if all(round(grade, each) == grade for grade in grades))
    factor = 10 ** next(decimals, _MOST_DECIMALS)
    for ranking in rankings:
        for document, grade in ranking.grades.items():
            yield f"{_column(ranking.query)} 0 {_column(document)} {max(round(grade * factor), int(grade > 0))}\n"


def _column(identifier: str) -> str:
    """White space parts the columns, so ids are escaped as in a URL."""
    return quote(identifier, safe=":/@+,=")
