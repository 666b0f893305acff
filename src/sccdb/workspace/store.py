"""A workspace's folders and settings, and read-only access to its database."""

import os
import re
import tomllib
import warnings
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sccdb import cores
from sccdb.errors import DataError, StaleData, UsageError

if TYPE_CHECKING:
    import pandas as pd

    from sccdb.db.explain import Explanation
    from sccdb.db.reader import Database

FORMAT = 1
CONFIG = "scc.toml"
FOLDER_NAME = re.compile(r"\w([\w.-]{0,98}\w)?")
"""What a source or a model may be called."""
NEW_CONFIG = f"""\
# This folder is an sccdb workspace.
format = {FORMAT}
# Folders that hold catalogue files as <source>/<file>; they are tried before any download.
mirrors = []
"""


class NoWorkspace(UsageError):
    """There is no scc.toml where one was looked for."""


def quiet(message: str) -> None:
    """Report no progress."""


def find_root(path: str | Path | None) -> Path:
    """The given folder, else SCC_WORKSPACE, else the nearest folder above that has scc.toml."""
    stated = path or os.environ.get("SCC_WORKSPACE")
    start = Path(stated or ".").expanduser().resolve()
    for folder in (start,) if stated else (start, *start.parents):
        if (folder / CONFIG).is_file():
            return folder
    raise NoWorkspace(
        f"{start} is not in a workspace. Run `scc init`, or name one with --workspace."
    )


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.database_path = root / "scc.duckdb"
        self.raw_dir = root / "data" / "raw"
        self.trash_dir = root / "data" / "trash"
        self.views_dir = root / "views"
        self.models_dir = root / "models"
        self.releases_dir = root / "releases"
        self.cache_dir = root / ".scc"
        self.ingested_dir = self.cache_dir / "ingested"
        """Each source's source.toml as it was when the database took it in."""
        self.config = self._read_config()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self.root)!r})"

    def _read_config(self) -> dict[str, Any]:
        path = self.root / CONFIG
        try:
            config = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except (OSError, ValueError) as error:
            raise DataError(f"Cannot read {path}: {error}") from error
        if config.get("format", FORMAT) != FORMAT:
            raise DataError(f"{path} has format {config['format']}, from a newer sccdb. Upgrade.")
        mirrors = config.get("mirrors", [])
        if not isinstance(mirrors, list) or not all(isinstance(m, str) for m in mirrors):
            raise DataError(f'Mend {path}: write mirrors as a list, such as ["../data"].')
        return config

    @property
    def mirrors(self) -> list[Path]:
        named = [Path(m) for m in os.environ.get("SCC_MIRROR", "").split(os.pathsep) if m]
        return named + [self.root / Path(m).expanduser() for m in self.config.get("mirrors", [])]

    def release_named(self, name: str | Path) -> str | Path:
        """This workspace's own releases go by their versions, as well as by their paths."""
        if isinstance(name, str) and FOLDER_NAME.fullmatch(name) and not Path(name).exists():
            kept = (self.releases_dir / f"{name}{suffix}" for suffix in ("", ".zip"))
            return next((path for path in kept if path.exists()), name)
        return name

    def pending_edits(self) -> str:
        """What to tell a reader if a source.toml has been edited but not ingested; else nothing."""
        edited = [
            copy.name
            for copy in sorted(self.ingested_dir.glob("*"))
            if (current := self.raw_dir / copy.name / "source.toml").is_file()
            and current.read_bytes() != copy.read_bytes()
        ]
        if not edited:
            return ""
        names = ", ".join(edited)
        return f"source.toml of {names} has edits that are not in the database. Run `scc ingest`."

    def database(self) -> AbstractContextManager["Database"]:
        """A read-only connection, with the views in `views/` as they are now."""
        from sccdb.db.reader import reading

        if message := self.pending_edits():
            warnings.warn(message, StaleData, stacklevel=1)
        return reading(self.database_path, self.views_dir)

    def query(self, sql: str, params: Sequence[object] | None = None) -> "pd.DataFrame":
        """Run a read-only query."""
        with self.database() as database:
            return database.run(sql, params).df()

    def view_sql(self, name: str) -> str | None:
        """The text of the user's view of that name."""
        paths = (path for path in self.views_dir.glob("*.sql") if path.stem.lower() == name.lower())
        return next((path.read_text(encoding="utf-8-sig") for path in paths), None)

    def why(self, record_id: str, column: str | None = None) -> "Explanation":
        """Where one value of a test came from, or all of them. Print the result to read it."""
        with ExitStack() as stack:
            opening = self.database()
            # DuckDB starts without the interpreter, which can load the schemas in that time.
            with cores.meanwhile(lambda: import_module("sccdb.db.explain")):
                database = stack.enter_context(opening)
            from sccdb.db.explain import explain

            return explain(database, record_id, column)
