import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from sccdb.catalogue import fetch
from sccdb.db import twins
from sccdb.etl import fold_groups


def points(name, axes, first_id):
    ids = np.arange(len(axes), dtype=np.uint64) + np.uint64(first_id)
    frame = pd.DataFrame(axes).add_prefix("x")
    keys = duckdb.from_df(frame).select(twins.key(*frame)).df().iloc[:, 0].to_numpy()
    heats, screens = ids % np.uint64(2), np.empty((0, len(ids)))
    return twins.Points((len(ids), name), ids, keys, axes.T, screens, heats, papers=ids)


@pytest.mark.parametrize(("axes", "width"), [(2, 20), (3, 9), (4, 5)])
@pytest.mark.parametrize("decoy", [False, True])
def test_the_search_finds_the_pairs_that_all_distances_show(axes, width, decoy):
    every = np.random.default_rng(axes).uniform(-width, width, (550, axes))
    new, old = points("new", every[:150], 0), points("old", every[150:], 150)
    sought = every[:150] + np.eye(axes)[-1] * 4 * decoy
    a, b = np.nonzero(cdist(sought, every, "chebyshev") < 1.001)
    expected = {(min(pair), max(pair)) for pair in zip(a, b, strict=True) if pair[0] != pair[1]}
    found = twins.candidates([new], [old]).query(f"decoy == {decoy}")
    assert len(expected) > 30
    assert set(zip(found["a"], found["b"], strict=True)) == expected
    stretches = duckdb.from_df(pd.DataFrame({"k": old.keys})).select(twins.stretch("k")).df()
    fetched = np.isin(stretches.iloc[:, 0], twins.stretches_near([new]))
    assert fetched[b[b >= 150] - 150].all() and not fetched.all()


def test_twins_are_found_among_many_tests_at_one_condition():
    rng = np.random.default_rng(0)
    axes = np.column_stack([np.zeros((1000, 2)), rng.normal(0, 25, 1000)])
    replotted = axes + rng.uniform(-0.9, 0.9, axes.shape)
    found = twins.candidates([points("review", replotted, 1000)], [points("paper", axes, 0)])
    assert len(found.query("b == a + 1000 and not decoy")) == 1000


def test_a_crowd_of_identical_tests_gives_a_few_pairs_for_each():
    found = twins.candidates([points("new", np.zeros((250_000, 3)), 0)], [])
    assert len(np.union1d(found["a"], found["b"])) == 250_000
    assert len(found) < 10 * 250_000


@given(st.lists(st.tuples(st.integers(0, 29), st.integers(0, 29)), min_size=1, max_size=40))
def test_groups_are_the_connected_components(links):
    first, second = np.array(links).T
    graph = coo_array((np.ones(len(links)), (first, second)), shape=(30, 30))
    component = connected_components(graph, directed=False)[1]
    lowest = np.unique(component, return_index=True)[1][component]
    assert fold_groups._lowest(30, first, second).tolist() == lowest.tolist()


def test_duplicates_do_not_depend_on_how_the_workspace_came_to_be(ws, tmp_path):
    rng = np.random.default_rng(0)
    tests = pd.DataFrame({"Cr": rng.integers(9, 13, 60), "Si": 0.3, "Mn": 0.5, "T (C)": 500})
    tests["Time (h)"] = rng.choice([100, 200, 500], 60)
    tests["Mass gain (mg/dm2)"] = (10 ** rng.normal(2, 0.3, 60)).round()
    parts = {"a": tests[:30], "b": tests[20:50], "c": tests[25:], "gone": tests[10:40]}
    ws.ingest(parts["a"], "oxidation", source="b")
    for name in ("gone", "c", "b", "a"):
        ws.ingest(parts[name], "oxidation", source=name)
    ws.remove("gone")
    query = "from duplicates order by all"
    stepwise, heats = ws.query(query), ws.query("from heats order by all")
    assert {("b:2", "a:22"), ("c:2", "a:27")} <= set(
        stepwise.query("exact")[["record_id", "twin_id"]].itertuples(index=False, name=None)
    )
    assert not stepwise["exact"].all()
    ws.database_path.unlink()
    ws.ingest()
    pd.testing.assert_frame_equal(ws.query(query), stepwise)
    pd.testing.assert_frame_equal(ws.query("from heats order by all"), heats)


@pytest.mark.parametrize("dropped", ["^$", "(?i)ecp|yield|^ph"])
def test_validate_finds_what_ingest_does_though_it_computes_less(ws, tmp_path, dropped):
    (path,) = fetch("simulated-igscc", [], tmp_path).paths.values()
    tests = pd.read_csv(path, dtype=str)[:150]
    tests = tests.drop(columns=tests.filter(regex=dropped).columns)
    ws.ingest(tests[:100], "crack_growth", source="first", skip_invalid=True)
    second = pd.concat([tests[90:], tests[140:]], ignore_index=True)
    options = {"source": "second", "skip_invalid": True}
    tried = ws.validate(second, "crack_growth", **options).sources[0].findings
    assert sum(finding.code == "duplicate" for finding in tried) >= 20
    assert tried == ws.ingest(second, "crack_growth", **options).sources[0].findings
