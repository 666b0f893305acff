"""The empty database that every workspace starts from.

Defining it takes seconds and copying it does not, so it is kept in the user's cache.
"""

import hashlib
import os
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path

import duckdb
import platformdirs

from sccdb.atomic import staged
from sccdb.db import FORMAT
from sccdb.db.connection import connect


def user_cache() -> Path:
    return Path(os.environ.get("SCC_CACHE") or platformdirs.user_cache_path("sccdb"))


@cache
def code_stamp(parts: tuple[str, ...] = ("schemas", "db", "physics", "etl")) -> str:
    """A hash of the code that decides what is stored. Under another, the database is rebuilt."""
    package, digest = Path(__file__).parent.parent, hashlib.sha256(duckdb.__version__.encode())
    for path in sorted(path for part in parts for path in (package / part).rglob("*")):
        if path.suffix in (".py", ".sql"):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def write_empty(path: Path) -> None:
    kept = user_cache() / f"empty-{code_stamp(('schemas', 'db'))}.duckdb"
    if kept.is_file():
        shutil.copyfile(kept, path)
    else:
        from sccdb.db.create import create

        with connect(path) as connection:
            create(connection)
            connection.execute("CHECKPOINT")
        # A cache that cannot be written costs only time.
        with suppress(OSError), staged(kept) as draft:
            shutil.copyfile(path, draft)
    with connect(path) as connection:
        connection.execute(
            f"INSERT INTO meta VALUES ('format', {FORMAT}), ('build', '{code_stamp()}')"
        )
        connection.execute("CHECKPOINT")
