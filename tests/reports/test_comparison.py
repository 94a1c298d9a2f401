import csv
import io

import pytest
from markdown_it import MarkdownIt

from mmdialog.reports.compared import Entry, OverSeeds, System
from mmdialog.reports.comparison import Comparison
from mmdialog.scoring.significance import Difference

FORMATS = {"table": "__repr__", "markdown": "to_markdown", "latex": "to_latex", "csv": "to_csv", "html": "_repr_html_"}


def printed(style, name="new", tag="", sign=1, p=0.002):
    old, new = System("old", [1, 2], 1200), System(name, [1], 3400)
    entries = [
        Entry(tag, "rouge_l", old, OverSeeds([0.4, 0.6]), (-0.1, 1.1), None),
        Entry(tag, "rouge_l", new, OverSeeds([0.25]), (0.2, 0.3), Difference(-0.25, -0.3, -0.2, p)),
    ]
    comparison = Comparison([old, new], entries, [f"About {name}."], signs={"rouge_l": sign} if sign else {})
    return getattr(comparison, FORMATS[style])()


@pytest.mark.parametrize("style", ["table", "markdown", "latex", "html"])
def test_every_table_has_sizes_means_spreads_and_tests(style):
    text = printed(style).replace("$-$", "-")
    for part in ("1,200", "0.5000", "0.1414", "-0.2500", "-0.3000, -0.2000", "0.002", "About new."):
        assert part in text


@pytest.mark.parametrize("formula", ["=1+1", "+AF", "-2+3", "@SUM(A1)", "\t=1+1", '=IF(1,"a","b")'])
def test_a_formula_stays_text_in_csv_and_numbers_stay_numbers(formula):
    first, second = csv.DictReader(io.StringIO(printed("csv", formula, formula)))
    assert second["system"] == second["tag"] == f"'{formula.strip()}"
    assert (float(second["difference"]), second["sd"], first["p"]) == (-0.25, "", "")


def test_markup_stays_text_in_markdown():
    name = "<b>a</b> | *b* _c_ `d` [e](f) &amp; \\|\n# g"
    html = MarkdownIt().enable("table").render(printed("markdown", name, name))
    assert html.count("<td>&lt;b&gt;a&lt;/b&gt; | *b* _c_ `d` [e](f) &amp;amp; \\| # g</td>") == 2
    assert not any(tag in html for tag in ("<b>", "<em>", "<code>", "<a ", "<h1>"))


def test_markup_stays_text_in_latex():
    lines = printed("latex", "[a] & 5%\n\\input{x}", "b\n\\input{x}").splitlines()
    assert r"{[}a] \& 5\% \textbackslash{}input\{x\} & 1 & 3,400 \\" in lines
    assert r"system (b \textbackslash{}input\{x\}) & rouge\_l \\" in lines
    assert all(line.startswith("% ") for line in lines if r"\input" in line)


def test_markup_stays_text_in_the_terminal():
    assert printed("table", "[red]a[/red]").count("[red]a[/red]") == 3


def test_markup_stays_text_in_a_notebook():
    html = printed("html", "<b>$1 or $2</b>")
    assert "<td>&lt;b&gt;<span>$</span>1 or <span>$</span>2&lt;/b&gt;</td>" in html
    assert "<b>" not in html


@pytest.mark.parametrize(
    ("sign", "p", "old", "new"),
    [
        (1, 0.002, r"\textbf{0.500}", r"0.250\rlap{$^{**}$}"),
        (-1, 0.03, "0.500", r"\textbf{0.250}\rlap{$^{*}$}"),
        (None, 0.05, "0.500", "0.250"),
    ],
)
def test_latex_has_booktabs_rules_intervals_stars_and_the_best_in_bold(sign, p, old, new):
    assert printed("latex", "λ=1", sign=sign, p=p).splitlines()[1:12] == [
        r"\begin{tabular}{lc}",
        r"\toprule",
        r"system & rouge\_l \\",
        r"\midrule",
        rf"old & {old} \\[-0.3ex]",
        r" & {\scriptsize [$-$0.100, 1.100]} \\",
        r"\addlinespace[0.5ex]",
        rf"$\lambda$=1 & {new} \\[-0.3ex]",
        r" & {\scriptsize [0.200, 0.300]} \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]
