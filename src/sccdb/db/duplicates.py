"""Keeping the table `duplicates` up to date as sources come and go.

`matches` holds every pair that agrees, so a change searches only for the pairs that it touches.
"""

from collections.abc import Sequence
from functools import partial

import duckdb
import numpy as np
import pandas as pd

from sccdb.db import matching, sql, twins
from sccdb.schemas import Column, Kind

# A review re-plots several tests of a heat; so many matches between two heats are no accident.
_CONVINCING_MATCHES = 3
_SCREENS = 3

Screens = dict[str, set[str]]
"""Columns, each with the sources that compute it."""


def note_change(connection: duckdb.DuckDBPyConnection, schema: str, source_id: str) -> None:
    """Call it when a source has come and before one goes: its heats will be searched again."""
    connection.execute(
        "CREATE TEMP TABLE IF NOT EXISTS changed_heats (heat_id VARCHAR); INSERT INTO changed_heats"
        f" SELECT heat_id FROM {schema}.source_heats WHERE source_id = {sql.text(source_id)}"
    )


def update(connection: duckdb.DuckDBPyConnection, schema: str, kind: Kind, new: set[str]) -> None:
    """After storing the `new` sources, and removing others."""
    insert = f"INSERT INTO {schema}.matches BY NAME SELECT '{kind.name}' AS kind, * FROM"
    changed = "heat_id IN (FROM changed_heats)"
    connection.execute(
        f"DELETE FROM {schema}.matches WHERE kind = '{kind.name}' AND (twin_source_id NOT IN"
        f" (SELECT source_id FROM {schema}.sources) OR list_contains(?, twin_source_id)"
        f" OR exact AND {changed})",
        [sorted(new) or [""]],
    )
    filled = connection.execute(f"SELECT DISTINCT column_name FROM {schema}.rules").fetchall()
    columns = matching.compared(kind, {name for (name,) in filled})
    tests = f"(FROM {schema}.{kind.name}_tests WHERE {changed})"
    if len(suspects := connection.execute(matching.suspects(tests, kind)).df()):
        connection.register("suspects", suspects)
        connection.execute(f"{insert} ({matching.exact(tests, schema, kind, columns)})")
    if new and any(column.quantity for column in kind.results):
        screens = _screens(connection, schema, kind, new, columns)
        pairs = _candidates(connection, schema, kind, new, screens)
        if len(pairs):
            connection.register("pairs", pairs)
            connection.execute(f"{insert} ({matching.near(schema, kind, columns)})")
    _settle(connection, schema, kind)


def _candidates(
    connection: duckdb.DuckDBPyConnection, schema: str, kind: Kind, new: set[str], screens: Screens
) -> pd.DataFrame:
    points = partial(_points, connection, schema, kind, screens)
    if not (ours := points(new)):
        return pd.DataFrame()
    stored = connection.execute(f"SELECT source_id FROM {schema}.sources").fetchall()
    old = {source for (source,) in stored} - new
    return twins.candidates(ours, points(old, near=ours) if old else [])


