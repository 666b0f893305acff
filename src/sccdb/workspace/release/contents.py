"""The counts and coverage of a release, from which its pages and metadata are written."""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from sccdb.db import released
from sccdb.db.citations import Citation
from sccdb.db.publish import Table
from sccdb.db.spreadsheet import inert
from sccdb.etl import descriptor as descriptors
from sccdb.etl.descriptor import Descriptor
from sccdb.schemas import KINDS, TASKS, Column, Kind
from sccdb.workspace.release.about import About
from sccdb.workspace.release.manifest import SOURCES

DICTIONARY = "dictionary.csv"


@dataclass(frozen=True)
class Coverage:
    column: Column
    known: int
    imputed: int
    least: float | None
    most: float | None


@dataclass(frozen=True)
class View:
    name: str
    kind: Kind
    tests: int
    heats: int
    groups: int
    references: int
    bounds: int
    with_imputed: int
    folds: list[int]
    """The size of each."""
    coverage: dict[str, Coverage]


@dataclass(frozen=True)
class Contents:
    about: About
    version: str
    tables: dict[str, Table]
    views: dict[str, View]
    """Those that have rows."""
    sources: dict[str, Descriptor]
    citations: list[Citation]
    counts: dict[str, int]
    example: tuple[str, str] | None
    """A record and one of its results, which was read from a cell."""

    def unit(self, table: str, column: str) -> str:
        kind = KINDS.get(table) or (TASKS[table][0] if table in TASKS else KINDS["tensile"])
        declared = table in (*released.VIEWS, "source_heats") and column in kind.columns
        return kind.columns[column].unit if declared else ""

    @property
    def description(self) -> str:
        kinds = (f"{v.tests:,} {n.replace('_', ' ')}" for n, v in self.views.items() if n in KINDS)
        counted = (
            f"Tests of materials degradation ({', '.join(kinds)}), each value traced to its cell."
        )
        return self.about.description or counted


_COUNTS = {
    "unlabelled": "FROM records SEMI JOIN"
    " (FROM source_heats WHERE basis IN ('alloy', 'nothing', 'open')) USING (source_id, heat_id)",
    "digitised": "FROM records SEMI JOIN (FROM raw_rows WHERE place IS NOT NULL)"
    " USING (source_id, table_no, row)",
    "ruled_out": "FROM records WHERE ruling = 'out'",
    "warnings": "FROM findings WHERE severity = 'warning'",
    "learned": "FROM rules WHERE origin = 'imputed' AND rule IN ('yield_model', 'grade_mean')",
}


def describe(
    connection: DuckDBPyConnection, tables: list[Table], folder: Path, about: About, version: str
) -> Contents:
    """Also writes the data dictionary."""
    by_name = {table.name: table for table in tables}
    views = {name: _view(connection, name, folder) for name in released.VIEWS if by_name[name].rows}
    citations = connection.execute(
        "SELECT reference, r.doi, tests, source_id, citation, s.doi, licence, true, false"
        " FROM source_references r JOIN sources s USING (source_id) ORDER BY source_id, 1, 2"
    ).fetchall()
    examples = connection.execute(
        "SELECT record_id, column_name"
        " FROM (FROM records ORDER BY kind <> $2, source_id, table_no, row LIMIT 1)"
        " JOIN lineages USING (source_id, lineage_id) JOIN rules USING (source_id)"
        " WHERE list_contains(rule_ids, rule_id) AND position IS NOT NULL"
        " ORDER BY NOT list_contains($1, column_name), column_name LIMIT 1",
        [
            [result.name for kind in KINDS.values() for result in kind.results],
            next(iter(views), ""),
        ],
    ).fetchall()
    held = Contents(
        about,
        version,
        by_name,
        views,
        {path.name: descriptors.load(path) for path in sorted((folder / SOURCES).iterdir())},
        [Citation(*row) for row in citations],
        {name: connection.sql(query).shape[0] for name, query in _COUNTS.items()},
        examples[0] if examples else None,
    )
    _write_dictionary(held, folder / DICTIONARY)
    return held


def _view(connection: DuckDBPyConnection, name: str, folder: Path) -> View:
    # Unlike the database's view, the file needs no joining or sorting.
    rows = released.parquet(folder / released.files_of(name)[0])
    kind = KINDS.get(name) or TASKS[name][0]
    results = [TASKS[name][1].target] if name in TASKS else [c.name for c in kind.results]
    bounds = [f"{n}_bound" for n in results if f"{n}_bound" in kind.columns]
    (counts,) = connection.execute(
        "SELECT count(*), count(DISTINCT heat_id), count(DISTINCT fold_group),"
        f" count(DISTINCT reference), count(coalesce({', '.join([*bounds, 'NULL'])})),"
        f" count(*) FILTER (len(imputed_columns) > 0) {rows}"
    ).fetchall()
    imputed = dict(
        connection.execute(
            "SELECT name, sum(tests) FROM (SELECT unnest(imputed_columns) AS name, tests FROM"
            f" (SELECT imputed_columns, count(*) AS tests {rows} GROUP BY ALL)) GROUP BY ALL"
        ).fetchall()
    )
    ranges = ", ".join(
        f"[count({n}), min({n}), max({n})]" if column.quantity else f"[count({n}), NULL, NULL]"
        for n, column in kind.columns.items()
    )
    (found,) = connection.execute(f"SELECT {ranges} {rows}").fetchall()
    coverage = {
        column.name: Coverage(column, int(known), int(imputed.get(column.name, 0)), least, most)
        for column, (known, least, most) in zip(kind.columns.values(), found, strict=True)
    }
    sizes = connection.execute(
        f"SELECT count(*) FROM folds WHERE view = '{name}' GROUP BY fold ORDER BY fold"
    ).fetchall()
    return View(name, kind, *counts, folds=[size for (size,) in sizes], coverage=coverage)  # type: ignore[misc]


def _write_dictionary(held: Contents, path: Path) -> None:
    header = ("table", "column", "type", "unit", "description", "known", "imputed", "min", "max")
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        for table in held.tables.values():
            coverage = held.views[table.name].coverage if table.name in held.views else {}
            for field in table.fields:
                c = coverage.get(field.name)
                row: list[Any] = [
                    table.name,
                    field.name,
                    field.type,
                    held.unit(table.name, field.name),
                    field.description,
                ]
                row += (c.known, c.imputed, c.least, c.most) if c else (None,) * 4
                writer.writerow(map(inert, row))
