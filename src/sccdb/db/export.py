"""A query's result as a file, with the citations of the tests behind its rows."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import duckdb

from sccdb.atomic import staged
from sccdb.db import SCHEMAS, lanes, scratch, spreadsheet, sql, tracing
from sccdb.db.citations import Citation, bibtex
from sccdb.db.reader import Database
from sccdb.db.tracing import BEHIND
from sccdb.errors import UsageError
from sccdb.schemas import KINDS

SUFFIXES = (".csv", ".parquet", ".xlsx")
_SIMULATED = re.compile(r'(?i)\bsimulated"?\s*\.')


@dataclass(frozen=True)
class Export:
    files: list[Path]
    """The table, then its citations as CSV and BibTeX."""
    rows: int
    citations: list[Citation]
    notes: list[str]
    """What the person exporting should know."""


def export(database: Database, query: str, params: Sequence[object] | None, path: Path) -> Export:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES or path.is_dir():
        raise UsageError(f"Cannot export to {path}. Name a {', '.join(SUFFIXES)} file.")
    files = [path, *(path.with_name(f"{path.stem}.citations.{end}") for end in ("csv", "bib"))]
    with scratch.scratch() as own, ExitStack() as stack:
        ids = _fetch(database, query, params, own)
        rows, traced = _marked(own, ids), ids is not None
        cited = """
            SELECT reference, doi, count(*) AS tests, source_id, source_citation, source_doi,
                licence, redistributable, simulated
            FROM tests WHERE record_id IN (FROM behind) GROUP BY ALL ORDER BY source_id, 1, 2"""
        citations = [Citation(*row) for row in own.execute(cited).fetchall()]
        table, listed, bibliography = (stack.enter_context(staged(file)) for file in files)
        if suffix == ".xlsx":
            spreadsheet.write_xlsx(own, {"rows": rows, "citations": cited}, table)
        else:
            (spreadsheet.write_csv if suffix == ".csv" else scratch.write_parquet)(own, rows, table)
        spreadsheet.write_csv(own, cited, listed)
        bibliography.write_text(bibtex(citations), encoding="utf-8")
        notes = _notes(citations, traced, any(map(_SIMULATED.search, _with_views(database, query))))
        return Export(files, own.table("result").shape[0], citations, notes)


def _fetch(
    database: Database, query: str, params: Sequence[object] | None, own: duckdb.DuckDBPyConnection
) -> str | None:
    """Fill `result`, `tests` and `behind`. Returns SQL for a row's record ids, if it has any."""
    database.check(query)
    names = database.connection.sql(query, params=params).columns
    texts = _with_views(database, query)
    blended = tracing.blends(database, texts)
    given = "record_id" in names and not blended
    with_ids = None
    if not given and not tracing.blends(database, texts[1:]):
        with_ids = tracing.with_record_ids(database, query, params, len(names))
    _copy(database, database.connection.sql(with_ids or query, params=params), own, "result")
    tests = " UNION ALL ".join(
        "SELECT record_id, kind, source_id, t.doi, citation AS source_citation, licence,"
        " coalesce(t.reference, citation, source_id) AS reference, s.doi AS source_doi,"
        f" redistributable, {schema == 'simulated'} AS simulated"
        f" FROM (SELECT record_id, kind, source_id, reference, doi FROM {schema}.records UNION ALL"
        f" SELECT record_id, kind, source_id, NULL, NULL FROM {schema}.rejected) t"
        f" JOIN {schema}.sources s USING (source_id)"
        for schema in SCHEMAS
    )
    _copy(database, database.connection.sql(tests), own, "tests")
    if given or with_ids:
        ids = "[record_id::VARCHAR]" if given else BEHIND
        own.execute(f"CREATE VIEW behind AS SELECT unnest({ids}) FROM result")
        return ids
    narrowed = [
        f"{name} IN (SELECT {name}::VARCHAR FROM result)"
        for name in ("source_id", "reference")
        if name in names and not blended
    ]
    where = " AND ".join([_read_by(" ".join(texts).lower()), *narrowed, "EXISTS (FROM result)"])
    own.execute(f"CREATE VIEW behind AS SELECT record_id FROM tests WHERE {where}")
    return None


def _copy(
    database: Database, rows: duckdb.DuckDBPyRelation, own: duckdb.DuckDBPyConnection, table: str
) -> None:
    """A temporary table is not compressed, which would take as long again as writing the file."""

    def copy() -> lanes.Job:
        yield table
        own.register("stream", rows.to_arrow_reader(8192))
        own.execute(f"CREATE TEMP TABLE {table} AS FROM stream")
        own.unregister("stream")

    lanes.run([copy()], stoppable=(database.connection, own))


def _with_views(database: Database, query: str) -> list[str]:
    """The query, and those of the user's views that it draws on."""
    own = "SELECT view_name, sql FROM duckdb_views() WHERE temporary AND NOT internal"
    views, texts = dict(database.run(own).fetchall()), [query]
    for text in texts:
        for name in [n for n in views if re.search(rf"(?i)\b{re.escape(n)}\b", text)]:
            texts.append(views.pop(name).partition(" AS ")[2])
    return texts


def _read_by(text: str) -> str:
    """A condition on `tests` that holds for every test which the query may have read."""
    words = set(re.findall(r"\w+", text))
    kinds = [
        name
        for name, kind in KINDS.items()
        if words & {name, f"{name}_tests", *(task.name for task in kind.tasks)}
    ]
    return f"kind IN {kinds or list(KINDS)} AND ({bool(_SIMULATED.search(text))} OR NOT simulated)"


def _marked(own: duckdb.DuckDBPyConnection, ids: str | None) -> str:
    """The rows to write, with a column `simulated` if any of them rests on a simulated test."""
    names = [name for name in own.table("result").columns if name != BEHIND]
    columns = ", ".join(map(sql.name, names))
    simulated = "SELECT record_id FROM tests WHERE simulated"
    if "simulated" in names or not own.sql(f"{simulated} INTERSECT FROM behind").shape[0]:
        return f"SELECT {columns} FROM result"
    own.execute(f"ALTER TABLE result ADD COLUMN simulated BOOLEAN DEFAULT {not ids}")
    if ids:
        own.execute(
            "UPDATE result SET simulated = true WHERE rowid IN (SELECT place FROM"
            f" (SELECT rowid AS place, unnest({ids}) AS id FROM result)"
            f" WHERE id IN ({simulated}))"
        )
    return f"SELECT {columns}, simulated FROM result"


def _notes(citations: list[Citation], traced: bool, reads_simulated: bool) -> list[str]:
    notes = []
    if citations and not traced:
        notes.append(
            "These rows cannot be traced to single tests, so the citations cover all that the"
            " query may have read."
        )
    if any(citation.simulated for citation in citations):
        notes.append("Rows with `simulated` true rest on simulated tests, not measurements.")
    elif citations and reads_simulated:
        notes.append("The query also reads simulated tests; what it takes from them is not marked.")
    if private := sorted({c.source_id for c in citations if not c.redistributable}):
        notes.append(f"Not marked redistributable, so do not pass on: {', '.join(private)}.")
    return notes
