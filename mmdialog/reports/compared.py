"""What a comparison finds: each system's scores and tests, and what each sweep chose."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from mmdialog.scoring.significance import Difference


@dataclass(frozen=True)
class System:
    name: str
    seeds: list[int]
    parameters: int
    folders: list[Path] = field(default_factory=list)
    """Its runs, one for each seed."""


@dataclass(frozen=True)
class OverSeeds:
    by_seed: list[float]

    @property
    def mean(self) -> float:
        return fmean(self.by_seed)

    @property
    def spread(self) -> float | None:
        """The sample standard deviation."""
        return stdev(self.by_seed) if len(self.by_seed) > 1 else None

    def __str__(self) -> str:
        return f"{self.mean:.4f}" if self.spread is None else f"{self.mean:.4f} ± {self.spread:.4f}"


@dataclass(frozen=True)
class Entry:
    """One score of one system, on the turns with a tag or (with no tag) on all."""

    tag: str
    score: str
    system: System
    value: OverSeeds
    interval: tuple[float, float] | None
    """The 95% interval of the mean."""
    difference: Difference | None
    """This system less the first."""


@dataclass(frozen=True)
class Sweep:
    """The points of one variant's grid, each with its validation score."""

    variant: str
    score: str
    points: list[dict[str, Any]]
    """Each point's settings, by the grid's keys."""
    values: list[OverSeeds]
    chosen: int
    """A place in `points`."""


def setting_text(value: Any) -> str:
    """A value of a grid, as a study file could write it."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def point_text(point: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}={setting_text(value)}" for key, value in point.items())
