"""A verified release, which answers as a read-only workspace does."""

import shutil
import tempfile
import weakref
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

from sccdb.db import released
from sccdb.db.reader import Database
from sccdb.errors import DataError, UsageError
from sccdb.workspace.exporting import Exporting
from sccdb.workspace.release import archive
from sccdb.workspace.release.manifest import MANIFEST, SOURCES
from sccdb.workspace.store import quiet

if TYPE_CHECKING:
    from sccdb.workspace.selection import Selection

_FAULTS_SHOWN = 10


class Release(Exporting):
    """`query`, `why` and `export` work as in a workspace; the view `folds` has the frozen folds."""

    def __init__(
        self, path_or_url: str | Path, sha256: str | None = None, say: Callable[[str], None] = quiet
    ) -> None:
        scratch = Path(tempfile.mkdtemp(prefix="sccdb-"))
        weakref.finalize(self, shutil.rmtree, scratch, ignore_errors=True)
        # Caches and views are looked for in the scratch folder, never among the release's files.
        super().__init__(scratch)
        self.root = scratch / "release"

        def place(name: str) -> Path | None:
            needed = name.endswith(".parquet") or name.startswith(f"{SOURCES}/")
            return self.root / name if needed else None

        # What is read later is the copy that was hashed, whatever becomes of the original.
        with archive.files_of(path_or_url, scratch) as files:
            found, manifest = archive.verify(files, sha256, place, say)
        faults = [f"  {what}: {name}" for what, name in found.faults() if not _litter(what, name)]
        if faults or not manifest:
            listed = "\n".join(faults[:_FAULTS_SHOWN] or [f"  damaged: {MANIFEST}"])
            raise DataError(
                f"The release {path_or_url} does not match its checksums. Fetch it again.\n{listed}"
            )
        self.manifest, self.sha256 = manifest, str(found.sha256)
        self.title, self.version, self.licence = manifest.title, manifest.version, manifest.licence

    def __repr__(self) -> str:
        return f"Release({self.title!r}, {self.version!r}, sha256={self.sha256!r})"

    def _read_config(self) -> dict[str, Any]:
        return {}

    def database(self) -> AbstractContextManager[Database]:
        return released.reading(self.root, self.cache_dir)

    def select(
        self,
        view: str,
        target: str | None = None,
        where: str | None = None,
        features: Sequence[str] | None = None,
        transform: str | None = None,
    ) -> "Selection":
        """The rows that a model may learn from, each with its frozen fold."""
        from sccdb.workspace.selection import select
        from sccdb.zoo.folds import FROZEN

        held = [name for name in released.VIEWS if self.manifest.rows.get(name)]
        if view.lower() not in held:
            raise UsageError(
                f"{self.title} {self.version} has no rows in a view {view!r}. It has folds for:"
                f" {', '.join(held) or 'none'}."
            )
        chosen = select(self, view, target, where, features, transform)
        folds = self.query("SELECT record_id, fold FROM folds WHERE view = ?", [view.lower()])
        by_id = folds.drop_duplicates("record_id").set_index("record_id")["fold"]
        chosen.rows[FROZEN] = fold = chosen.rows["record_id"].map(by_id)
        if fold.isna().any() or (fold.groupby(chosen.rows["fold_group"]).nunique() > 1).any():
            raise DataError(
                f"The folds of {self.title} leave tests of {view} out, or split a heat."
            )
        if fold.nunique() == 1:
            chosen.require_enough()
            raise DataError("The rows selected are all in one frozen fold. Select more of them.")
        chosen.release = {"title": self.title, "version": self.version, "sha256": self.sha256}
        return chosen


def _litter(fault: str, name: str) -> bool:
    """What a file manager leaves in any folder that it shows. Nothing reads it."""
    path = PurePosixPath(name)
    dropped = path.name in (".DS_Store", "Thumbs.db", "desktop.ini") or "__MACOSX" in path.parts
    return fault == "extra" and dropped
