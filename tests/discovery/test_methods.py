"""SISSO, TCLR, SHAP and the statistics of heats, each against an independent answer."""

import itertools

import numpy as np
import pytest
import xgboost
from scipy.stats import linregress

from sccdb.physics.base import Range
from sccdb.zoo.discovery import sisso, tclr, tree_shap
from sccdb.zoo.discovery.attribution import Boosting
from sccdb.zoo.discovery.equivalent import partners
from sccdb.zoo.discovery.expression import parse
from sccdb.zoo.discovery.scatter import Scatter


def uniform(names, rows=120, seed=0):
    return dict(
        zip(names, np.random.default_rng(seed).uniform(1, 5, (len(names), rows)), strict=True)
    )


def space(symbols, **options):
    return sisso.Space(symbols, dict.fromkeys(symbols, Range(1, 5)), **options)


def test_sisso_recovers_a_planted_formula():
    planted, symbols = parse("2 + 3*A*B/(C + D) - 1.5*A/B"), uniform("ABCD")
    fit = sisso.search(space(symbols).expand(["+", "-", "*", "/"]), planted.value(symbols))[-1]
    elsewhere = {name: 10 * values for name, values in uniform("ABCD", seed=1).items()}
    np.testing.assert_allclose(fit.expression.value(elsewhere), planted.value(elsewhere))


@pytest.mark.parametrize("depth", [1, 4, 5])
def test_the_interaction_values_are_xgboosts_own(depth):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(80, 6)).round(1)
    table = xgboost.DMatrix(x, x[:, 0] * x[:, 1] + rng.normal(size=80))
    booster = xgboost.train({"max_depth": depth, "base_score": 0, "nthread": 1}, table, 12)
    pairs, base = tree_shap.interactions(booster, x, depth)
    expected = booster.predict(table, pred_interactions=True)
    np.testing.assert_allclose(pairs, expected[:, :-1, :-1], atol=1e-5)
    assert base == pytest.approx(expected[0, -1, -1], abs=1e-5)


def test_the_sparse_fit_is_the_best_of_all_subsets():
    symbols, rng = uniform("ABCDEFG", 30), np.random.default_rng(2)
    y, weights = rng.normal(size=30), rng.uniform(0.1, 1, 30)

    def error(names):
        design = np.column_stack([np.ones(30), *map(symbols.get, names)]) * weights[:, None] ** 0.5
        return np.sqrt(np.linalg.lstsq(design, y * weights**0.5)[1][0] / weights.sum())

    for size, fit in enumerate(sisso.search(space(symbols), y, 4, 7, weights), 1):
        assert fit.rmse == pytest.approx(min(map(error, itertools.combinations(symbols, size))))
    assert size == 4


def test_a_pole_between_the_tests_is_refused_however_well_it_fits():
    symbols = uniform("AB", 400)
    symbols = {name: v[np.abs(symbols["A"] - symbols["B"]) > 1] for name, v in symbols.items()}
    expanded = space(symbols).expand()
    assert sisso.search(expanded, 1 / (symbols["A"] - symbols["B"]), 1)[0].rmse > 1e-3
    grid = dict(zip("AB", np.meshgrid(*[np.linspace(1, 5, 9)] * 2), strict=True))
    assert all(np.isfinite(expanded.expression(i).value(grid)).all() for i in range(len(expanded)))


def test_only_like_units_are_added():
    expanded = space(uniform("ABT"), units={"A": "wt%", "B": "wt%", "T": "K"}).expand(
        ["+", "/", "exp"]
    )
    texts = {str(expanded.expression(i)) for i in range(len(expanded))}
    assert {"A + B", "exp(A/B)", "A/T + B/T"} <= texts
    assert not {"A + T", "exp(A)", "exp(A/T)"} & texts


def test_tclr_finds_two_regimes_and_their_slopes():
    symbols = uniform("zAB")
    z, high = symbols["z"], symbols["A"] > 3
    y = np.where(high, 20 + 2 * z, 0.5 * z) + np.random.default_rng(1).normal(0, 0.05, len(z))
    for leaf, side in zip(tclr.grow(z, y, symbols), (~high, high), strict=True):
        line = linregress(z[side], y[side])
        assert leaf.passed and leaf.rows.tolist() == np.flatnonzero(side).tolist()
        assert (leaf.slope, leaf.error, leaf.rho) == pytest.approx(
            (line.slope, line.stderr, line.rvalue)
        )
        assert leaf.rule.startswith("A > " if side is high else "A ≤ ")


def test_tclr_keeps_to_its_three_limits():
    symbols = uniform("zAB")
    y = np.random.default_rng(1).normal(size=120)
    leaves = tclr.grow(symbols["z"], y, symbols)
    assert min(len(leaf.rows) for leaf in leaves) == 3
    assert sorted(np.concatenate([leaf.rows for leaf in leaves])) == list(range(120))
    assert {(leaf.passed, abs(leaf.rho) >= 0.9) for leaf in leaves} == {
        (True, True),
        (False, False),
    }
    assert len(tclr.grow(symbols["z"], y, symbols, gain=0.9)) == 1
    assert len(tclr.grow(symbols["z"], symbols["z"] + 0.3 * y, symbols)) == 1


def test_joint_shap_values_give_the_planted_rates_of_exchange():
    symbols = uniform(["Cr", "Si", "Mn", "T"], 300)
    y = 5 * symbols["T"] - symbols["Cr"] - 2 * symbols["Si"] + 0.5 * symbols["Mn"]
    shap = Boosting(symbols, y, 0).explain(list(symbols), np.ones(300, bool), {"T": symbols["T"]})
    np.testing.assert_allclose(shap.base + sum(map(shap.total, symbols)), y[shap.rows], atol=0.5)
    for base, expected in (("Cr", {"Si": 2, "Mn": -0.5}), ("Si", {"Cr": 0.5, "Mn": -0.25})):
        found = {p.name: p.coefficient for p in partners(shap, symbols, base, list(expected))}
        assert found == pytest.approx(expected, rel=0.15)


def test_whitening_and_the_jackknife_match_their_definitions():
    rng = np.random.default_rng(0)
    series = np.repeat(np.arange(8), [1, 4, 2, 3, 5, 2, 2, 1])
    heat, x, y = series // 2, rng.normal(size=(20, 3)), rng.normal(size=20)
    scatter = Scatter(heat, series, 3.0, 0.5)
    covariance = np.eye(20) + 3 * (heat == heat[:, None]) + 0.5 * (series == series[:, None])
    white = scatter.whiten(x)
    np.testing.assert_allclose(white.T @ white, x.T @ np.linalg.solve(covariance, x))
    whole = np.linalg.lstsq(x, y)[0]
    without = np.array([np.linalg.lstsq(x[heat != h], y[heat != h])[0] for h in range(4)])
    squares, t = scatter.jackknife(x, y)
    assert squares == pytest.approx(((y - (x * without[heat]).sum(axis=1)) ** 2).sum())
    assert t == pytest.approx(whole / np.linalg.norm(without - whole, axis=0))
