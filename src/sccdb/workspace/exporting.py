"""Saving a query's result, with its citations."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from sccdb.errors import DataError, UsageError
from sccdb.workspace.store import Store

if TYPE_CHECKING:
    from sccdb.db.export import Export


class Exporting(Store):
    def export(
        self, sql: str, path: str | Path, params: Sequence[object] | None = None
    ) -> "Export":
        """Write a read-only query's rows to a .csv, .parquet or .xlsx file.

        The citations for just those rows go beside it, in NAME.citations.csv and .bib, and into a
        workbook's second sheet.
        """
        from sccdb.db.export import export

        path = Path(path).expanduser()
        if path.resolve().is_relative_to(self.raw_dir.resolve()):
            raise UsageError(f"{self.raw_dir} holds the sources' own files. Export elsewhere.")
        if any((folder / "release.json").is_file() for folder in path.resolve().parents):
            raise UsageError(f"{path} is inside a release, which never changes. Export elsewhere.")
        try:
            with self.database() as database:
                return export(database, sql, params, path)
        except OSError as error:
            raise DataError(
                f"Cannot write {path}: {error.strerror}. Choose a folder that you can write in."
            ) from error
