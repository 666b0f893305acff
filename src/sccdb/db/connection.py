"""Opening DuckDB."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

_SETTINGS: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}


@contextmanager
def connect(path: str | Path = ":memory:", **settings: Any) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection that downloads nothing, prints nothing, and stops at Ctrl-C."""
    with duckdb.connect(path, config=_SETTINGS | settings) as connection:
        try:
            connection.execute("SET enable_progress_bar = false")
            yield connection
        except RuntimeError as error:
            if str(error) != "Query interrupted":
                raise
            # DuckDB's other threads work on, and closing would wait until they had finished.
            connection.interrupt()
            raise KeyboardInterrupt from None
