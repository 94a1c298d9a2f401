"""Tables as LaTeX tabulars, with the rules of the booktabs package."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from mmdialog.reports.compared import Entry
from mmdialog.reports.tables import TextTable, one_line

_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa mu nu xi pi rho sigma tau upsilon phi chi psi omega"
_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "±": r"$\pm$"},
        **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
        # At the start of a row, these would be read as arguments of the line break or the rule before it.
        **{"[": "{[}", "*": "{*}"},
        # pdfLaTeX stops at these, and systems are often named by them.
        **{unicodedata.lookup(f"GREEK SMALL LETTER {name}"): f"$\\{name}$" for name in _GREEK.split()},
        **{"λ": r"$\lambda$", "Δ": r"$\Delta$", "≤": r"$\leq$", "≥": r"$\geq$", "\N{MINUS SIGN}": "$-$"},
    }
)
_STARS = {0.01: "$^{**}$", 0.05: "$^{*}$"}
"""By the p-value that a difference stays below."""
_DECIMALS = 3


def results_table(title: str, corner: str, entries: Sequence[Entry], signs: Mapping[str, int]) -> str:
    """Systems by scores. Each mean has its interval below it, stars for its test, and bold type if it is the best."""
    scores = list(dict.fromkeys(each.score for each in entries))
    names = list(dict.fromkeys(each.system.name for each in entries))
    cells = {(each.system.name, each.score): each for each in entries}
    blocks = []
    for name in names:
        own = [cells.get((name, score)) for score in scores]
        means = [_mean(each, _is_best(each, entries, signs)) if each else "--" for each in own]
        intervals = [_interval(each.interval) if each and each.interval else "" for each in own]
        blocks.append(_row([_text(name), *means]) + (f"[-0.3ex]\n{_row(['', *intervals])}" if any(intervals) else ""))
    legend = (
        f"{title}. Means over seeds, with 95% intervals below them. The best are bold. "
        "One star marks p < 0.05 against the first system, and two mark p < 0.01."
    )
    return _tabular(legend, "l" + "c" * len(scores), [corner, *scores], "\n\\addlinespace[0.5ex]\n".join(blocks))


def latex_table(table: TextTable) -> str:
    columns = "l" * table.labels + "r" * (len(table.header) - table.labels)
    return _tabular(table.title, columns, table.header, "\n".join(_row([*map(_text, row)]) for row in table.rows))


def latex_comment(text: str) -> str:
    return f"% {one_line(text)}"


def _tabular(title: str, columns: str, header: Sequence[str], body: str) -> str:
    lines = [r"\toprule", _row([*map(_text, header)]), r"\midrule", body, r"\bottomrule"]
    return "\n".join([latex_comment(title), rf"\begin{{tabular}}{{{columns}}}", *lines, r"\end{tabular}", ""])


def _is_best(entry: Entry, entries: Sequence[Entry], signs: Mapping[str, int]) -> bool:
    """Means that are printed alike are all bold."""
    means = [round(each.value.mean, _DECIMALS) for each in entries if each.score == entry.score]
    if len(means) < 2 or entry.score not in signs:
        return False
    return round(entry.value.mean, _DECIMALS) == (max if signs[entry.score] > 0 else min)(means)


def _mean(entry: Entry, is_best: bool) -> str:
    number = _number(entry.value.mean)
    stars = next((each for level, each in _STARS.items() if entry.difference and entry.difference.p < level), "")
    # The stars take no width, so that the digits of a column stay in line.
    return (rf"\textbf{{{number}}}" if is_best else number) + (rf"\rlap{{{stars}}}" if stars else "")


def _interval(interval: tuple[float, float]) -> str:
    return rf"{{\scriptsize [{', '.join(map(_number, interval))}]}}"


def _number(value: float) -> str:
    return _text(f"{value:z.{_DECIMALS}f}")


def _row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _text(text: str) -> str:
    return re.sub(r"(?<!\S)-(?=\d)", "$-$", one_line(text).translate(_ESCAPES))
