"""The limits on the SQL page's queries."""

import pytest

from sccdb import SccError
from sccdb.db.reader import reads_simulated
from sccdb.workspace import bounded
from sccdb.workspace.bounded import Limits

pytest.importorskip("psutil")


def test_an_endless_query_is_stopped(ws):
    endless = "with recursive r(n) as (select 1 union all select n from r) select count(*) from r"
    with pytest.raises(SccError, match="stopped after 1 seconds"):
        bounded.query(ws, endless, Limits(seconds=1))


@pytest.mark.parametrize(
    "query",
    [
        # DuckDB does not count one value against its limit, and would spill the sort to disk.
        "select length(repeat('x', 900000000))",
        "select max(r) from (select lag(range) over (order by hash(range)) r from range(60000000))",
    ],
)
def test_a_greedy_query_is_stopped(ws, query):
    with pytest.raises(SccError, match="300 MB of memory"):
        bounded.query(ws, query, Limits(seconds=60, memory_mb=300))


def test_a_long_result_is_cut_short_and_any_type_can_be_shown(ws):
    query = "select range a, 1.5 a, [range] b, interval 2 day c from range(1000000000000) -- all"
    answer = bounded.query(ws, query, Limits(rows=3))
    assert answer.cut_short and list(answer.rows) == ["a", "a (2)", "b", "c"]
    assert answer.rows.iloc[-1].tolist() == [2, 1.5, "[2]", "2 days"]


@pytest.mark.parametrize("query", ["explain select 1;", "pivot (select 'a' k) on k", "from why"])
def test_explain_pivot_and_a_users_view_work(ws, query):
    (ws.views_dir / "why.sql").write_text("select 1")
    answer = bounded.query(ws, query)
    assert len(answer.rows) == 1 and not answer.cut_short and not answer.simulated


def test_a_query_cannot_use_the_folder_where_duckdb_would_spill(ws, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".tmp").mkdir()
    (tmp_path / ".tmp/note").write_text("private")
    with pytest.raises(SccError, match="Permission"):
        ws.query("from read_text('.tmp/note')")
    with pytest.raises(SccError, match="read-only"):
        ws.query("/* é */ explain (analyze) copy (select 1) to '.tmp/out'")


@pytest.mark.parametrize(
    ("query", "simulated"),
    [
        ("select count(*) from simulated.crack_growth_tests", True),
        ("select alloy from igscc union all from mine", True),
        ("from query_table('simu' || 'lated.igscc')", True),
        ("select simulated, 'scc.simulated.igscc' from igscc -- simulated.igscc", False),
    ],
)
def test_simulated_rows_are_noticed_however_they_are_reached(ws, query, simulated):
    (ws.views_dir / "mine.sql").write_text("select alloy from simulated.igscc")
    assert reads_simulated(ws.database_path, ws.views_dir, query) is simulated
