"""The views and tables that a query can name, and their columns."""

import pandas as pd

from sccdb.db import sql
from sccdb.schemas import KINDS, TASKS
from sccdb.workspace.store import Store


def dictionary(store: Store) -> pd.DataFrame:
    """One row for each column: view, about, column, type and description. Task views come first,
    then kinds and the user's own. The schema `simulated` has the same built-in names."""
    rows = store.query(
        """
        SELECT r.name AS "view", r.comment AS about, c.column_name AS "column",
            c.data_type AS "type", c.comment AS description
        FROM (SELECT view_oid AS oid, view_name AS name, comment FROM duckdb_views()
            UNION ALL SELECT table_oid, table_name, comment FROM duckdb_tables()) r
        JOIN duckdb_columns() c ON c.table_oid = r.oid
        WHERE c.database_name = 'scc' AND c.schema_name = 'main'
        ORDER BY r.name, c.column_index"""
    )
    # A user's view is read from its file, which may be newer than the database.
    own = [path.stem for path in sorted(store.views_dir.glob("*.sql"))]
    parts = [rows[~rows["about"].fillna("").str.startswith("A user's view")]]
    own = [name for name in own if name not in set(parts[0]["view"])]
    with store.database() as database:
        for name in (name for name in own if name not in database.broken_views):
            columns = database.run(f"DESCRIBE {sql.name(name)}").df().iloc[:, :2]
            about = f"Your own, from views/{name}.sql."
            parts.append(
                columns.set_axis(["column", "type"], axis=1).assign(view=name, about=about)
            )
    order = {name: place for place, name in enumerate((*TASKS, *KINDS, *own))}
    return pd.concat(parts).sort_values(
        "view", key=lambda names: names.map(order), kind="stable", ignore_index=True
    )
