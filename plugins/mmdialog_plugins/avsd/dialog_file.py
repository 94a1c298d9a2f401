"""The layout of the challenge's dialog files."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from mmdialog import UserError
from mmdialog.data import read_json

UNDISCLOSED = "__UNDISCLOSED__"

_FIX = (
    'A dialog file is {"dialogs": [{"image_id": "...", "dialog": [{"question": "...", "answer": "..."}]}]}; '
    "a file with several answers to a question belongs in data.references."
)

VideoId = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00]*$")]
"""It becomes a file's name."""


class Record(BaseModel):
    """Part of a file. Keys that are not declared are never read: DSTC10's `reason` gives the answer away."""

    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)


class Exchange(Record):
    question: str
    answer: str


class VideoDialog(Record):
    image_id: VideoId
    dialog: list[Exchange]
    caption: str | None = None
    summary: str | None = None

    @property
    def undisclosed(self) -> list[int]:
        """The numbers, from 0, of the questions whose answers are withheld."""
        return [number for number, exchange in enumerate(self.dialog) if exchange.answer == UNDISCLOSED]


class _DialogFile(Record):
    dialogs: list[VideoDialog]


def parse[Layout: Record](layout: type[Layout], content: Any, file: Path, fix: str) -> Layout:
    try:
        return layout.model_validate(content)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])) or "the top level"
        # pydantic's own words for these two would name our classes.
        plain = {"missing": "this key is required", "model_type": "this should be a JSON object"}
        raise UserError(f"{file}: {place}: {plain.get(problem['type'], problem['msg'].lower())}.\n{fix}") from None


def dialog_ids(video_ids: Iterable[str]) -> Iterator[str]:
    """A video's id names its first dialog in a file; later ones get "#2", "#3"."""
    seen: Counter[str] = Counter()
    for video in video_ids:
        seen[video] += 1
        yield video if seen[video] == 1 else f"{video}#{seen[video]}"


def read_dialog_file(file: Path) -> dict[str, VideoDialog]:
    """The file's dialogs by id, in order."""
    dialogs = parse(_DialogFile, read_json(file), file, _FIX).dialogs
    for index, each in enumerate(dialogs):
        if each.undisclosed not in ([], [len(each.dialog) - 1]):
            raise UserError(
                f"{file}: dialogs.{index}.dialog.{each.undisclosed[0]}.answer: only a dialog's last answer may be "
                f"{UNDISCLOSED}. Fill this one in, or end the dialog here."
            )
    return dict(zip(dialog_ids(each.image_id for each in dialogs), dialogs, strict=True))
