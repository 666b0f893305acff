"""Building the next database beside the current one."""

import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from sccdb import cores
from sccdb.atomic import flush
from sccdb.db import SCHEMAS, reader, sql, user_views, views
from sccdb.db.connection import connect
from sccdb.db.empty import write_empty
from sccdb.schemas import Kind

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

Rows = Iterable[tuple[str, "pa.Table"]]

# DuckDB spills past this, so that a large ingest stays within an ordinary laptop.
_MEMORY_LIMIT = "600MB"


class Draft:
    """A database that nobody else can see yet."""

    def __init__(self, opened: Callable[[], duckdb.DuckDBPyConnection]) -> None:
        self._opened = opened

    @cached_property
    def connection(self) -> duckdb.DuckDBPyConnection:
        """Its first use waits until the file is ready."""
        return self._opened()

    def sources(self) -> dict[str, tuple[str, dict[str, str]]]:
        """Each source's fingerprint and what it depends on."""
        query = " UNION ALL ".join(
            f"SELECT source_id, fingerprint, depends_on FROM {schema}.sources" for schema in SCHEMAS
        )
        rows = self.connection.execute(query).fetchall()
        return {source: (fingerprint, json.loads(used)) for source, fingerprint, used in rows}

    def delete(self, source_id: str) -> set[tuple[str, str]]:
        """Remove a source. Returns the schemas and kinds in which it had tests."""
        touched = set()
        for schema in SCHEMAS:
            query = f"SELECT DISTINCT kind FROM {schema}.records WHERE source_id = ?"
            touched |= {
                (schema, kind) for (kind,) in self.connection.execute(query, [source_id]).fetchall()
            }
        tables = self.connection.execute(
            "SELECT schema_name, table_name FROM duckdb_tables() t WHERE table_oid IN"
            " (SELECT table_oid FROM duckdb_columns() WHERE column_name = 'source_id')"
        ).fetchall()
        for schema, table in tables:
            self.connection.execute(
                f"DELETE FROM {schema}.{table} WHERE source_id = ?", [source_id]
            )
        return touched

    def add(self, schema: str, source: dict[str, Any], rows: Rows, others: Rows) -> None:
        """Store a row of `sources` and that source's rows, the `others` on a core of their own."""
        source_id = sql.text(source["source_id"])
        names, marks = ", ".join(source), ", ".join("?" * len(source))
        self.connection.execute(
            f"INSERT INTO {schema}.sources ({names}) VALUES ({marks})", list(source.values())
        )
        with (
            self.connection.cursor() as cursor,
            cores.meanwhile(lambda: Draft(lambda: cursor)._add_rows(schema, source_id, others)),
        ):
            self._add_rows(schema, source_id, rows)
        self._list_references(schema, source_id)

    def _add_rows(self, schema: str, source_id: str, rows: Rows) -> None:
        for table, piece in rows:
            if piece.num_rows:
                self.insert(f"{schema}.{table}", piece, f"{source_id} AS source_id, *")

    def _list_references(self, schema: str, source_id: str) -> None:
        self.connection.execute(
            f"INSERT INTO {schema}.source_references SELECT source_id, reference, doi, count(*)"
            f" FROM {schema}.records WHERE source_id = {source_id} GROUP BY ALL ORDER BY ALL"
        )

    def feeds_a_view(self, source_id: str, kind: Kind) -> bool:
        """Whether any of a source's measured tests is in a task view."""
        admitted = " OR ".join(views.admits(kind, task) for task in kind.tasks)
        tests = f"FROM {kind.name}_tests WHERE source_id = {sql.text(source_id)} AND ({admitted})"
        return bool(self.connection.execute(f"SELECT 1 {tests} LIMIT 1").fetchall())

    def insert(self, table: str, rows: "pa.Table | pd.DataFrame", columns: str = "*") -> None:
        self.connection.register("piece", rows)
        self.connection.execute(f"INSERT INTO {table} BY NAME SELECT {columns} FROM piece")
        self.connection.unregister("piece")

    def finish(self, folder: Path) -> dict[str, str]:
        """Store the user's views, and return the fault of each that is broken."""
        self.connection.execute("DELETE FROM meta WHERE key = 'views'")
        self.connection.execute("INSERT INTO meta VALUES ('views', ?)", [user_views.digest(folder)])
        self.connection.execute("CHECKPOINT")
        reader.seal(self.connection)
        faults = user_views.install(self.connection, folder, temporary=False)
        # Closing would do this too, but would hide a full disk.
        self.connection.execute("CHECKPOINT")
        return faults


class Trial(Draft):
    """A draft that will be thrown away. New tests stay in memory, behind a view."""

    def __init__(self, opened: Callable[[], duckdb.DuckDBPyConnection]) -> None:
        # Nothing is committed, so nothing waits for the disk.
        super().__init__(lambda: opened().begin())
        self._parts: dict[str, list[str]] = {}

    def _list_references(self, schema: str, source_id: str) -> None:
        """No finding needs them."""

    def insert(self, table: str, rows: "pa.Table | pd.DataFrame", columns: str = "*") -> None:
        if not table.endswith("_tests"):
            super().insert(table, rows, columns)
            return
        if table not in self._parts:
            self.connection.execute(f"ALTER TABLE {table} RENAME TO {table.split('.')[1]}_stored")
        parts = self._parts.setdefault(table, [f"FROM {table}_stored"])
        piece = f"{table.replace('.', '_')}_{len(parts)}"
        self.connection.register(piece, rows)
        stored, given = self.connection.sql(parts[0]), f"SELECT {columns} FROM {piece}"
        present = set(self.connection.sql(given).columns)
        cast = ", ".join(
            f"{sql.name(name) if name in present else 'NULL'}::{type} AS {sql.name(name)}"
            for name, type in zip(stored.columns, stored.types, strict=True)
        )
        parts.append(f"SELECT {cast} FROM ({given})")
        self.connection.execute(f"CREATE OR REPLACE VIEW {table} AS {' UNION ALL '.join(parts)}")


@contextmanager
def drafting(path: Path, start_from: Path | None, trial: bool = False) -> Iterator[Draft]:
    """A database at `path`: an empty one, or a copy of `start_from` that is made meanwhile."""

    def prepare() -> None:
        if start_from:
            shutil.copyfile(start_from, path)
        if not trial:
            # The first commit would otherwise wait for all of the copy to reach the disk.
            flush(path)

    def opened() -> duckdb.DuckDBPyConnection:
        ready.result()
        return connections.enter_context(connect(path, memory_limit=_MEMORY_LIMIT))

    if not start_from:
        write_empty(path)
    with cores.meanwhile(prepare) as ready, ExitStack() as connections:
        yield (Trial if trial else Draft)(opened)
