"""A comparison of systems, as text in each format, as DataFrames, and as a notebook shows it."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import nan
from typing import TYPE_CHECKING, Any

from mmdialog.reports.compared import Entry, Sweep, System, setting_text
from mmdialog.reports.latex import latex_comment, latex_table, results_table
from mmdialog.reports.notebooks import data_frame, notebook_html
from mmdialog.reports.tables import TextTable, drawn_table, markdown_table, markdown_text, one_line
from mmdialog.scoring.significance import Difference

if TYPE_CHECKING:
    from pandas import DataFrame

_TEST_TITLES = ["difference", "95% interval", "p"]
_SCORES_ACROSS_A_PAGE = 4


@dataclass(frozen=True, repr=False)
class Comparison:
    """What `study` and `compare` return."""

    systems: list[System]
    entries: list[Entry]
    notes: list[str]
    split: str = "test"
    signs: dict[str, int] = field(default_factory=dict)
    """1 for a score that is better when high, and -1 when low. Where that is unknown, the score is absent."""
    has_named_scores: bool = False
    """Scores that the user has named share one LaTeX table, however many they are."""
    sweeps: list[Sweep] = field(default_factory=list)

    @property
    def chosen(self) -> dict[str, dict[str, Any]]:
        """For each variant with a grid, the settings that did best on validation."""
        return {sweep.variant: sweep.points[sweep.chosen] for sweep in self.sweeps}

    def scores(self) -> "DataFrame":
        """A row for each tag, score and system, with the columns of the CSV format."""
        return data_frame({key: nan if each is None else each for key, each in row.items()} for row in self._rows())

    def validation(self) -> "DataFrame":
        """A row for each point of each grid."""
        keys = dict.fromkeys(key for sweep in self.sweeps for key in sweep.points[0])
        rows = (
            {"system": sweep.variant, **point, "score": sweep.score, "mean": value.mean}
            | {"sd": nan if value.spread is None else value.spread, "chosen": place == sweep.chosen}
            for sweep in self.sweeps
            for place, (point, value) in enumerate(zip(sweep.points, sweep.values, strict=True))
        )
        return data_frame(rows, ["system", *keys, "score", "mean", "sd", "chosen"])

    def to_latex(self) -> str:
        """Tabulars for the booktabs package."""
        parts = []
        for title, entries in self._by_tag():
            scores = _scores_in(entries)
            width = len(scores) if self.has_named_scores else _SCORES_ACROSS_A_PAGE
            for start in range(0, len(scores), width):
                shown = [each for each in entries if each.score in scores[start : start + width]]
                parts.append(results_table(title, self._corner(entries), shown, self.signs))
        details = [table for title, entries in self._by_tag() for table in self._tests(title, entries)]
        parts += map(latex_table, [*details, self._sizes(), *map(_validation_table, self.sweeps)])
        return "\n".join([*parts, *map(latex_comment, self.notes)]) + "\n"

    def to_markdown(self) -> str:
        parts = [f"### {markdown_text(table.title)}\n\n{markdown_table(table)}" for table in self._wide_tables()]
        return "\n".join([*parts, *(f"- {markdown_text(note)}" for note in self.notes)]) + "\n"

    def to_csv(self) -> str:
        def as_cell(value: Any) -> Any:
            """A spreadsheet would run a text that starts like a formula."""
            return re.sub(r"^(?=[=+@-])", "'", one_line(value)) if isinstance(value, str) else value

        rows, text = self._rows(), io.StringIO()
        csv.writer(text, lineterminator="\n").writerows([rows[0], *(map(as_cell, row.values()) for row in rows)])
        return text.getvalue()

    def beside_csv(self) -> str:
        """What the CSV has no place for."""
        return "\n".join([*(drawn_table(_validation_table(each)) for each in self.sweeps), *map(one_line, self.notes)])

    def __repr__(self) -> str:
        # A terminal has room for one interval.
        tables = self._narrow_tables(with_intervals=len(self.systems) == 1)
        return "\n".join([*map(drawn_table, tables), *map(one_line, self.notes)])

    def _repr_html_(self) -> str:
        return notebook_html(self._narrow_tables(with_intervals=True), self.notes)

    def _rows(self) -> list[dict[str, Any]]:
        return [
            {"tag": each.tag, "score": each.score, "system": each.system.name, "seeds": len(each.value.by_seed)}
            | {"parameters": each.system.parameters, "mean": each.value.mean, "sd": each.value.spread}
            | dict(zip(["difference", *Difference._fields[1:]], each.difference or [None] * 4, strict=True))
            | dict(zip(["mean_low", "mean_high"], each.interval or [None] * 2, strict=True))
            | {"split": self.split}
            for each in self.entries
        ]

    def _by_tag(self) -> Iterator[tuple[str, list[Entry]]]:
        for tag in dict.fromkeys(each.tag for each in self.entries):
            title = f"Turns tagged {tag}" if tag else "All turns"
            title += " of the validation split" * (self.split == "valid")
            yield title, [each for each in self.entries if each.tag == tag]

    def _corner(self, entries: list[Entry]) -> str:
        """LaTeX has its titles in comments, so this cell tells a reader when the turns are not the whole test's."""
        limits = ", ".join(filter(None, ["validation" * (self.split == "valid"), entries[0].tag]))
        return f"system ({limits})" if limits else "system"

    def _sizes(self) -> TextTable:
        return TextTable(["system", "seeds", "parameters"], [_described(each) for each in self.systems], "Systems")

    def _narrow_tables(self, with_intervals: bool) -> Iterator[TextTable]:
        """A table for each score, because all of them side by side would not fit a screen."""
        yield from [*map(_validation_table, self.sweeps), self._sizes()]
        with_tests = len(self.systems) > 1
        for title, entries in self._by_tag():
            for number, score in enumerate(_scores_in(entries)):
                header = ["system", score, *["its 95% interval"] * with_intervals, *_TEST_TITLES * with_tests]
                rows = [
                    [each.system.name, str(each.value), *[_interval(each)] * with_intervals, *_test(each) * with_tests]
                    for each in entries
                    if each.score == score
                ]
                yield TextTable(header, rows, "" if number else title)

    def _wide_tables(self) -> Iterator[TextTable]:
        """Systems by scores, then the tests."""
        for title, entries in self._by_tag():
            scores = _scores_in(entries)
            cells = {(each.system.name, each.score): str(each.value) for each in entries}
            rows = [
                [*_described(system), *(cells.get((system.name, score), "") for score in scores)]
                for system in self.systems
            ]
            yield TextTable(["system", "seeds", "parameters", *scores], rows, title)
            if tests := [[each.score, each.system.name, *_test(each)] for each in entries if each.difference]:
                yield TextTable(["score", "system", *_TEST_TITLES], tests, self._against(title), labels=2)
        yield from map(_validation_table, self.sweeps)

    def _tests(self, title: str, entries: list[Entry]) -> Iterator[TextTable]:
        for score in _scores_in(entries):
            own = [each for each in entries if each.score == score]
            if any(each.difference or each.value.spread for each in own):
                rows = [[each.system.name, str(each.value), *_test(each)] for each in own]
                yield TextTable([self._corner(entries), score, *_TEST_TITLES], rows, self._against(title))

    def _against(self, title: str) -> str:
        return f"{title}, against {self.systems[0].name}"


def _validation_table(sweep: Sweep) -> TextTable:
    rows = [
        [*map(setting_text, point.values()), str(value), "chosen" * (place == sweep.chosen)]
        for place, (point, value) in enumerate(zip(sweep.points, sweep.values, strict=True))
    ]
    header = [*sweep.points[0], f"validation {sweep.score}", ""]
    return TextTable(header, rows, f"The grid of {sweep.variant}", labels=len(sweep.points[0]))


def _scores_in(entries: list[Entry]) -> list[str]:
    return list(dict.fromkeys(each.score for each in entries))


def _described(system: System) -> list[str]:
    return [system.name, str(len(system.seeds)), f"{system.parameters:,}"]


def _interval(entry: Entry) -> str:
    return "{:z.3f}, {:z.3f}".format(*entry.interval) if entry.interval else ""


def _test(entry: Entry) -> list[str]:
    if entry.difference is None:
        return [""] * len(_TEST_TITLES)
    value, low, high, p = entry.difference
    return [f"{value:+z.4f}", f"{low:+z.4f}, {high:+z.4f}", f"{p:.3f}" if p >= 0.001 else "<0.001"]
