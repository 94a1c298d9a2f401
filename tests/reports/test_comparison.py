import csv
import io

import pytest
from markdown_it import MarkdownIt

from mmdialog.reports.comparison import Comparison, Entry, System, print_comparison
from mmdialog.scoring.significance import Difference


@pytest.fixture
def printed(capsys):
    def print_as(style, name="new", tag=""):
        old, new = System("old", [1, 2], 1200), System(name, [1], 3400)
        entries = [
            Entry(tag, "rouge_l", old, [0.4, 0.6], None),
            Entry(tag, "rouge_l", new, [0.25], Difference(-0.25, -0.3, -0.2, 0.002)),
        ]
        print_comparison(Comparison([old, new], entries, [f"About {name}."]), style)
        return capsys.readouterr().out

    return print_as


@pytest.mark.parametrize("style", ["table", "markdown", "latex"])
def test_every_table_has_sizes_means_spreads_and_tests(printed, style):
    text = printed(style)
    for part in ("1,200", "0.5000", "0.1414", "-0.2500", "-0.3000, -0.2000", "0.002", "About new."):
        assert part in text


@pytest.mark.parametrize("formula", ["=1+1", "+AF", "-2+3", "@SUM(A1)", "\t=1+1", '=IF(1,"a","b")'])
def test_a_formula_stays_text_in_csv_and_numbers_stay_numbers(printed, formula):
    first, second = csv.DictReader(io.StringIO(printed("csv", formula, formula)))
    assert second["system"] == second["tag"] == f"'{formula.strip()}"
    assert (float(second["difference"]), second["sd"], first["p"]) == (-0.25, "", "")


def test_markup_stays_text_in_markdown(printed):
    name = "<b>a</b> | *b* _c_ `d` [e](f) &amp; \\|\n# g"
    html = MarkdownIt().enable("table").render(printed("markdown", name, name))
    assert html.count("<td>&lt;b&gt;a&lt;/b&gt; | *b* _c_ `d` [e](f) &amp;amp; \\| # g</td>") == 2
    assert not any(tag in html for tag in ("<b>", "<em>", "<code>", "<a ", "<h1>"))


def test_markup_stays_text_in_latex(printed):
    lines = printed("latex", "[a] & 5%\n\\input{x}", "b\n\\input{x}").splitlines()
    assert r"{[}a] \& 5\% \textbackslash{}input\{x\} & 1 & 3,400 & 0.2500 \\" in lines
    assert r"system & seeds & parameters & rouge\_l \\" in lines
    assert all(line.startswith("% ") for line in lines if r"\input" in line)


def test_markup_stays_text_in_the_terminal(printed):
    assert printed("table", "[red]a[/red]").count("[red]a[/red]") == 3