def _screens(
    connection: duckdb.DuckDBPyConnection,
    schema: str,
    kind: Kind,
    new: set[str],
    columns: Sequence[Column],
) -> Screens:
    """The columns that best tell the new tests apart.

    They only spare the full comparison some work, and so need not be the same in every build.
    """
    computed: dict[str, set[str]] = {}
    for name, source in connection.execute(
        f"SELECT DISTINCT unnest(names), source_id FROM {matching.waived(schema, kind)}"
    ).fetchall():
        computed.setdefault(name, set()).add(source)
    inputs = [
        c for c in columns if c.role == "input" and c.quantity and c.name not in kind.defining
    ]
    if not inputs:
        return {}
    tests = matching.tests_of(schema, kind, sorted(new))
    values = ", ".join(f"{matching.coordinate(column)} AS {column.name}" for column in inputs)
    sample = connection.execute(f"SELECT {values} FROM {tests} t LIMIT 2000").df()
    telling = (sample.diff(len(sample) // 2).abs() > 1).sum()
    telling[[name for name in telling.index if computed.get(name, set()) & new]] = 0
    return {str(name): computed.get(str(name), set()) for name in telling.nlargest(_SCREENS).index}


def _points(
    connection: duckdb.DuckDBPyConnection,
    schema: str,
    kind: Kind,
    screens: Screens,
    sources: set[str],
    near: Sequence[twins.Points] = (),
) -> list[twins.Points]:
    """The tests of these sources; given `near`, only such as may be twins of those."""
    results = [c for c in kind.columns.values() if c.role == "result" and c.quantity]
    axes = {
        name: f"coalesce({matching.coordinate(kind.columns[name])}, {twins.UNKNOWN})"
        for name in kind.defining
    }
    axes["result"] = f"coalesce({', '.join(map(matching.coordinate, results))})"
    further = {name: matching.coordinate(kind.columns[name]) for name in screens}
    further["grade"] = "if(alloy IS NULL, NULL, hash(alloy) % 1000003 * 2.0)::DOUBLE"
    labels = {"ids": matching.ID.format("t"), "keys": twins.key(*axes.values())}
    labels |= {"heats": "hash(heat_id)", "papers": "hash(reference)"}
    selected = ", ".join(f"{value} AS {name}" for name, value in (axes | further | labels).items())
    wanted = "result IS NOT NULL"
    if near:
        connection.register("stretches", pd.DataFrame(twins.stretches_near(near)))
        wanted = f"{twins.stretch('keys')} IN (FROM stretches)"
    found = connection.execute(
        f"SELECT hash(source_id) AS source, {selected}"
        f" FROM {matching.tests_of(schema, kind, sorted(sources))} t WHERE {wanted}"
    ).df()
    query = f"SELECT hash(source_id), (rows_read, source_id) FROM {schema}.sources"
    ranks = dict(connection.execute(query).fetchall())
    points = []
    for code, tests in found.groupby("source"):
        rank = ranks[code]
        ours = {name: np.nan for name, computers in screens.items() if rank[1] in computers}
        points.append(
            twins.Points(
                rank,
                axes=tests[list(axes)].to_numpy(float).T,
                screens=tests[list(further)].assign(**ours).to_numpy(float).T,
                **{name: tests[name].to_numpy() for name in labels},
            )
        )
    return points


def _settle(connection: duckdb.DuckDBPyConnection, schema: str, kind: Kind) -> None:
    """Of the matches, keep those that chance does not explain."""
    ours = f"kind = '{kind.name}'"
    connection.execute(f"DELETE FROM {schema}.duplicates WHERE {ours}")
    if not connection.execute(f"FROM {schema}.matches WHERE {ours} LIMIT 1").fetchall():
        return
    connection.execute(
        f"""
        INSERT INTO {schema}.duplicates
        WITH matched AS (FROM {schema}.matches WHERE {ours}),
        sizes AS (
            SELECT heat_id, count(*) AS size FROM {schema}.{kind.name}_tests WHERE heat_id IN
                (SELECT unnest([heat_id, twin_heat_id]) FROM matched WHERE heat_id <> twin_heat_id)
            GROUP BY ALL
        ),
        chance AS (
            SELECT count(*) FILTER (decoy) * 5 > count(*) FILTER (NOT decoy) AS likely
            FROM matched WHERE heat_id <> twin_heat_id
        )
        SELECT kind, record_id, twin_id, bool_or(exact) FROM (
            SELECT m.* FROM matched m CROSS JOIN chance
            LEFT JOIN sizes s ON s.heat_id = m.heat_id
            LEFT JOIN sizes z ON z.heat_id = twin_heat_id
            WHERE NOT decoy
            QUALIFY m.heat_id = twin_heat_id OR NOT likely OR count(*) OVER (
                PARTITION BY least(m.heat_id, twin_heat_id), greatest(m.heat_id, twin_heat_id)
            ) >= greatest({_CONVINCING_MATCHES}, least(s.size, z.size) / 2)
        ) GROUP BY ALL ORDER BY ALL"""
    )


def heat_pairs(connection: duckdb.DuckDBPyConnection, schema: str) -> pd.DataFrame:
    return connection.execute(
        f"SELECT heat_id, twin_heat_id FROM {schema}.duplicates"
        f" JOIN {schema}.matches USING (record_id, twin_id) WHERE heat_id <> twin_heat_id"
        f" UNION SELECT heat_id, other_heat_id FROM {schema}.heat_links"
        # A plotted series that states no heat may be any of its source's heats of that alloy.
        f" UNION SELECT a.heat_id, b.heat_id FROM {schema}.source_heats a"
        f" JOIN {schema}.source_heats b USING (source_id)"
        " WHERE a.basis = 'open' AND coalesce(a.alloy = b.alloy, true)"
    ).df()


def unruled(connection: duckdb.DuckDBPyConnection, schema: str, source_id: str) -> list[tuple]:
    """File, sheet, row, id, twin and exactness of a source's duplicates that have no ruling."""
    ours = sql.text(source_id)
    matched = f"FROM {schema}.matches WHERE {ours} IN (source_id, twin_source_id) AND NOT decoy"
    if not connection.execute(f"{matched} LIMIT 1").fetchall():
        return []
    return connection.execute(
        f"""
        SELECT c.file, c.sheet, r.row, r.record_id, min(t.record_id), bool_or(d.exact)
        FROM (SELECT record_id, twin_id, exact, true AS later FROM {schema}.duplicates
              UNION ALL SELECT twin_id, record_id, exact, false FROM {schema}.duplicates) d
        JOIN {schema}.records r USING (record_id)
        JOIN {schema}.records t ON t.record_id = d.twin_id
        JOIN {schema}.raw_columns c
            ON c.source_id = {ours} AND c.table_no = r.table_no AND c.position = 0
        WHERE r.source_id = {ours} AND (later OR t.source_id <> {ours})
            AND r.ruling IS NULL AND t.ruling IS NULL
        GROUP BY ALL ORDER BY ALL"""
    ).fetchall()
