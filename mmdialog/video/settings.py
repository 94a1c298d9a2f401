"""What decides a stream's features. It is saved beside them, and with every run that is trained on them."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PositiveFloat

from mmdialog.core.files import read_versioned, write_json
from mmdialog.core.options import Options
from mmdialog.nn.backbone import BackboneOptions

FORMAT = 1
"""Raise this when the same settings would give other features."""
SETTINGS_NAME = "extractor.json"

# Only timm's own names pass, so a stranger's settings cannot point it at a hub or a folder.
TimmName = Annotated[str, AfterValidator(lambda name: BackboneOptions(backbone=name).backbone)]


class _Stream(Options):
    rate: float = Field(ge=0.1, le=30)
    """Rows for each second of the clip."""


class AppearanceSettings(_Stream):
    kind: Literal["appearance"] = "appearance"
    model: TimmName
    weights: str
    """Where they came from: `pretrained`, or the digest of the user's own file."""
    size: int = Field(ge=8, le=1024)
    crop: Annotated[float, Field(ge=0.5, le=1.5)] | None
    """How much of the shorter side the central square takes. None squeezes the whole frame into it."""
    interpolation: Literal["bilinear", "bicubic"]
    mean: tuple[float, float, float]
    std: tuple[PositiveFloat, PositiveFloat, PositiveFloat]


class MotionSettings(_Stream):
    kind: Literal["motion"] = "motion"


class AudioSettings(_Stream):
    kind: Literal["audio"] = "audio"


Settings = AppearanceSettings | MotionSettings | AudioSettings


class _Saved(Options):
    format: int = FORMAT
    settings: Settings = Field(discriminator="kind")


def read_settings(file: Path) -> Settings:
    return read_versioned(file, _Saved, FORMAT).settings


def write_settings(file: Path, settings: Settings) -> None:
    write_json(file, _Saved(settings=settings).as_data())


def weights_beside(settings_file: Path) -> Path:
    return settings_file.with_suffix(".safetensors")
