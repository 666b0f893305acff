"""The views, written from the declarations of kinds and tasks."""

from collections.abc import Iterator

from sccdb.db import provenance, sql, view_file
from sccdb.schemas import KINDS, TASKS, Kind, Task
from sccdb.schemas.kind import Exclusion

View = tuple[str, str, str]
"""Name, description and query."""

OWN_COLUMNS = {
    "simulated": "The row is simulated, not measured.",
    "task": "The task view that the test is not in.",
    "value": "The stored value, as text.",
    "written": "The text as written in the file, or in source.toml for a constant.",
    "corrected_to": "The text that a correction puts in its place.",
}
"""Descriptions of the columns that no table has."""


def views(schema: str) -> Iterator[View]:
    for kind in KINDS.values():
        yield kind.name, kind.description, _tests(kind, schema)
    for name, (kind, task) in TASKS.items():
        about = f"{task.description} Target: {task.target} ({task.transform})."
        about += f" Features: {', '.join(task.features)}. See left_out for the other rows."
        # Not a filter on the kind's view: DuckDB would then sort every row to show the first few.
        yield name, about, _tests(kind, schema, admits(kind, task))
    yield "left_out", "Each reason why a test is not in a task view.", _left_out(schema)
    yield "records", "Every test, of any kind.", _union(
        f"SELECT record_id, source_id, '{name}' AS kind, heat_id, reference, doi, locator, ruling,"
        f" ruling_reason, table_no, row, lineage_id FROM {schema}.{name}_tests"
        for name in KINDS
    )  # fmt: skip
    yield "unmodelled", *view_file.read("unmodelled", schema=schema)
    yield "provenance", *provenance.view(schema, {k.name: k.columns for k in KINDS.values()})


def admits(kind: Kind, task: Task) -> str:
    """The condition under which a test is in the task's view."""
    return " AND ".join(f"NOT {_applies(e)}" for e in _exclusions(kind, task))


def _union(queries: Iterator[str]) -> str:
    return " UNION ALL ".join(queries)


def _tests(kind: Kind, schema: str, where: str = "true") -> str:
    return f"""
        SELECT t.record_id, t.source_id, t.heat_id, coalesce(h.fold_group, t.heat_id) AS fold_group,
            t.* EXCLUDE (record_id, source_id, heat_id, table_no, row, lineage_id),
            l.imputed_columns, l.inexact_columns, {schema == "simulated"} AS simulated
        FROM {schema}.{kind.name}_tests t
        LEFT JOIN {schema}.heats h USING (heat_id)
        LEFT JOIN {schema}.lineages l USING (source_id, lineage_id)
        WHERE {where} ORDER BY t.source_id, t.table_no, t.row"""


def _exclusions(kind: Kind, task: Task) -> tuple[Exclusion, ...]:
    forms = (task.target, f"{task.target}_bound", f"{task.target}_outcome")
    blank = " AND ".join(f"{name} IS NULL" for name in forms if name in kind.columns)
    return (
        Exclusion("ruled out by the curator", "ruling = 'out'", screen=False),
        Exclusion(f"no {task.target}", blank, screen=False),
        *task.exclusions,
    )


def _applies(exclusion: Exclusion) -> str:
    waived = " AND ruling IS DISTINCT FROM 'in'" if exclusion.screen else ""
    return f"(coalesce({exclusion.when}, false){waived})"


def _left_out(schema: str) -> str:
    # Not `if`: a release's views must bind in older DuckDB too.
    return _union(
        f"SELECT '{name}' AS task, record_id, source_id, unnest(list_filter(["
        + ", ".join(
            f"CASE WHEN {_applies(e)} THEN {sql.text(e.reason)} END"
            for e in _exclusions(kind, task)
        )
        + f"], lambda r: r IS NOT NULL)) AS reason FROM {schema}.{kind.name}_tests"
        for name, (kind, task) in TASKS.items()
    )
