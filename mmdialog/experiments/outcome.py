"""What `run` and `evaluate` return."""

import logging
from dataclasses import dataclass
from math import nan
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from mmdialog.reports.notebooks import data_frame, notebook_html
from mmdialog.reports.tables import remarks, score_tables
from mmdialog.runs.checkpoint import EpochRecord
from mmdialog.runs.folder import RunFolder
from mmdialog.runs.predictions import Prediction, read_predictions
from mmdialog.scoring.results import Results

if TYPE_CHECKING:
    from pandas import DataFrame

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    folder: Path
    metrics: Results

    @classmethod
    def read(cls, folder: str | Path) -> Self:
        """The outcome of a finished run or evaluation."""
        return cls(Path(folder), RunFolder(Path(folder)).results())

    def __fspath__(self) -> str:
        """An outcome stands for its folder, as in `load(run(...))`."""
        return str(self.folder)

    def scores(self) -> "DataFrame":
        """By the score's name: its value, its 95% interval and its floor."""
        results = self.metrics
        rows = (
            [name, value, *results.intervals.get(name, (nan, nan)), results.floors.get(name, nan)]
            for name, value in results.test.items()
        )
        columns = ["score", "value", "low", "high", "floor"]
        return data_frame((dict(zip(columns, row, strict=True)) for row in rows), columns).set_index("score")

    def scores_by_tag(self) -> "DataFrame":
        """A row for each tag, and a column for each score."""
        rows = ({"tag": tag, **scores} for tag, scores in self.metrics.by_tag.items())
        return data_frame(rows, ["tag", *self.metrics.test]).set_index("tag")

    def predictions(self) -> "DataFrame":
        """A row for each turn that was answered."""
        columns = _columns_of(Prediction(id=":0", text="", items=[]))
        return data_frame(map(_columns_of, read_predictions(RunFolder(self.folder))), list(columns))

    def history(self) -> "DataFrame":
        """A row for each epoch, with each loss term on training and on validation. Empty if nothing was trained."""
        run = RunFolder(self.folder)
        rows = list(map(_losses_of, run.trained_epochs() if run.history_file.exists() else []))
        always = ["epoch", "step", "phase", "train_loss", "valid_loss"]
        return data_frame(rows, list(dict.fromkeys([*always, *(key for row in rows for key in row)])))

    def after_warning(self) -> Self:
        """Logs the run's warnings, for a program that does not print its scores."""
        for warning in self.metrics.warnings:
            logger.warning("%s: %s", self.folder, warning)
        return self

    def _repr_html_(self) -> str:
        return notebook_html(score_tables(self.metrics), [*remarks(self.metrics), f"Folder: {self.folder}"])


def _columns_of(line: Prediction) -> dict[str, Any]:
    dialog, _, turn = line.id.rpartition(":")
    items = {"items": [each.id for each in line.items], "item_scores": [each.score for each in line.items]}
    served = {"served_text": line.text if line.served_text is None else line.served_text}
    return {"id": line.id, "dialog": dialog, "turn": int(turn)} | dict(line) | items | served


def _losses_of(record: EpochRecord) -> dict[str, Any]:
    splits = {"train": record.train, "valid": record.valid}
    losses = {f"{split}_{name}": value for split, terms in splits.items() for name, value in terms.items()}
    return {"epoch": record.epoch, "step": record.step, "phase": record.phase, **losses}
