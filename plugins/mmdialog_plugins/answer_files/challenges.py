"""The submissions and the files of references of the DSTC challenges on AVSD."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from mmdialog import UserError
from mmdialog.data import checked_record, read_json
from mmdialog_plugins.answer_files.answer import Answer

UNDISCLOSED = "__UNDISCLOSED__"


def challenge_answers(file: Path, keys: Collection[str]) -> Iterator[Answer] | None:
    if "dialogs" in keys:
        return _avsd_answers(checked_record(read_json(file), _AvsdFile, file))
    if "annotations" in keys:
        return _coco_answers(checked_record(read_json(file), _CocoFile, file), file)
    return None


class _Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _AvsdTurn(_Record):
    answer: str | tuple[str, ...]


class _AvsdDialog(_Record):
    image_id: str
    dialog: list[_AvsdTurn]


class _AvsdFile(_Record):
    dialogs: list[_AvsdDialog]


class _CocoImage(_Record):
    id: str
    name: str


class _CocoCaption(_Record):
    image_id: str
    caption: str


class _CocoFile(_Record):
    images: list[_CocoImage]
    annotations: list[_CocoCaption]


def _avsd_answers(content: _AvsdFile) -> Iterator[Answer]:
    last_turns_only = all(len(video.dialog) == 1 for video in content.dialogs)
    # DSTC10 lists six references for the scored turn. The turns before it are only its history.
    has_lists = any(isinstance(turn.answer, tuple) for video in content.dialogs for turn in video.dialog)
    seen: Counter[str] = Counter()
    for video in content.dialogs:
        dialog = video.image_id + _repeat_suffix(video.image_id, seen)
        for number, turn in enumerate(video.dialog):
            position = None if last_turns_only else 2 * number + 1
            if isinstance(turn.answer, tuple):
                yield Answer(None, turn.answer, dialog, position)
            elif not has_lists or turn is video.dialog[-1]:
                withheld = UNDISCLOSED if UNDISCLOSED in turn.answer else ""
                yield Answer(turn.answer, (turn.answer,), dialog, position, withheld=withheld)


def _coco_answers(content: _CocoFile, file: Path) -> Iterator[Answer]:
    """The references of DSTC7 and DSTC8, where an "image" named `<video>_<k>` is answer k."""
    captions: dict[str, list[str]] = {}
    for annotation in content.annotations:
        captions.setdefault(annotation.image_id, []).append(annotation.caption)
    seen: Counter[str] = Counter()
    for image in content.images:
        if not (name := re.fullmatch(r"(.+)_([0-9]{1,9})", image.name)) or image.id not in captions:
            raise UserError(f"{file}: the image '{image.name}' needs a caption, and a name like <video>_<turn>.")
        dialog = name[1] + _repeat_suffix(image.name, seen)
        yield Answer(None, tuple(captions[image.id]), dialog, 2 * int(name[2]) + 1)


def _repeat_suffix(name: str, seen: Counter[str]) -> str:
    seen[name] += 1
    return f"#{seen[name]}" if seen[name] > 1 else ""
