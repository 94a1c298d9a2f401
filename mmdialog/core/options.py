"""Strict options: the base of every recipe section and of every component's settings."""

import builtins
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    NonNegativeInt,
    PositiveFloat,
    ValidationInfo,
    model_validator,
)
from pydantic_core import PydanticCustomError

from mmdialog.core.errors import UserError, did_you_mean


class Stated(str):
    """A string of a recipe that remembers where it was written."""

    place: str
    folder: Path


class Inherited(Stated):
    """A key that outlived a change of `type`. It lapses if the new type has no use for it."""


def _absolute(value: Any) -> Any:
    if not isinstance(value, str | Path):
        return value
    folder = value.folder if isinstance(value, Stated) else Path.cwd()
    return Path(os.path.realpath(folder / os.path.expanduser(value)))


RecipePath = Annotated[Path, BeforeValidator(_absolute)]
"""A path relative to the recipe file that states it, or else to the working folder."""

Dropout = Annotated[float, Field(ge=0, lt=1)]


def refuse(message: str, *path: str | int) -> PydanticCustomError:
    """The error for a validator to raise about a key below the one that it checks."""
    return PydanticCustomError("at_key", "{message}", {"message": message, "path": path})


class Options(BaseModel):
    """Immutable settings that refuse unknown keys. An attribute's docstring is its help text."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
    )

    @model_validator(mode="wrap")
    @classmethod
    def _parse(cls, value: Any, handler: ModelWrapValidatorHandler[Self], info: ValidationInfo) -> Self:
        if isinstance(value, dict):
            if (chosen := cls._class_for(value, info)) is not cls:
                return chosen.model_validate(chosen._usable(value, info), context=info.context)
            fields = cls.model_fields  # Slow to look up, and this runs for every turn of a data set.
            for key in value:
                if key not in fields:
                    raise refuse(f"unknown key. {did_you_mean(str(key), fields)}", str(key))
        return handler(value)

    @classmethod
    def _class_for(cls, value: dict[str, Any], info: ValidationInfo) -> type[Self]:
        return cls

    @classmethod
    def _usable(cls, value: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        return value

    def as_data(self) -> dict[str, Any]:
        """Every setting, defaults included, as plain JSON values."""
        return self.model_dump(mode="json", serialize_as_any=True)


class Block(Options):
    """The options of one component. `type` picks the plugin, and the plugin's own class checks the rest."""

    kind: ClassVar[str]
    type: str

    @classmethod
    def _class_for(cls, value: dict[str, Any], info: ValidationInfo) -> builtins.type[Self]:
        if not cls.model_fields["type"].is_required():
            return cls
        if info.context is None:
            raise refuse(f"pass a {cls.kind}'s Options object here, or read the recipe with `load_recipe`.")
        if "type" not in value:
            names = ", ".join(info.context.names(cls.kind))
            raise refuse(f"this key is required. Choose from: {names}.", "type")
        try:
            chosen: builtins.type[Self] = info.context.find(cls.kind, str(value["type"])).Options
        except UserError as error:
            raise refuse(str(error), "type") from None
        return chosen

    @classmethod
    def _usable(cls, value: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        component = info.context.find(cls.kind, str(value["type"])) if info.context else None
        if getattr(component, "takes_query", None) != "never":
            return value
        return {key: each for key, each in value.items() if not (key == "query" and isinstance(key, Inherited))}


class PartOptions(Block):
    """The options of a component that is a part of the model: an encoder, a fusion, a context or a decoder."""

    learning_rate: PositiveFloat | None = None
    """For this part's weights, in place of `train.learning_rate`. It follows the same schedule."""
    frozen_epochs: NonNegativeInt = 0
    """This part starts to learn only after so many epochs."""


class Component:
    """Something that a recipe can name. Its nested `Options` class gives its kind, name and settings."""

    Options: ClassVar[type[Block]]


def blocks_in(value: object) -> Iterator[Block]:
    """Each component's options within a recipe, or within any part of one."""
    if isinstance(value, Block):
        yield value
    if isinstance(value, Options | dict):
        value = tuple(dict(value).values())
    for each in value if isinstance(value, tuple | list) else ():
        yield from blocks_in(each)
