"""A comparison of systems as a terminal table, Markdown, CSV or LaTeX."""

import csv
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import fmean, stdev

from mmdialog.core.printing import printable
from mmdialog.reports.tables import TextTable, print_table
from mmdialog.scoring.significance import Difference

_TEST_TITLES = ["difference", "95% interval", "p"]
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "±": r"$\pm$"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
    # At the start of a row, these would be read as arguments of the line break before it.
    **{"[": "{[}", "*": "{*}"},
}


@dataclass(frozen=True)
class System:
    name: str
    seeds: list[int]
    parameters: int


@dataclass(frozen=True)
class Entry:
    """One score of one system, on the turns with a tag or (with no tag) on all."""

    tag: str
    score: str
    system: System
    by_seed: list[float]
    difference: Difference | None
    """This system less the first."""

    @property
    def mean(self) -> float:
        return fmean(self.by_seed)

    @property
    def spread(self) -> float | None:
        """The sample standard deviation over seeds."""
        return stdev(self.by_seed) if len(self.by_seed) > 1 else None


@dataclass(frozen=True)
class Comparison:
    systems: list[System]
    entries: list[Entry]
    notes: list[str]


def print_comparison(comparison: Comparison, style: str) -> None:
    printers = {"table": _print_terminal, "markdown": _print_markdown, "csv": _print_csv, "latex": _print_latex}
    printers[style](comparison)


def _print_terminal(comparison: Comparison) -> None:
    print_table(TextTable(["system", "seeds", "parameters"], [_described(each) for each in comparison.systems]))
    for title, entries in _by_tag(comparison):
        print(_one_line(title))
        # A table for each score, because all of them side by side would not fit a terminal.
        for score in dict.fromkeys(each.score for each in entries):
            rows = [[each.system.name, _mean(each), *_test(each)] for each in entries if each.score == score]
            print_table(TextTable(["system", score, *_TEST_TITLES], rows))
    print("\n".join(map(_one_line, comparison.notes)))


def _print_markdown(comparison: Comparison) -> None:
    def escape(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|&~$#]", r"\\\g<0>", _one_line(text))

    for title, table, labels in _paper_tables(comparison):
        header, *rows = _escaped(table, escape)
        rule = ["---"] * labels + ["---:"] * (len(header) - labels)
        print(f"### {escape(title)}\n", *(f"| {' | '.join(row)} |" for row in [header, rule, *rows]), "", sep="\n")
    print("\n".join(f"- {escape(note)}" for note in comparison.notes))


def _print_latex(comparison: Comparison) -> None:
    def escape(text: str) -> str:
        return _one_line(text).translate(str.maketrans(_LATEX))

    for title, table, labels in _paper_tables(comparison):
        header, *rows = (" & ".join(row) + r" \\" for row in _escaped(table, escape))
        begin = rf"\begin{{tabular}}{{{'l' * labels}{'r' * (len(table.header) - labels)}}}"
        body = [r"\hline", header, r"\hline", *rows, r"\hline"]
        print(f"% {_one_line(title)}", begin, *body, r"\end{tabular}", "", sep="\n")
    print("\n".join(f"% {_one_line(note)}" for note in comparison.notes))


def _print_csv(comparison: Comparison) -> None:
    def as_text(cell: str) -> str:
        """A spreadsheet would run a cell that starts like a formula."""
        return re.sub(r"^(?=[=+@-])", "'", _one_line(cell))

    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["tag", "score", "system", "seeds", "parameters", "mean", "sd", "difference", "low", "high", "p"])
    for each in comparison.entries:
        labels = map(as_text, (each.tag, each.score, each.system.name))
        numbers = len(each.by_seed), each.system.parameters, each.mean, each.spread
        writer.writerow([*labels, *numbers, *(each.difference or [None] * len(Difference._fields))])
    print("\n".join(map(_one_line, comparison.notes)), file=sys.stderr)


def _paper_tables(comparison: Comparison) -> Iterator[tuple[str, TextTable, int]]:
    """Systems by scores, then the tests. Each has a title, and a count of the label columns before its numbers."""
    for title, entries in _by_tag(comparison):
        scores = list(dict.fromkeys(each.score for each in entries))
        cells = {(each.system.name, each.score): _mean(each) for each in entries}
        rows = [
            [*_described(system), *(cells.get((system.name, score), "") for score in scores)]
            for system in comparison.systems
        ]
        yield title, TextTable(["system", "seeds", "parameters", *scores], rows), 1
        if tests := [[each.score, each.system.name, *_test(each)] for each in entries if each.difference]:
            yield (
                f"{title}, against {comparison.systems[0].name}",
                TextTable(["score", "system", *_TEST_TITLES], tests),
                2,
            )


def _by_tag(comparison: Comparison) -> Iterator[tuple[str, list[Entry]]]:
    for tag in dict.fromkeys(each.tag for each in comparison.entries):
        yield f"Turns tagged {tag}" if tag else "All turns", [each for each in comparison.entries if each.tag == tag]


def _described(system: System) -> list[str]:
    return [system.name, str(len(system.seeds)), f"{system.parameters:,}"]


def _mean(entry: Entry) -> str:
    return f"{entry.mean:.4f}" if entry.spread is None else f"{entry.mean:.4f} ± {entry.spread:.4f}"


def _test(entry: Entry) -> list[str]:
    if entry.difference is None:
        return [""] * len(_TEST_TITLES)
    value, low, high, p = entry.difference
    return [f"{value:+z.4f}", f"{low:+z.4f}, {high:+z.4f}", f"{p:.3f}" if p >= 0.001 else "<0.001"]


def _escaped(table: TextTable, escape: Callable[[str], str]) -> list[list[str]]:
    return [[escape(cell) for cell in row] for row in [table.header, *table.rows]]


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))
