"""The process of one query. It reads a request from stdin, and ends itself at a limit."""

import json
import os
import sys
import threading
import time
from pathlib import Path
from typing import Any

import duckdb
import psutil
import pyarrow as pa

from sccdb.db import reader, sql
from sccdb.db.export import export
from sccdb.errors import SccError, UsageError
from sccdb.workspace.bounded import OUT_OF_MEMORY, OUT_OF_TIME, ROWS_FILE, Limits
from sccdb.workspace.store import Store

_WHOLE = ("tinyint", "smallint", "integer", "bigint")
_AS_THEY_ARE = {*_WHOLE, *(f"u{name}" for name in _WHOLE), "float", "double"}
_AS_NUMBERS = {"decimal", "hugeint", "uhugeint"}
_LONGEST_FAULT = 2000


def _watch(limits: Limits) -> None:
    process, deadline = psutil.Process(), time.monotonic() + limits.seconds
    while time.monotonic() < deadline:
        if process.memory_info().rss > limits.memory_mb * 1e6:
            os._exit(OUT_OF_MEMORY)
        time.sleep(0.01)
    os._exit(OUT_OF_TIME)


def _showable(rows: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
    """With plain types, and a name of its own for each column."""
    columns: dict[str, str] = {}
    for position, (name, type) in enumerate(zip(rows.columns, rows.types, strict=True), 1):
        cast = (
            "DOUBLE" if type.id in _AS_NUMBERS else type if type.id in _AS_THEY_ARE else "VARCHAR"
        )
        while name in columns:
            name += f" ({position})"
        columns[name] = f"#{position}::{cast} AS {sql.name(name)}"
    return rows.project(", ".join(columns.values()))


def _answer(request: dict[str, Any], limits: Limits) -> dict[str, Any]:
    store, query = Store(Path(request["root"])), request["sql"]
    settings = {"temp_directory": "", "memory_limit": f"{limits.memory_mb}MB"}
    with reader.reading(store.database_path, store.views_dir, settings) as database:
        if len(database.check(query)) > 1:
            raise UsageError("Give one query at a time.")
        if "export" in request:
            return {"notes": export(database, query, None, Path(request["export"])).notes}
        rows = _showable(database.connection.sql(query)).limit(limits.rows + 1).to_arrow_table()
    if rows.nbytes > limits.result_mb * 1e6:
        raise UsageError(
            f"The result is over {limits.result_mb} MB. Ask for fewer rows or columns."
        )
    with pa.ipc.new_stream(str(Path(request["folder"], ROWS_FILE)), rows.schema) as file:
        file.write_table(rows[: limits.rows])
    simulated = reader.reads_simulated(store.database_path, store.views_dir, query)
    return {"cut_short": len(rows) > limits.rows, "simulated": simulated}


def main() -> None:
    request = json.load(sys.stdin)
    limits = Limits(**request["limits"])
    threading.Thread(target=_watch, args=(limits,), daemon=True).start()
    try:
        reply = _answer(request, limits)
    except SccError as fault:
        if isinstance(fault.__cause__, duckdb.OutOfMemoryException):
            os._exit(OUT_OF_MEMORY)
        denied = isinstance(fault.__cause__, duckdb.PermissionException)
        words = "A query cannot reach files or the network." if denied else str(fault)
        reply = {"fault": words[:_LONGEST_FAULT]}
    print(f"\n{json.dumps(reply)}")


if __name__ == "__main__":
    main()
