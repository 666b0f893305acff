"""Writing a database that holds only what may be released as that release's tables."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from sccdb.db import lanes, provenance_file, released, scratch, spreadsheet, sql, views
from sccdb.schemas import KINDS, TASKS

Assign = Callable[[np.ndarray, np.ndarray | None], np.ndarray]
"""From each row's group and, for a yes or no, its answer, to its fold."""
_Comments = dict[str, dict[str, str]]
"""By table and column. The table's own is under the column ''."""

# Older DuckDB opens it too, and it has no random identifier, so its bytes can be repeated.
_STORAGE = "v1.2.0"
_DESCRIBED = {
    "folds": "The frozen fold of each test in each view. Tests of one fold_group share a fold.",
    "rulings": "The curators' verdicts on single tests.",
    "view": "The kind or task view.",
    "fold": "From 0. Train on the other folds, and test on this one.",
    "ruling": "The curator's verdict: in, out, replicate or reject.",
    "written_md5": "A hash of the row as written, then of its joined rows. Moving leaves it alone.",
    "numbered": "Its id is a row or point number, which changes when rows move.",
}
_OTHER_QUERIES = {
    "sources": "SELECT * EXCLUDE depends_on FROM sources ORDER BY source_id",
    "rejected": """
        SELECT r.*, md5(cells::VARCHAR) AS written_md5
        FROM rejected r JOIN raw_rows USING (source_id, table_no, row) ORDER BY ALL""",
    "records": """
        WITH hashed AS (
            SELECT source_id, table_no, row, md5(cells::VARCHAR) AS cells, place FROM raw_rows
        ), joined AS (
            SELECT record_id, bit_xor(md5_number_lower(cells)) AS others
            FROM joined_rows JOIN hashed USING (source_id, table_no, row) GROUP BY ALL
        )
        SELECT r.*, concat_ws('+', cells, others) AS written_md5,
            place IS NOT NULL OR suffix(record_id, ':' || row) AS numbered
        FROM records r JOIN hashed USING (source_id, table_no, row)
        LEFT JOIN joined USING (record_id) ORDER BY source_id, table_no, row""",
}


@dataclass(frozen=True)
class Field:
    name: str
    type: str
    description: str


@dataclass(frozen=True)
class Table:
    name: str
    description: str
    rows: int
    fields: list[Field]


def finish(connection: DuckDBPyConnection, assign: Assign) -> None:
    """Drop what only a workspace needs, and add the folds and rulings."""
    connection.execute("""
        DROP SCHEMA simulated CASCADE; DROP TABLE IF EXISTS matches;
        DELETE FROM meta WHERE key <> 'format'; UPDATE sources SET depends_on = NULL;
        CREATE TABLE folds (view VARCHAR, record_id VARCHAR, fold_group VARCHAR, fold INTEGER);
        CREATE VIEW rulings AS
            SELECT record_id, source_id, kind, ruling, ruling_reason FROM records
            WHERE ruling IS NOT NULL
            UNION ALL SELECT record_id, source_id, kind, 'reject', reason FROM rejected
            SEMI JOIN (FROM findings WHERE code = 'ruled') f
            ON f.source_id = rejected.source_id AND f.file = rejected.file AND f.row = rejected.row
                AND f.sheet IS NOT DISTINCT FROM rejected.sheet""")
    for name in released.VIEWS:
        kind = KINDS.get(name) or TASKS[name][0]
        target = kind.columns[TASKS[name][1].target] if name in TASKS else kind.results[0]
        rows = connection.sql(
            "SELECT record_id, fold_group, dense_rank() OVER (ORDER BY fold_group) AS place,"
            f" {f'coalesce({target.name}::INTEGER, -1)' if target.flag else 0} AS answer"
            f" FROM {name} ORDER BY record_id"
        ).to_arrow_table()
        if rows.num_rows:
            answers = rows["answer"].to_numpy() if target.flag else None
            folds = pa.array(assign(rows["place"].to_numpy(), answers))
            connection.register("assigned", rows.append_column("fold", folds))
            connection.execute(
                f"INSERT INTO folds SELECT '{name}', record_id, fold_group, fold FROM assigned"
            )
            connection.unregister("assigned")
    comments = _comments(connection)
    for what, name in (("TABLE", "folds"), ("VIEW", "rulings")):
        connection.execute(f"COMMENT ON {what} {name} IS {sql.text(_DESCRIBED[name])}")
        for field in _fields(name, connection.sql(f"FROM {name}"), comments):
            connection.execute(
                f"COMMENT ON COLUMN {name}.{field.name} IS {sql.text(field.description)}"
            )


