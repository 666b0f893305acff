"""Reading the database without locking it, changing it, or reaching outside it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from sccdb.db import FORMAT, sql, user_views
from sccdb.errors import DataError, UsageError

NO_EXTENSIONS = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
# PIVOT is a MULTI. This list only gives a clear message: the connection itself cannot write.
_READ_ONLY = (duckdb.StatementType.SELECT, duckdb.StatementType.EXPLAIN, duckdb.StatementType.MULTI)


class Unopenable(DataError):
    """The file is absent, damaged, or being written to by another program."""


def seal(connection: duckdb.DuckDBPyConnection) -> None:
    connection.execute("SET enable_external_access = false; SET lock_configuration = true")


def stamps(connection: duckdb.DuckDBPyConnection) -> dict[str, str]:
    """The table `meta`. Refuses a format that this version does not know."""
    meta = dict(connection.execute("SELECT key, value FROM meta").fetchall())
    if int(meta["format"]) > FORMAT:
        raise DataError(f"The database has format {meta['format']}, from a newer sccdb. Upgrade.")
    return meta


class Database:
    """A read-only connection."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, broken_views: dict[str, str]) -> None:
        self.connection, self.broken_views = connection, broken_views

    def run(self, query: str, params: Sequence[object] | None = None) -> duckdb.DuckDBPyConnection:
        for name, fault in self.broken_views.items():
            if re.search(rf"(?i)\b{re.escape(name)}\b", query):
                raise DataError(f"Mend views/{name}.sql: {fault}")
        statements = self.connection.extract_statements(query)
        if not statements or any(statement.type not in _READ_ONLY for statement in statements):
            raise UsageError(
                "Queries are read-only: give a SELECT. Data changes through its source."
            )
        return self.connection.execute(query, params)


@contextmanager
def reading(
    path: Path, views: Path | None = None, settings: Mapping[str, Any] | None = None
) -> Iterator[Database]:
    """Attach from memory: `connect(path)` is cached, and can return a replaced file's rows."""
    if not path.is_file():
        raise Unopenable(
            f"There is no database in {path.parent} yet. Run `scc ingest` to build it."
        )
    with duckdb.connect(":memory:", config={**NO_EXTENSIONS, **(settings or {})}) as connection:
        try:
            connection.execute(f"ATTACH {sql.text(path)} AS scc (TYPE duckdb, READ_ONLY); USE scc")
            stamps(connection)
        except (duckdb.Error, KeyError) as error:
            locked = "lock" in str(error).lower()
            fix = "Another program has it open for writing: close that, or open it read-only."
            fix = fix if locked else "Run `scc ingest` to rebuild it from its sources."
            raise Unopenable(f"Cannot open {path}. {fix}\n{error}") from error
        seal(connection)
        try:
            yield Database(connection, user_views.install(connection, views, True) if views else {})
        except duckdb.Error as error:
            raise DataError(str(error)) from error


def reads_simulated(path: Path, views: Path, query: str) -> bool:
    """Whether a SELECT draws on the schema `simulated`, through however many views."""
    # The optimiser answers some queries from statistics, and their plans then name no table.
    with reading(path, views, {"enable_optimizer": False}) as database:
        plans = database.run(f"EXPLAIN (FORMAT JSON) {query}").fetchall()
    return any('"Table": "scc.simulated.' in plan for _, plan in plans)
