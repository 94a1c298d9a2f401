"""The fields that are read from MMD's JSON files. Any of them may be absent, null or empty."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, RootModel, ValidationError, model_validator

from mmdialog import UserError
from mmdialog.data import read_json


def _parts(value: Any) -> tuple[str, ...]:
    """The distinct strings in a value, however it is nested."""
    if isinstance(value, dict):
        value = list(value.values())
    parts: list[str] = []
    for member in value if isinstance(value, list) else [value]:
        if isinstance(member, str):
            parts.append(member.strip())
        elif member is not None:
            parts += _parts(member) if isinstance(member, dict | list) else [str(member)]
    return tuple(dict.fromkeys(filter(None, parts)))


def _text(value: Any) -> str:
    return value.strip() if isinstance(value, str) else ", ".join(_parts(value))


# The constraint makes pydantic refuse half of a surrogate pair, which could not be stored.
_Storable = Annotated[str, Field(min_length=0)]
_Text = Annotated[_Storable, BeforeValidator(_text)]
_Urls = Annotated[tuple[_Storable, ...], BeforeValidator(lambda value: () if value is None else _parts(value))]


class _Record(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _empty_means_absent(cls, value: Any) -> Any:
        return value or {}


class Utterance(_Record):
    nlg: _Text = ""
    images: _Urls = ()
    false_images: _Urls = Field((), alias="false images")


class TurnRecord(_Record):
    speaker: _Text = ""
    question_type: _Text = Field("", alias="question-type")
    utterance: Utterance = Utterance()


class DialogRecord(RootModel[list[TurnRecord]]):
    pass


class ProductRecord(_Record):
    name: _Text = ""
    taxonomy: _Text = ""
    image_filename: _Urls = ()
    image_filename_all: _Urls = ()
    color: _Text = ""
    color_name: _Text = ""
    material: _Text = ""
    style: _Text = ""
    fit: _Text = ""
    length: _Text = ""
    care: _Text = ""
    price: _Text = ""
    currency: _Text = ""
    url: _Text = ""


def read_record[Model: BaseModel](file: Path, model: type[Model]) -> Model:
    try:
        return model.model_validate(read_json(file))
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])) or "the top level"
        raise UserError(f"{file}: this is not in MMD's format, at {place}: {problem['msg']}.") from None
    except RecursionError:
        raise UserError(f"{file}: this is not in MMD's format: it is nested too deeply.") from None
