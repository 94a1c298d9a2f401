"""The human answers to a test file's undisclosed questions, in either of their two layouts."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import Field

from mmdialog import Findings, UserError
from mmdialog.data import read_json
from mmdialog_plugins.avsd.dialog_file import UNDISCLOSED, Record, VideoDialog, VideoId, dialog_ids, parse

_FIX = "Set data.references to the multiref file that was released with the test file."


class _Answers(NamedTuple):
    video: str
    question_number: int
    texts: list[str]


class _Image(Record):
    id: str
    name: Annotated[str, Field(pattern=r"^.+_[0-9]{1,9}$")]


class _Annotation(Record):
    image_id: str
    caption: str


class _CocoFile(Record):
    """DSTC7 and DSTC8: an "image" is a question, named "<video>_<its number>", and its captions are answers."""

    images: list[_Image]
    annotations: list[_Annotation]

    def answers(self) -> list[_Answers]:
        captions = defaultdict(list)
        for annotation in self.annotations:
            captions[annotation.image_id].append(annotation.caption)
        names = [(*image.name.rsplit("_", 1), image.id) for image in self.images]
        return [_Answers(video, int(number), captions[image]) for video, number, image in names]


class _Exchange(Record):
    answer: list[str] | str


class _Dialog(Record):
    image_id: VideoId
    dialog: list[_Exchange]


class _MultiAnswerFile(Record):
    """DSTC10: the test file again, with a list in place of each undisclosed answer."""

    dialogs: list[_Dialog]

    def answers(self) -> list[_Answers]:
        return [
            _Answers(each.image_id, number, exchange.answer)
            for each in self.dialogs
            for number, exchange in enumerate(each.dialog)
            if isinstance(exchange.answer, list)
        ]


def read_references(file: Path, test: Mapping[str, VideoDialog], findings: Findings) -> dict[str, tuple[str, ...]]:
    """The references for the last answer of each test dialog, by the dialog's id."""
    content = read_json(file)
    if isinstance(content, dict) and "dialogs" in content:
        entries = parse(_MultiAnswerFile, content, file, _FIX).answers()
    else:
        entries = parse(_CocoFile, content, file, _FIX).answers()
    unused = dict(zip(dialog_ids(entry.video for entry in entries), entries, strict=True))
    references = {}
    for dialog_id, dialog in test.items():
        if not dialog.undisclosed:
            raise UserError(
                f"{file}: the test dialog '{dialog_id}' has no {UNDISCLOSED} answer for these references to "
                "stand for. Set data.test to the test file that was released with them, or unset data.references."
            )
        entry = unused.pop(dialog_id, None)
        if entry is None or not any(entry.texts):
            raise UserError(f"{file}: there are no references for the test dialog '{dialog_id}'. {_FIX}")
        # The three test sets share most of their videos, but ask different questions about them.
        if entry.question_number != dialog.undisclosed[0]:
            raise UserError(
                f"{file}: the references for '{dialog_id}' answer its question {entry.question_number + 1}, but "
                f"the test file withholds answer {dialog.undisclosed[0] + 1}. {_FIX}"
            )
        references[dialog_id] = tuple(filter(None, entry.texts))
    for dialog_id in unused:
        findings.count("dialogs that have references but are not in the test file", dialog_id)
    return references
