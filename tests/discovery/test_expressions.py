"""Formulas as text, and their poles."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sccdb.physics.base import Range
from sccdb.zoo.discovery.expression import Expression, apply, number, parse
from sccdb.zoo.discovery.operators import OPERATORS

UNARY = [name for name, operator in OPERATORS.items() if operator.apply.nin == 1]
trees = st.recursive(
    st.sampled_from(["A", "B"]).map(Expression) | st.floats(-1e6, 1e6).map(number),
    lambda inner: (
        st.builds(apply, st.sampled_from(UNARY), inner)
        | st.builds(apply, st.sampled_from("+-*/"), inner, inner)
    ),
    max_leaves=6,
)
ranges = st.lists(st.integers(-50, 50), min_size=2, max_size=2).map(lambda e: Range(*sorted(e)))


@given(trees)
def test_the_text_gives_back_the_same_tree(tree):
    assert parse(str(tree)) == tree


@given(trees, ranges, ranges)
def test_finite_bounds_hold_every_value(tree, a, b):
    low, high = tree.bounds({"A": a, "B": b})
    grid = dict(zip("AB", np.meshgrid(np.linspace(*a, 21), np.linspace(*b, 21)), strict=True))
    values = tree.value(grid)
    assert (
        np.isnan(low)
        or ((values >= low - 1e-9 * abs(low)) & (values <= high + 1e-9 * abs(high))).all()
    )


@given(st.text("AB12 .e+-*/^()_,[]'lnxp", max_size=12))
def test_any_text_is_a_formula_or_a_value_error(text):
    try:
        tree = parse(text)
    except ValueError:
        return
    assert parse(str(tree)) == tree


def test_values_and_latex_are_as_worked_by_hand():
    tree = parse("-A^2 + 1.5e-05*(A - B)/sqrt(B) - ln(A*B)")
    assert tree.value({"A": 3.0, "B": 4.0}) == pytest.approx(-9 - 0.75e-5 - 2.48490665)
    assert tree.latex({"B": r"\mathrm{B}"}) == (
        r"-{A}^{2} + \frac{1.5 \times 10^{-5} \, \left(A - \mathrm{B}\right)}{\sqrt{\mathrm{B}}}"
        r" - \ln\left(A \, \mathrm{B}\right)"
    )


@pytest.mark.parametrize(
    "text",
    [
        "print(1)",
        "A.real",
        "ln.A",
        "A^3",
        "9^9^9",
        "A if B else 1",
        "1e999",
        "True",
        "2j",
        "",
        "-" * 500 + "1",
    ],
    ids=lambda text: text[:14],
)
def test_nothing_but_arithmetic_is_read(text):
    with pytest.raises(ValueError, match="formula"):
        parse(text)


@pytest.mark.parametrize(
    ("text", "has_pole"),
    [
        ("exp(D/T)/(X - sqrt(X) - D)", True),
        ("X^2/(T - D)", True),
        ("ln(D)", True),
        ("1/(D + 0.01)", True),
        ("(X - D/T)/ln(X + D)", False),
    ],
)
def test_the_poles_of_the_published_formula_are_found(text, has_pole):
    domain = {"X": Range(10.38, 30.319), "T": Range(673.15, 923.15), "D": Range(0, 8000)}
    assert np.isnan(parse(text).bounds(domain)[0]) == has_pole
