"""The Bayesian network against enumeration, and against structures that were planted."""

import itertools

import numpy as np
import pandas as pd
import pyagrum
import pytest
from hypothesis import given
from hypothesis import strategies as st
from risk.made_up import PROBLEM, sour_tests

from sccdb import UsageError
from sccdb.catalogue.simulated import sour_service as planted
from sccdb.physics import sour
from sccdb.physics.base import Range
from sccdb.workspace.selection import select
from sccdb.zoo.problem import Variable
from sccdb.zoo.risk.model import RiskRecipe
from sccdb.zoo.risk.network import effects
from sccdb.zoo.risk.network.beliefs import Beliefs
from sccdb.zoo.risk.network.elimination import posterior
from sccdb.zoo.risk.network.nodes import NO_YES, Node
from sccdb.zoo.risk.network.tables import Counts

SIZES = {"a": 2, "b": 3, "c": 4, "d": 2, "e": 3}
PARENTS = {"a": (), "b": ("a",), "c": ("a", "b"), "d": ("b", "c"), "e": ("a", "d")}
RNG = np.random.default_rng(0)
TABLES = {n: RNG.dirichlet(np.ones(SIZES[n]), [SIZES[p] for p in PARENTS[n]]) for n in SIZES}
NODES = {n: Node(Variable(n, n, type="text"), tuple("wxyz"[:k])) for n, k in SIZES.items()}
H2S = Variable("h2s_bar", "H2S", "bar", log=True)
LEVELS = pd.Series(np.geomspace(0.001, 10, 400))


def enumerated(likelihoods=None):
    joint = np.empty(list(SIZES.values()))
    for states in itertools.product(*map(range, SIZES.values())):
        at = dict(zip(SIZES, states, strict=True))
        joint[states] = np.prod([TABLES[n][tuple(at[p] for p in (*PARENTS[n], n))] for n in SIZES])
        joint[states] *= np.prod([values[at[n]] for n, values in (likelihoods or {}).items()])
    return joint / joint.sum()


def network(rows, **settings):
    return RiskRecipe("bayesian-network", 0, settings).fit(PROBLEM, rows).estimator


def links(fitted):
    return {frozenset((arc.parent, arc.child)) for arc in fitted.arcs}


@pytest.mark.parametrize(
    "evidence",
    [{}, {"a": [0, 1]}, {"e": [0, 0, 1]}, {"c": [0.3, 1, 1, 0], "e": [1, 0.5, 0], "b": [1, 1, 0]}],
    ids=["none", "forward", "backward", "ranges"],
)
def test_both_kinds_of_inference_equal_enumeration(evidence):
    likelihoods = {name: np.array(values, float) for name, values in evidence.items()}
    joint = enumerated(likelihoods)
    by_library = Beliefs(NODES, PARENTS, TABLES).posteriors(likelihoods, SIZES)
    for axis, name in enumerate(SIZES):
        expected = np.moveaxis(joint, axis, 0).reshape(SIZES[name], -1).sum(axis=1)
        assert by_library[name] == pytest.approx(expected, abs=1e-9)
        assert posterior(PARENTS, TABLES, likelihoods, [name]) == pytest.approx(expected)
    pair = posterior(PARENTS, TABLES, likelihoods, ["d", "b"])
    assert pair == pytest.approx(joint.sum(axis=(0, 2, 4)).T)


def test_an_arcs_strength_is_the_kl_divergence_from_the_network_without_it():
    joint = enumerated()
    without_b = joint.sum(axis=(0, 1, 4))
    without_b /= without_b.sum(axis=1, keepdims=True)
    other = joint / TABLES["d"][None, :, :, :, None] * without_b[None, None, :, :, None]
    strength = Beliefs(NODES, PARENTS, TABLES).strength("b", "d")
    assert strength == pytest.approx((joint * np.log2(joint / other)).sum())


def test_the_bif_file_gives_the_same_answers_whatever_the_names(tmp_path):
    nodes = NODES | {
        "b": Node(Variable("b", "b"), edges=(-5, -1.5, 1e-5, 3)),
        "e": Node(Variable("e", "e", type="text"), ("25 Cr", "25-Cr", "}; é")),
    }
    (path := tmp_path / "net.bif").write_text(Beliefs(nodes, PARENTS, TABLES).bif(), "utf-8")
    found = pyagrum.getPosterior(
        pyagrum.loadBN(str(path)), target="a", evs={"e": 2, "b": "up_to_m1p5"}
    )
    expected = enumerated({"e": [0, 0, 1], "b": [1, 0, 0]}).sum(axis=(1, 2, 3, 4))
    assert found.tolist() == pytest.approx(expected, abs=1e-5)


def test_bins_respect_the_iso_limits_in_either_unit():
    node = Node.fit(H2S, LEVELS, 7, sour.THRESHOLDS["h2s_bar"])
    assert len(node) == 7 and set(sour.THRESHOLDS["h2s_bar"]) <= set(node.edges)
    rounded, exact, above = node.codes(pd.Series([0.02, 0.3 * 0.0689475729, 0.021]))
    assert rounded == exact == above - 1


