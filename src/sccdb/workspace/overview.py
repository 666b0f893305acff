"""A workspace in summary. The database does the counting, so no size of table is too large."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from sccdb.db import SCHEMAS
from sccdb.db.reader import Database
from sccdb.schemas import KINDS, TASKS, Column, Kind, Task

MOST_REFERENCES = 100
"""For each source."""
MOST_REASONS = 20


@dataclass(frozen=True, eq=False)
class Extent:
    """What one task view holds."""

    kind: Kind
    task: Task
    simulated: bool
    counts: dict[str, int]
    """tests, heats, references and bounds."""
    ranges: dict[Column, tuple[float, float]]
    """Of the target and each feature that has numbers."""
    left_out: dict[str, int]

    @property
    def view(self) -> str:
        return "simulated." * self.simulated + self.task.name


def _in_both(database: Database, query: str) -> pd.DataFrame:
    """The query's rows from both schemas, the measured first, with the column `simulated`."""
    parts = (
        database.run(query.format(schema=schema)).df().assign(simulated=schema != "main")
        for schema in SCHEMAS
    )
    return pd.concat(parts, ignore_index=True)


def sources(database: Database) -> pd.DataFrame:
    """Each source, with how many papers its tests cite and those that they cite most."""
    return _in_both(
        database,
        f"""SELECT s.*, coalesce(r.papers, 0) AS papers, coalesce(r.cited, []) AS cited,
            (SELECT count(*) FROM {{schema}}.corrections c WHERE c.source_id = s.source_id)
                AS corrections
        FROM {{schema}}.sources s LEFT JOIN (
            SELECT source_id, count(*) AS papers,
                list({{{{'reference': reference, 'doi': doi, 'tests': tests}}}}
                    ORDER BY tests DESC, reference, doi)[:{MOST_REFERENCES}] AS cited
            FROM {{schema}}.source_references WHERE coalesce(reference, doi) IS NOT NULL
            GROUP BY ALL
        ) r USING (source_id) ORDER BY s.rows_stored DESC, source_id""",
    )


def kinds(database: Database) -> pd.DataFrame:
    """The tests, heats and sources of each kind that has any."""
    table = _in_both(
        database,
        "SELECT kind, count(*) AS tests, count(DISTINCT heat_id) AS heats,"
        " count(DISTINCT source_id) AS sources FROM {schema}.records GROUP BY ALL ORDER BY ALL",
    )
    return table.assign(description=[KINDS[name].description for name in table["kind"]])


def findings(database: Database) -> pd.DataFrame:
    """Each code in each source, the gravest first, with a count and its first instance."""
    return _in_both(
        database,
        """SELECT source_id, severity, code, count(*) AS times,
            unnest(first({{'file': file, 'cell': cell, 'text': text, 'message': message}}
                ORDER BY file, sheet, row, cell, message))
        FROM {schema}.findings GROUP BY source_id, severity, code
        ORDER BY list_position(['error', 'warning'], severity), times DESC, source_id, code""",
    )


def rejections(database: Database) -> pd.DataFrame:
    """Rows read but not stored, for the commonest reasons."""
    return _in_both(
        database,
        # A reason goes on to quote its own row's cells, so its first sentence stands for it.
        "SELECT source_id, split_part(reason, '. ', 1) AS reason, count(*) AS times"
        f" FROM {{schema}}.rejected GROUP BY 1, 2 ORDER BY times DESC, 1, 2 LIMIT {MOST_REASONS}",
    )


def duplicates(database: Database) -> int:
    """How many measured records seem to repeat another."""
    return database.run("SELECT count(DISTINCT record_id) FROM main.duplicates").fetchall()[0][0]


def extents(database: Database) -> Iterator[Extent]:
    """Every task view of a kind that has tests, the measured first."""
    present = set(kinds(database)[["kind", "simulated"]].itertuples(index=False, name=None))
    for schema in SCHEMAS:
        for kind, task in TASKS.values():
            if (kind.name, schema != "main") in present:
                yield _extent(database, schema, kind, task)


def _extent(database: Database, schema: str, kind: Kind, task: Task) -> Extent:
    columns = [kind.columns[name] for name in (task.target, *task.features)]
    bound = f"{task.target}_bound"
    counts = {
        "tests": "count(*)",
        "heats": "count(DISTINCT heat_id)",
        "references": "count(DISTINCT coalesce(reference, source_id))",
        "bounds": f"count({bound})" if bound in kind.columns else "0",
    }
    numeric = [column for column in columns if column.type == "number"]
    ends = ", ".join(f"[min({column.name}), max({column.name})]" for column in numeric)
    # The view itself would sort all these columns first.
    tests = f"{schema}.{kind.name}_tests SEMI JOIN {schema}.{task.name} USING (record_id)"
    query = f"SELECT {', '.join(counts.values())}, [{ends}] FROM {tests}"
    *totals, spans = database.run(query).fetchall()[0]
    reasons = database.run(
        f"SELECT reason, count(*) AS tests FROM {schema}.left_out WHERE task = ?"
        " GROUP BY reason ORDER BY tests DESC, reason",
        [task.name],
    )
    return Extent(
        kind,
        task,
        schema != "main",
        dict(zip(counts, totals, strict=True)),
        {c: tuple(span) for c, span in zip(numeric, spans, strict=True) if span[0] is not None},
        dict(reasons.fetchall()),
    )
