import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from sccdb.catalogue import fetch
from sccdb.etl import fold_groups, twins


def points(name, count, seed):
    rng = np.random.default_rng(seed)
    ids = np.arange(count, dtype=np.uint64) + np.uint64(seed * 1000)
    heats, screens = np.zeros(count), np.empty((count, 0))
    return twins.Points(name, ids, rng.uniform(-9, 9, (count, 3)), screens, heats, heats)


@pytest.mark.parametrize("few_pairs", [0, 10**9])
def test_either_search_finds_the_pairs_that_all_distances_show(monkeypatch, few_pairs):
    monkeypatch.setattr(twins, "_FEW_PAIRS", few_pairs)
    new, old = points("new", 150, 1), points("old", 400, 2)
    ids, axes = np.concatenate([new.ids, old.ids]), np.concatenate([new.axes, old.axes])
    a, b = np.nonzero(cdist(new.axes, axes, "chebyshev") < 1.001)
    expected = {pair for pair in zip(ids[a], ids[b], strict=True) if pair[0] < pair[1]}
    found = twins.candidates([new], [old]).query("not decoy")
    assert len(expected) > 50
    assert set(zip(found["a"], found["b"], strict=True)) == expected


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
