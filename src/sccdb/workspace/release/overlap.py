"""Which of a release's tests a workspace already has, whatever files they came in."""

import pandas as pd

from sccdb.db.reader import Unopenable
from sccdb.db.released import unless_imputed
from sccdb.schemas import KINDS
from sccdb.workspace.store import Store

# Two laboratories may report one test alike by chance, but not most of a table.
_FEWEST = 3


def shared_tests(store: Store, others: list[str], release: Store, source_id: str) -> pd.DataFrame:
    """The source's tests (record_id, heat_id, table_no, row), each with the one of `others` that
    reports the very same values (held_by), if any does."""
    tests = release.query(
        "SELECT record_id, heat_id, kind, table_no, row FROM records WHERE source_id = ?",
        [source_id],
    )
    reported = release.query(
        "SELECT column_name FROM rules WHERE source_id = ? AND origin IN ('reported', 'corrected')",
        [source_id],
    )
    held_by: dict[str, str] = {}
    for kind in (KINDS[name] for name in KINDS if others and name in set(tests["kind"])):
        names = [
            name
            for name, column in kind.columns.items()
            if name in set(reported["column_name"])
            and (column.role != "label" or name in ("alloy", "heat_label"))
        ]
        values = "".join(f", {unless_imputed(n)}" for n in names)
        query = f"""
            SELECT record_id, source_id, content,
                row_number() OVER (PARTITION BY source_id, content ORDER BY record_id) AS nth
            FROM (SELECT record_id, source_id, hash(0{values}) AS content FROM {kind.name}
                  WHERE list_contains(?::VARCHAR[], source_id))"""
        try:
            ours = store.query(query, [others])
        except Unopenable:
            # The database is about to be rebuilt, and any repeats will be reported then.
            break
        theirs = release.query(query, [[source_id]]).drop(columns="source_id")
        for holder, rows in ours.groupby("source_id"):
            same = theirs.merge(rows[["content", "nth"]])["record_id"]
            if len(same) >= max(_FEWEST, min(len(rows), len(theirs)) / 2):
                held_by |= dict.fromkeys(same, str(holder))
    return tests.assign(held_by=tests["record_id"].map(held_by))
