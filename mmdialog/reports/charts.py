"""The geometry of the report's charts. The template draws it, so that every label is escaped text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mmdialog.core.decoders import Curve
from mmdialog.reports.tested_epoch import find_tested_epoch, phases_of
from mmdialog.runs.checkpoint import EpochRecord
from mmdialog.scoring.results import Results

Point = tuple[float, float]


class Line(NamedTuple):
    name: str
    points: Sequence[Point]


class Axis:
    """Round ticks that cover some values."""

    def __init__(self, values: Sequence[float], smallest_step: float = 0.0) -> None:
        low, high = min(values), max(values)
        rough = max((high - low) / 5, abs(high) / 1000, smallest_step) or 1.0
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
        if first == last:
            first, last = first - 1, last + 1
        self.ticks = [step * count for count in range(first, last + 1)]

    def share(self, value: float) -> float:
        """0 at the first tick, and 1 at the last."""
        return (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])


@dataclass(frozen=True)
class LineChart:
    title: str
    x_name: str
    x: Axis
    y: Axis
    lines: Sequence[Line]
    chosen: float | None = None
    """A value of x to mark."""


class Bar(NamedTuple):
    label: str
    value: float
    floor: float | None


def learning_curves(history: Sequence[EpochRecord]) -> list[LineChart]:
    """A chart for each loss term, over the epochs that have it. Lines break where a phase changes the objective."""
    if not (tested := find_tested_epoch(history)):
        return []
    charts = []
    for term in dict.fromkeys(term for record in history for term in (*record.train, *record.valid)):
        lines = [
            Line(name, points)
            for split, name in (("train", "training"), ("valid", "validation"))
            for records in phases_of(history)
            if (points := _finite([(each.epoch, getattr(each, split).get(term)) for each in records]))
        ]
        if lines:
            epochs, losses = zip(*(point for line in lines for point in line.points), strict=True)
            title = "total loss" if term == "loss" else term
            x = Axis([*epochs, tested.kept.epoch], smallest_step=1)
            charts.append(LineChart(title, "epoch", x, Axis(losses), lines, tested.kept.epoch))
    return charts


def reranker_chart(curve: Curve | None) -> LineChart | None:
    if not curve or not (points := _finite(curve.points)):
        return None
    settings, scores = zip(*points, strict=True)
    lines = [Line("validation", points)]
    return LineChart(curve.score, curve.setting, Axis(settings), Axis(scores), lines, curve.chosen)


def headlines(results: Results) -> list[Bar]:
    return [Bar(name, results.test[name], results.floors.get(name)) for name in results.headlines]


def bars_by_tag(results: Results) -> dict[str, list[Bar]]:
    """For each headline score, a bar for each tag that has it."""
    charts: dict[str, list[Bar]] = {}
    for name in results.headlines:
        for tag, scores in results.by_tag.items():
            if name in scores:
                charts.setdefault(name, []).append(Bar(tag, scores[name], results.floors_by_tag.get(tag, {}).get(name)))
    return charts


def _finite(points: Sequence[tuple[float, float | None]]) -> list[Point]:
    return [(x, y) for x, y in points if y is not None and math.isfinite(y)]
