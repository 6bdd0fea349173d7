"""Formulas that Jupyter draws are drawn in our pages too."""

import pytest
from bs4 import BeautifulSoup

from autograde.reports.formulas import mathml
from autograde.reports.prose import markdown


@pytest.mark.parametrize(
    ("tex", "shown"),
    [
        (r"\arg\max_c N", "arg maxcN"),
        (r"\operatorname*{arg\,min}_w x", "arg minwx"),
        (r"\mathbf x \cdot \boldsymbol\mu + \mathbf{1}", "𝐱·𝝁+𝟏"),
        (r"\text{tf\_idf < 50\% \& more}", "tf_idf < 50% & more"),
        (r"\Big\| x \Big\| \big\{ y \big\}", "‖x‖{y}"),
        (r"\text{if $x_1$ is}", "if x1 is"),
        (r"\begin{align}a &= b \label{one} \nonumber\end{align}", "a=b"),
    ],
)
def test_common_tex_is_drawn(tex, shown):
    assert " ".join(BeautifulSoup(mathml(tex, True), "html.parser").text.split()) == shown


def test_a_students_macro_is_not_expanded():
    assert mathml(r"\def\a{\a\a}\a", False) == r"<code>$\def\a{\a\a}\a$</code>"


def test_amounts_of_money_are_no_formula():
    assert markdown("It costs $5 and $10.").strip() == "<p>It costs $5 and $10.</p>"
    assert markdown("Use $2^k$ folds, or $10$, or 3$\\times$3.").count("<math") == 3
    assert markdown("From $5-$10, or $20 if $n$ is large.").count("<math") == 1


@pytest.mark.parametrize("row", ["| $P(A|B)$ | 3 |", "|$|x| + 1$|3|", "| $5 | $3 |", "|$5|$3|"])
def test_only_a_bar_outside_a_formula_ends_a_tables_cell(row):
    table = BeautifulSoup(markdown(f"| a | b |\n|-|-|\n{row}"), "html.parser")
    assert table.select("td")[1].text.strip("$") == "3"
