"""A run's predictions.jsonl."""

import json
from collections.abc import Iterable

from pydantic import BaseModel

from mmdialog.core.errors import UserError
from mmdialog.core.files import write_text
from mmdialog.data.json_lines import read_records
from mmdialog.runs.folder import RunFolder


class Ranked(BaseModel, extra="allow"):
    """A product's title, price and link pass through."""

    id: str
    score: float


class Prediction(BaseModel):
    id: str
    text: str
    items: list[Ranked]
    tag: str = ""
    references: list[str] = []
    right_items: list[str] = []
    served_text: str | None = None
    """What users would have been told, where that is not `text`."""
    found: list[str] = []
    """By the search of the whole catalog, best first."""
    relevance: dict[str, float] = {}
    """The grades that `found` was scored against."""
    reply_scores: list[float] = []
    """The true reply's score, and then those of its `negative_texts`."""

    def candidate_scores(self) -> list[float]:
        """The right candidate's first."""
        return [item.score for item in sorted(self.items, key=lambda item: [item.id] != self.right_items[:1])]


def write_predictions(folder: RunFolder, predictions: Iterable[Prediction]) -> None:
    lines = (json.dumps(each.model_dump(exclude_defaults=True), ensure_ascii=False) + "\n" for each in predictions)
    write_text(folder.predictions_file, "".join(lines))


def read_predictions(folder: RunFolder) -> list[Prediction]:
    if folder.metrics_file.exists() and not folder.predictions_file.exists():
        raise UserError(
            f"{folder.path} has scores but no predictions.jsonl. A pack has that file only if made with "
            "--with-dialogs. Use the run that was packed, or test this one with `mmdialog evaluate`."
        )
    return [prediction for _, prediction in read_records(folder.require(folder.predictions_file), Prediction)]
