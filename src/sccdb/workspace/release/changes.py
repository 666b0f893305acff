"""The differences between two releases, for people, for programs and for release notes."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pandas as pd

from sccdb.db import diff, released, scratch
from sccdb.errors import DataError

_CAUSES = {
    "correction": "by a correction",
    "ruling": "by a ruling",
    "source": "in the source's file",
    "reading": "by how the source is read",
    "heat": "with the heat's identity",
    "derived": "as derived again",
    "imputed": "as imputed again",
}
_JSON_ROWS = 50_000


@dataclass
class Changes:
    earlier: str
    later: str
    added: pd.DataFrame
    removed: pd.DataFrame
    changed: pd.DataFrame
    """One row for each value: old and new as text, with its cause and its reason."""
    moved: int
    """Tests that now have another record id, which is not a change."""

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"added": self.added, "removed": self.removed, "changed": self.changed}

    def summary(self, sources: Collection[str] | None = None) -> list[str]:
        """A headline, then a line for each source and cause. Only `sources` are named."""
        headline = (
            f"{counted(len(self.added), 'record')} added, {len(self.removed):,} removed;"
            f" {counted(len(self.changed), 'value')} changed in"
            f" {counted(self.changed['record_id'].nunique(), 'record')}."
        )
        moved = f" {counted(self.moved, 'record')} moved, and so changed id." * bool(self.moved)
        lines = [
            (source, f"{counted(len(rows), 'record')} {what}")
            for what in ("added", "removed")
            for source, rows in self.tables[what].groupby("source_id")
        ]
        for (source, cause), rows in self.changed.groupby(["source_id", "cause"]):
            columns = ", ".join(sorted(rows["column_name"].unique()))
            lines.append(
                (source, f"{counted(len(rows), 'value')} changed {_CAUSES[cause]} ({columns})")
            )
        named = (line for line in sorted(lines) if sources is None or line[0] in sources)
        return [headline + moved, *(f"{source}: {text}" for source, text in named)]

    def __str__(self) -> str:
        return "\n  ".join(
            [f"{self.earlier} to {self.later}: " + self.summary()[0], *self.summary()[1:]]
        )

    def json(self) -> Iterator[str]:
        """One JSON object, in pieces, since it may list millions of values."""
        counts = {name: len(rows) for name, rows in self.tables.items()} | {"moved": self.moved}
        yield json.dumps({"earlier": self.earlier, "later": self.later, "counts": counts})[:-1]
        for name, rows in self.tables.items():
            yield f',\n"{name}": ['
            for start in range(0, len(rows), _JSON_ROWS):
                lines = rows[start : start + _JSON_ROWS].to_json(orient="records", lines=True)
                yield "," * bool(start) + "\n" + lines.rstrip("\n").replace("\n", ",\n")
            yield "]"
        yield "}\n"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def between(earlier: Path, earlier_version: str, later: Path, later_version: str) -> Changes:
    """Both folders hold a release's Parquet files."""
    with scratch.scratch() as connection:
        try:
            released.define(connection, "a", earlier)
            released.define(connection, "b", later)
            queries = (diff.ADDED, diff.REMOVED, diff.compare(connection))
            added, removed, changed = (
                connection.sql(query).to_arrow_table().to_pandas() for query in queries
            )
        except (duckdb.BinderException, duckdb.InvalidInputException, duckdb.IOException) as error:
            raise DataError(f"These releases' tables cannot be compared: {error}") from error
        ((moved,),) = connection.execute(diff.MOVED).fetchall()
    return Changes(earlier_version, later_version, added, removed, changed, moved)
