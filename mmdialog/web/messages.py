"""What the chat API takes and gives, and its limits. The OpenAPI schema is made from these."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ModelWrapValidatorHandler, NonNegativeInt, model_validator

from mmdialog.assistant.reply import ScoredItem, ShownFilter
from mmdialog.core.dialog import MAX_NEGATIVES, Dialog, Turn
from mmdialog.core.options import refuse


class Limits(BaseModel):
    """The most that a request may hold."""

    body_bytes: int = 64_000_000
    turns: int = 200
    text_characters: int = 4000
    photos_per_turn: int = 4
    items_per_turn: int = 100
    photos: int = 64
    items: int = 1000
    pixels: int = 500_000_000
    """Of all its photos together."""
    frames: int = 10_000
    """Of one stream."""


LIMITS = Limits()

_DEEPEST, _LONGEST_KEY, _LONGEST_WORDS = 6, 500, 100_000

_Text = Annotated[str, Field(max_length=LIMITS.text_characters)]
# Ids may be quoted in the server's log, so they hold nothing that a terminal would obey.
_Id = Annotated[str, Field(max_length=500, pattern=r"^[^\x00-\x1f\x7f-\x9f]*$")]
_Upload = Annotated[str, Field(json_schema_extra={"contentEncoding": "base64"})]


class SentTurn(Turn):
    """What one speaker says and shows."""

    text: _Text = ""
    images: tuple[_Upload, ...] = Field(default=(), max_length=LIMITS.photos_per_turn)
    """The speaker's own photos: each file's bytes in base64."""
    items: tuple[_Id, ...] = Field(default=(), max_length=LIMITS.items_per_turn)
    """Ids of the catalog products shown, in order."""


class SentDialog(Dialog):
    """The whole conversation so far: a line of a JSONL file, with each file's bytes in place of its name."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"turns": [{"speaker": "user", "text": "Hello"}]}]})

    id: _Id = ""
    turns: tuple[SentTurn, ...] = Field(max_length=LIMITS.turns, fail_fast=True)
    texts: dict[_Id, _Text] = Field(default={}, max_length=16)
    """Named texts, such as a caption."""
    streams: dict[_Id, _Upload] = Field(default={}, max_length=16)
    """Named `.npy` files of shape (time, width), in base64."""
    clip: _Upload = ""
    """A video file in base64."""
    example: NonNegativeInt | None = None
    """The position of one of `about`'s examples. Its streams stand in for those that are not sent."""

    @model_validator(mode="wrap")
    @classmethod
    def _within_limits(cls, value: Any, handler: ModelWrapValidatorHandler[Self]) -> Self:
        _check_shape(value)
        dialog = handler(value)
        for key, name, most in ("images", "photos", LIMITS.photos), ("items", "items", LIMITS.items):
            if sum(len(getattr(turn, key)) for turn in dialog.turns) > most:
                raise refuse(f"a conversation may have at most {most:,} {name}. Start a new one.", "turns")
        return dialog


def _check_shape(value: object, *path: str | int) -> None:
    """Pydantic copies a wrong value several times, and describes each wrong entry. This refuses what would be dear."""
    if isinstance(value, str) and len(value) > _LONGEST_WORDS and not value.isascii():
        raise refuse("this is too long for a text, and is not a file in base64.", *path)
    if isinstance(value, list | dict):
        if len(value) > MAX_NEGATIVES or len(path) > _DEEPEST:
            raise refuse("this has too many entries, or lies too deep, to be part of a dialog.", *path)
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            if len(str(key)) > _LONGEST_KEY:
                raise refuse(f"a key may have at most {_LONGEST_KEY} characters.", *path, f"{key:.20}...")
            _check_shape(each, *path, key)


class Answer(BaseModel):
    """What `mmdialog predict` prints."""

    id: str
    text: str
    items: list[ScoredItem]
    suggestions: list[str] = []
    """A few messages that the user might send next."""
    filters: list[ShownFilter] = []
    """Those in force. Sending `remove` as the next message lifts one."""
    notes: list[str] = []
    """What the user should know, such as that only a part of their message was read."""


class Problem(BaseModel):
    detail: str
