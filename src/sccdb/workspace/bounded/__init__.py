"""Running anyone's SQL within limits of time, memory and size.

Each query gets a process, which can always be stopped. DuckDB's own interrupt and memory limit do
not reach a query that is being planned, or one that builds a single huge value.
"""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import asdict, dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sccdb.errors import DataError
from sccdb.workspace.store import Store
from sccdb.zoo.registry import needs_extra

if TYPE_CHECKING:
    import pandas as pd

OUT_OF_TIME, OUT_OF_MEMORY = 71, 72
ROWS_FILE = "rows.arrow"


@dataclass(frozen=True)
class Limits:
    """Nothing may spill to disk either."""

    seconds: float = 10
    memory_mb: int = 1500
    rows: int = 100_000
    result_mb: int = 200


LIMITS = Limits()


@dataclass(frozen=True, eq=False)
class Answer:
    rows: "pd.DataFrame"
    """Whatever is not a number is given as text."""
    cut_short: bool
    simulated: bool
    """The query reads the schema `simulated`."""


def query(store: Store, sql: str, limits: Limits = LIMITS) -> Answer:
    import pandas as pd
    import pyarrow as pa

    with tempfile.TemporaryDirectory() as folder:
        reply = _ask(store, {"sql": sql}, limits, folder)
        table = pa.ipc.open_stream(Path(folder, ROWS_FILE).read_bytes()).read_all()
    return Answer(table.to_pandas(types_mapper=pd.ArrowDtype), **reply)


def export(store: Store, sql: str, path: Path, limits: Limits = LIMITS) -> list[str]:
    """`Workspace.export` within the limits of time and memory. Returns its notes."""
    with tempfile.TemporaryDirectory() as folder:
        return _ask(store, {"sql": sql, "export": str(path)}, limits, folder)["notes"]


def _ask(store: Store, request: dict[str, str], limits: Limits, folder: str) -> dict[str, Any]:
    with needs_extra("web"):
        import_module("psutil")
    whole = {**request, "root": str(store.root), "folder": folder, "limits": asdict(limits)}
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", f"{__name__}.worker"],
            input=json.dumps(whole).encode(),
            capture_output=True,
            # A process that is stopped cannot tidy up, so its scratch files go where we will.
            env=os.environ | {"TMPDIR": folder},
            # The worker watches itself, unless a library never lets its watching thread run.
            timeout=limits.seconds + 10,
        )
    except subprocess.TimeoutExpired:
        done = subprocess.CompletedProcess([], OUT_OF_TIME, b"", b"")
    advice = "Narrow it with WHERE, check that each join has a condition, or run it with scc query."
    if done.returncode == OUT_OF_TIME:
        raise DataError(f"The query was stopped after {limits.seconds:g} seconds. {advice}")
    if done.returncode == OUT_OF_MEMORY:
        raise DataError(f"The query was stopped at {limits.memory_mb:,} MB of memory. {advice}")
    if done.returncode:
        last = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise DataError(f"The query's process failed with status {done.returncode}. {last}")
    reply: dict[str, Any] = json.loads(done.stdout.splitlines()[-1])
    if "fault" in reply:
        raise DataError(reply["fault"])
    return reply
