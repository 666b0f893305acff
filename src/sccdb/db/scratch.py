"""A connection for our own SQL, which may write files. Users' SQL never runs on it."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from sccdb.db import sql
from sccdb.db.connection import connect

_MEMORY_LIMIT = "600MB"


@contextmanager
def scratch() -> Iterator[duckdb.DuckDBPyConnection]:
    """An empty database on disk, so that a large table costs little memory."""
    with (
        tempfile.TemporaryDirectory() as folder,
        connect(Path(folder, "scratch.duckdb"), memory_limit=_MEMORY_LIMIT) as connection,
    ):
        yield connection


def write_parquet(connection: duckdb.DuckDBPyConnection, query: str, path: Path) -> None:
    connection.execute(
        f"COPY ({query}) TO {sql.text(path)}"
        " (FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 30720, USE_TMP_FILE false)"
    )