def write(
    connection: DuckDBPyConnection,
    folder: Path,
    database: Path,
    pack: Callable[[list[str]], lanes.Job],
    say: Callable[[str], None],
) -> list[Table]:
    """Write the tables and the DuckDB file. `pack` is given the files of the tables that have a
    CSV form, always in one order, while the rest are still being written."""
    paths = {name: folder / released.files_of(name)[0] for name in released.TABLES}
    for path in paths.values():
        path.parent.mkdir(exist_ok=True)
    comments = _comments(connection)
    connection.execute("ATTACH ':memory:' AS written")
    # Each job then runs on its own thread alone, which makes the DuckDB file's bytes repeatable.
    connection.execute("SET threads = 1")
    with_csv = [name for name in released.TABLES if name not in released.PARQUET_ONLY]
    with connection.cursor() as first, connection.cursor() as second:

        def tables() -> lanes.Job:
            yield from _write_tables(first, folder, with_csv)
            yield from pack([file for name in with_csv for file in released.files_of(name)])

        def the_rest() -> lanes.Job:
            yield from _write_tables(second, folder, released.PARQUET_ONLY)
            yield from _write_database(second, database)

        lanes.run([tables(), the_rest()], say, stoppable=(first, second))
    connection.execute("RESET threads")
    return [
        Table(
            name,
            comments[name][""],
            pq.read_metadata(path).num_rows,
            _fields(name, connection.sql(released.parquet(path)), comments),
        )
        for name, path in paths.items()
    ]


def _write_tables(connection: DuckDBPyConnection, folder: Path, names: Iterable[str]) -> lanes.Job:
    # A task's rows are picked from its kind's file, in which they are already sorted.
    tasks = {
        name: f"FROM written.{kind.name} WHERE {views.admits(kind, task)}"
        for name, (kind, task) in TASKS.items()
    }
    for name in names:
        yield f"Writing {name}"
        path, *as_text = (folder / file for file in released.files_of(name))
        if name == "provenance":
            yield from provenance_file.write(connection, path)
            continue
        ordered = f"FROM {name}" + " ORDER BY ALL" * (name not in KINDS)
        scratch.write_parquet(connection, (_OTHER_QUERIES | tasks).get(name, ordered), path)
        if name in KINDS:
            connection.execute(f"CREATE VIEW written.{name} AS {released.parquet(path)}")
        for text_path in as_text:
            yield f"Writing {text_path.name}"
            spreadsheet.write_csv(connection, released.parquet(path), text_path)


def _write_database(connection: DuckDBPyConnection, path: Path) -> lanes.Job:
    """Into a new file, which therefore has no freed page with anything left in it."""
    yield f"Writing {path.name}"
    ((name,),) = connection.execute("SELECT current_database()").fetchall()
    # FSST learns from a random sample, so its bytes differ from run to run.
    connection.execute(
        "SET disabled_compression_methods = 'fsst';"
        f" ATTACH {sql.text(path)} AS published (TYPE duckdb, STORAGE_VERSION '{_STORAGE}');"
        f" COPY FROM DATABASE {sql.name(name)} TO published; CHECKPOINT published;"
        " DETACH published"
    )


def _comments(connection: DuckDBPyConnection) -> _Comments:
    found: _Comments = defaultdict(dict)
    for table, column, comment in connection.execute(
        "FROM (SELECT table_name, column_name, comment FROM duckdb_columns() UNION ALL"
        " SELECT table_name, '', comment FROM duckdb_tables() UNION ALL"
        " SELECT view_name, '', comment FROM duckdb_views()) WHERE comment IS NOT NULL"
    ).fetchall():
        found[table][column] = comment
    return found


def _fields(table: str, rows: DuckDBPyRelation, comments: _Comments) -> list[Field]:
    """A column that its own table does not describe means what it does in `records` or `heats`."""
    described = comments["heats"] | comments["records"] | comments[table]
    if table in (*_DESCRIBED, "records", "rejected"):
        described |= _DESCRIBED
    return [Field(n, str(t), described[n]) for n, t in zip(rows.columns, rows.types, strict=True)]
