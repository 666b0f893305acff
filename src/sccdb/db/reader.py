"""Reading the database without locking it, changing it, or reaching outside it."""

import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb

from sccdb.db import FORMAT, sql, user_views
from sccdb.db.connection import connect
from sccdb.errors import DataError, UsageError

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
        self.check(query)
        # A thread that is inside DuckDB may not notice Ctrl-C until its work is done.
        with ThreadPoolExecutor(1) as aside:
            try:
                return aside.submit(self.connection.execute, query, params).result()
            except KeyboardInterrupt:
                self.connection.interrupt()
                raise

    def check(self, query: str) -> list[duckdb.Statement]:
        """Refuse a query that would change something, or that names a broken view."""
        for name, fault in self.broken_views.items():
            if re.search(rf"(?i)\b{re.escape(name)}\b", query):
                raise DataError(f"Mend views/{name}.sql: {fault}")
        statements = self.connection.extract_statements(query)
        if not statements or any(self.explained(s).type not in _READ_ONLY for s in statements):
            raise UsageError(
                "Queries are read-only: give a SELECT. Data changes through its source."
            )
        return statements

    def explained(self, statement: duckdb.Statement) -> duckdb.Statement:
        """What an EXPLAIN explains, and with ANALYZE would run: its longest tail that parses."""
        if statement.type == duckdb.StatementType.EXPLAIN:
            for start, _ in duckdb.tokenize(statement.query):
                with suppress(duckdb.ParserException, IndexError):
                    tail = statement.query.encode()[start:].decode(errors="replace")
                    inner = self.connection.extract_statements(tail)[0]
                    if inner.type != statement.type:
                        return inner
        return statement


@contextmanager
def reading(
    path: Path, views: Path | None = None, settings: Mapping[str, Any] | None = None
) -> Iterator[Database]:
    """Attach from memory: `connect(path)` is cached, and can return a replaced file's rows."""
    if not path.is_file():
        raise Unopenable(
            f"There is no database in {path.parent} yet. Run `scc ingest` to build it."
        )
    with (
        # A sealed connection may still read its spill folder, which is by default the user's .tmp.
        tempfile.TemporaryDirectory() as spill,
        connect(**{"temp_directory": spill, **(settings or {})}) as connection,
    ):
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
        (statement,) = database.check(query)
        plans = database.run(
            f"EXPLAIN (FORMAT JSON) {database.explained(statement).query}"
        ).fetchall()
    return any('"Table": "scc.simulated.' in plan for _, plan in plans)
