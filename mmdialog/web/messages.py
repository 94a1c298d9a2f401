"""What the chat API takes and gives, and its limits. The OpenAPI schema is made from these."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt

from mmdialog.assistant.reply import ScoredItem, ShownFilter
from mmdialog.core.dialog import Dialog, Turn


class Limits(BaseModel):
    """The most that a request may hold."""

    body_bytes: int = 64_000_000
    turns: int = 200
    text_characters: int = 4000
    photos_per_turn: int = 4
    items_per_turn: int = 100


LIMITS = Limits()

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
    turns: tuple[SentTurn, ...] = Field(max_length=LIMITS.turns)
    texts: dict[_Id, _Text] = Field(default={}, max_length=16)
    """Named texts, such as a caption."""
    streams: dict[_Id, _Upload] = Field(default={}, max_length=16)
    """Named `.npy` files of shape (time, width), in base64."""
    clip: _Upload = ""
    """A video file in base64."""
    example: NonNegativeInt | None = None
    """The position of one of `about`'s examples. Its streams stand in for those that are not sent."""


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
