"""Writing a database that holds only what may be released as that release's tables."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from sccdb.db import released, scratch, spreadsheet, sql, views
from sccdb.schemas import KINDS, TASKS

Assign = Callable[[np.ndarray, np.ndarray | None], np.ndarray]
"""From each row's group and, for a yes or no, its answer, to its fold."""

# Older DuckDB opens it too, and it has no random identifier, so its bytes can be repeated.
_STORAGE = "v1.2.0"
_PROVENANCE_TESTS = 5_000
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
    for what, name in (("TABLE", "folds"), ("VIEW", "rulings")):
        connection.execute(f"COMMENT ON {what} {name} IS {sql.text(_DESCRIBED[name])}")
        for field in _fields(connection, name, f"FROM {name}"):
            connection.execute(
                f"COMMENT ON COLUMN {name}.{field.name} IS {sql.text(field.description)}"
            )


def write_database(connection: DuckDBPyConnection, path: Path) -> None:
    """Into a new file, which therefore has no freed page with anything left in it."""
    ((name,),) = connection.execute("SELECT current_database()").fetchall()
    connection.execute(
        f"SET threads = 1; ATTACH {sql.text(path)} AS published"
        f" (TYPE duckdb, STORAGE_VERSION '{_STORAGE}');"
        f" COPY FROM DATABASE {sql.name(name)} TO published; CHECKPOINT published;"
        " DETACH published; RESET threads"
    )


def write_tables(
    connection: DuckDBPyConnection, folder: Path, say: Callable[[str], None]
) -> list[Table]:
    comments = dict(
        connection.execute(
            "SELECT table_name, comment FROM duckdb_tables() UNION ALL"
            " SELECT view_name, comment FROM duckdb_views() WHERE NOT internal"
        ).fetchall()
    )
    tables = []
    for name in released.TABLES:
        say(f"Writing {name}")
        path, *as_text = (folder / file for file in released.files_of(name))
        path.parent.mkdir(exist_ok=True)
        ordered = f"FROM {name}" + " ORDER BY ALL" * (name not in released.VIEWS)
        query = _OTHER_QUERIES.get(name, ordered)
        if name == "provenance":
            _write_provenance(connection, path)
        else:
            scratch.write_parquet(connection, query, path)
        for text_path in as_text:
            written = f"FROM read_parquet({sql.text(path)}, hive_partitioning = false)"
            spreadsheet.write_csv(connection, written, text_path)
        rows = pq.read_metadata(path).num_rows
        tables.append(Table(name, comments[name], rows, _fields(connection, name, query)))
    return tables


def _fields(connection: DuckDBPyConnection, table: str, query: str) -> list[Field]:
    """A column that its own table does not describe means what it does in `records` or `heats`."""
    comments = connection.execute(
        "SELECT column_name, comment FROM duckdb_columns() WHERE comment IS NOT NULL AND"
        f" table_name IN ('{table}', 'records', 'heats')"
        f" ORDER BY table_name = '{table}', table_name"
    ).fetchall()
    described = dict(comments) | (
        _DESCRIBED if table in (*_DESCRIBED, "records", "rejected") else {}
    )
    rows = connection.sql(query)
    return [Field(n, str(t), described[n]) for n, t in zip(rows.columns, rows.types, strict=True)]


def _write_provenance(connection: DuckDBPyConnection, path: Path) -> None:
    """A few thousand tests at a time: there are fifty or so values to a test, and sorting all of
    them at once would spill gigabytes."""
    query = next(query for name, _, query in views.views("part") if name == "provenance")
    parts = connection.execute(
        f"SELECT source_id, table_no, kind, min(row), max(row) FROM records"
        f" GROUP BY source_id, table_no, kind, row // {_PROVENANCE_TESTS} ORDER BY ALL"
    ).fetchall()
    schema = connection.sql("FROM provenance LIMIT 0").to_arrow_table().schema
    options = {"compression": "zstd", "write_statistics": ["record_id", "source_id"]}
    with pq.ParquetWriter(path, schema, **options) as writer, ThreadPoolExecutor(1) as aside:
        # One part is compressed while the next is selected.
        written: Future[None] = aside.submit(lambda: None)
        for source_id, table_no, kind, first, last in parts:
            ours = f"source_id = {sql.text(source_id)}"
            tests = f"{ours} AND table_no = {table_no} AND row BETWEEN {first} AND {last}"
            joined = f"FROM main.joined_rows SEMI JOIN part.{kind}_tests USING (record_id)"
            subsets = {
                **{
                    f"{k}_tests": f"FROM main.{k}_tests WHERE {k == kind} AND {tests}"
                    for k in KINDS
                },
                "lineages": f"FROM main.lineages SEMI JOIN part.{kind}_tests"
                " USING (source_id, lineage_id)",
                "rules": f"FROM main.rules WHERE {ours}",
                "raw_columns": f"FROM main.raw_columns WHERE {ours}",
                "joined_rows": joined,
                "raw_rows": f"FROM main.raw_rows WHERE {tests} UNION ALL FROM main.raw_rows"
                f" SEMI JOIN ({joined}) USING (source_id, table_no, row)",
            }
            connection.execute("CREATE SCHEMA IF NOT EXISTS part")
            for name, subset in subsets.items():
                connection.execute(f"CREATE OR REPLACE VIEW part.{name} AS {subset}")
            rows = connection.sql(f"FROM ({query}) ORDER BY record_id, column_name")
            part = rows.to_arrow_table().cast(schema).combine_chunks()
            written.result()
            written = aside.submit(writer.write_table, part)
        written.result()
    connection.execute("DROP SCHEMA IF EXISTS part CASCADE")
