"""The differences between two releases, for people, for programs and for release notes."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import duckdb
import pandas as pd

from sccdb.db import diff, released, scratch
from sccdb.errors import DataError
from sccdb.etl.plots.figure import POINT, SERIES

_CAUSES = {
    "correction": "by a correction",
    "ruling": "by a ruling",
    "source": "in the source's file",
    "reading": "by how the source is read",
    "heat": "with the heat's identity",
    "derived": "as derived again",
    "imputed": "as imputed again",
    "unmodelled": "in unmodelled columns",
}
_JSON_ROWS = 50_000


class Edition(NamedTuple):
    folder: Path
    """It holds the release's Parquet files."""
    version: str
    licence: str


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
    terms: pd.DataFrame
    """Each licence, citation and DOI that differs. The release's own licence has no source_id."""
    folds: pd.DataFrame
    """Each view in which tests have another fold: how many are in both, and how many of those."""

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        names = ("added", "removed", "changed", "terms", "folds")
        return {name: getattr(self, name) for name in names}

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
        own = []
        for source, name, old, new, _ in self.terms.fillna("").itertuples(index=False):
            how = f" from {old or 'none'} to {new or 'none'}" * (name == "licence")
            if source:
                lines.append((source, f"its {name} changed{how}"))
            else:
                own.append(f"The release's licence changed{how}")
        if len(self.folds):
            views = ", ".join(self.folds["view"])
            own.append(f"Tests are in other folds, so scores do not compare, in: {views}")
        named = (line for line in sorted(lines) if sources is None or line[0] in sources)
        return [headline + moved, *(f"{source}: {text}" for source, text in named), *own]

    def __str__(self) -> str:
        return f"{self.earlier} to {self.later}: " + "\n  ".join(self.summary())

    def json(self) -> Iterator[str]:
        """One JSON object, in pieces, since it may list millions of values."""
        counts = {name: len(self.tables[name]) for name in ("added", "removed", "changed")}
        counts["moved"] = self.moved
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


def between(earlier: Edition, later: Edition) -> Changes:
    with scratch.scratch() as connection:
        try:
            released.define(connection, "a", earlier.folder)
            released.define(connection, "b", later.folder)
            explained = diff.compare(connection, (POINT, SERIES))
            queries = (diff.ADDED, diff.REMOVED, explained, diff.TERMS, diff.FOLDS)
            added, removed, changed, terms, folds = (
                connection.sql(query).to_arrow_table().to_pandas() for query in queries
            )
        except (duckdb.BinderException, duckdb.InvalidInputException, duckdb.IOException) as error:
            raise DataError(f"These releases' tables cannot be compared: {error}") from error
        ((moved,),) = connection.execute(diff.MOVED).fetchall()
    if earlier.licence != later.licence:
        terms.loc[len(terms)] = (
            None,
            "licence",
            earlier.licence,
            later.licence,
            "licence of the release",
        )
    return Changes(earlier.version, later.version, added, removed, changed, moved, terms, folds)