def test_a_range_weights_each_bin_by_the_share_of_it_that_is_covered():
    node = Node.fit(H2S, LEVELS, 4, (0.01, 0.1, 1))
    assert node.likelihood(Range(10**-2.25, 10**-0.5)) == pytest.approx([0.25, 1, 0.5, 0])
    assert node.likelihood(Range(1, np.inf)).tolist() == [0, 0, 0, 1]
    assert node.likelihood(Range(50, np.inf)).tolist() == [0, 0, 0, 1]
    assert node.likelihood(Range(0.1, 0.1)) == pytest.approx([0, 1, 1, 0], abs=0.02)


@given(
    st.lists(st.sampled_from([0, 1e-3, 0.0207, 0.5, 0.5, 3, 100]), min_size=20, max_size=80),
    st.tuples(st.floats(0, 200), st.floats(0, 200) | st.just(np.inf)).map(sorted),
)
def test_any_range_is_possible_for_any_node(values, ends):
    node = Node.fit(H2S, pd.Series([*values, 0.01, 5]), 7, sour.THRESHOLDS["h2s_bar"])
    likelihood = node.likelihood(Range(*ends))
    assert len(set(node.states)) == len(node) and np.isfinite(node.basis).all()
    assert 0 <= likelihood.min() <= likelihood.max() <= 1 + 1e-9 and likelihood.max() > 0


def counts_of(child, codes, target):
    nodes = {"scc": Node(Variable("scc", "", type="flag"), NO_YES), "x": child}
    return Counts(nodes, {"scc": target, "x": codes}, "scc", np.ones((1, len(codes))))


def test_the_trend_does_not_flatten_a_peak_that_the_tests_show():
    """Duplex steel is at its worst near 90 °C."""
    temperature = pd.Series(np.tile(np.linspace(20, 170, 300), 4))
    node = Node.fit(Variable("t", ""), temperature, 3, (70, 120))
    cracked = RNG.random(1200) < np.array([0.1, 0.8, 0.1])[node.codes(temperature)]
    table = counts_of(node, node.codes(temperature), cracked.astype(int)).table("scc", ["x"])
    assert table[0, :, 1] == pytest.approx([0.1, 0.8, 0.1], abs=0.06)


def test_pitting_that_is_reported_mostly_beside_cracks_is_not_overcounted():
    cracked = np.repeat([1, 0, 0], [500, 50, 450])
    pitted = np.repeat([1, 0, -1], [500, 50, 450])
    table = counts_of(Node(Variable("x", "", type="flag"), NO_YES), pitted, cracked).table("x", [])
    assert table[0, 1] == pytest.approx(0.5, abs=0.01)


def test_the_planted_network_is_recovered(ws):
    ws.ingest("simulated-sour-service")
    chosen = select(ws, "simulated.sour_service")
    fitted = RiskRecipe("bayesian-network").fit(chosen.problem, chosen.rows).estimator
    into_outcomes = {frozenset(edge) for edge in planted.EDGES if edge[1] in ("scc", "pitting")}
    assert into_outcomes <= links(fitted)
    assert fitted.influential.isdisjoint(planted.INERT)
    values = chosen.rows[list(fitted.nodes)].astype("Float64").astype(float)
    change = effects.spans(effects.effects(fitted, values, 0))
    change = change.set_index(["effect", "outcome", "node"])["change"]
    for kind, outcome, causes in (
        ("total", "pitting", planted.PITTING),
        ("direct", "scc", planted.SCC),
    ):
        for name, effect in causes.items():
            assert np.sign(effect.slope) * change[kind, outcome, name] > 0.1, name
    # PRE acts only through pitting.
    assert abs(change["direct", "scc", "pre"]) < 0.03 < -change["total", "scc", "pre"]


def test_an_arc_is_kept_only_if_it_helps_or_is_required():
    rows = sour_tests()
    free = network(rows)
    assert {"scc", "h2s_bar"} in links(free) and {"scc", "temperature_c"} not in links(free)
    assert all(arc.gain > arc.error for arc in free.arcs)
    ruled = network(rows, require=["scc->temperature_c", "ph:scc"], forbid="h2s_bar->scc")
    assert {("scc", "temperature_c"), ("ph", "scc")} <= {(a.parent, a.child) for a in ruled.arcs}
    assert {"scc", "h2s_bar"} not in links(ruled)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"require": ["ph->scc", "scc->ph"]}, "cycle"),
        ({"require": ["ph->scc"], "forbid": ["ph->scc"]}, "both required and forbidden"),
        ({"forbid": ["pH2S->scc"]}, "Choose from: scc, pitting"),
        ({"require": ["ph-"]}, "PARENT->CHILD"),
        ({"bins": 1}, "at least 2"),
    ],
)
def test_impossible_requests_are_refused(settings, words):
    with pytest.raises(UsageError, match=words):
        network(sour_tests(), **settings)
