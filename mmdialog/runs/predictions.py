"""Reads a run's predictions.jsonl."""

from pydantic import BaseModel

from mmdialog.data.dialog_files import read_records
from mmdialog.runs.folder import RunFolder


class Ranked(BaseModel):
    id: str
    score: float


class Prediction(BaseModel):
    id: str
    text: str
    items: list[Ranked]
    tag: str = ""
    references: list[str] = []
    right_items: list[str] = []

    def candidate_scores(self) -> list[float]:
        """The right candidate's first."""
        return [item.score for item in sorted(self.items, key=lambda item: [item.id] != self.right_items[:1])]


def read_predictions(folder: RunFolder) -> list[Prediction]:
    return [prediction for _, prediction in read_records(folder.require(folder.predictions_file), Prediction)]
