"""A release's database, built afresh from the transcripts that the release holds.

Nothing is copied from the workspace's database, so there is nothing of a withheld source to take
out again; and whoever ingests the release reads the very same cells.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from duckdb import DuckDBPyConnection

from sccdb.db import SCHEMAS, released, sql
from sccdb.db.writer import Draft
from sccdb.errors import DataError
from sccdb.etl.imputers import Imputers
from sccdb.schemas import KINDS
from sccdb.workspace.build import Build, Job
from sccdb.workspace.imputation import GRADE_SOURCE, Learned
from sccdb.workspace.outcome import InvalidData
from sccdb.workspace.release.transcription import Place


@dataclass(frozen=True)
class Helped:
    """Released values of one column that rest on what was learned from withheld sources."""

    source_id: str
    column: str
    values: int
    rule: str
    """The imputation, as the view provenance names it."""
    derived: bool
    """They are computed from values that the rule imputed."""
    withheld: list[str]


class _Borrowing(Learned):
    """Statistics of many tests come from the whole workspace. A borrowed sensitisation is often
    one donor's very measurement, so only released steels may lend one."""

    workspace: Learned

    def imputers(self) -> Imputers:
        donors = super().imputers().sensitisation_donors
        return replace(self.workspace.imputers(), sensitisation_donors=donors)


class _ReleaseBuild(Build):
    workspace: Learned

    def learned(self, source_id: str) -> Learned:
        learned = _Borrowing(self.draft.connection, self.caches, source_id)
        learned.workspace = self.workspace
        return learned


def build(
    draft: Draft,
    folder: Path,
    workspace: DuckDBPyConnection,
    cache: Path,
    say: Callable[[str], None],
) -> None:
    """Store each source under `folder`, and check that it says what the workspace's does."""
    sources = sorted(path.name for path in folder.iterdir())
    run = _ReleaseBuild(draft, folder, [cache], say, trial=False)
    run.workspace = Learned(workspace, [cache])
    outcome = run.run([Job.of_folder(folder / source) for source in sources])
    if not outcome.ok:
        raise DataError(
            "With local paths and unread rows taken out, a source no longer reads."
            f" Nothing is released.\n{InvalidData(outcome)}"
        )
    for source in sources:
        if _reported(workspace, source) != _reported(draft.connection, source):
            raise DataError(
                f"With local paths and unread rows taken out, {source} gives other values than it"
                " does now, so nothing is released. State `decimal` in its source.toml, or ingest"
                " a copy that has only the table."
            )
    if GRADE_SOURCE not in sources:
        draft.connection.execute(
            f"UPDATE rules SET detail = replace(detail, {sql.text(GRADE_SOURCE)},"
            " 'data outside this release') WHERE origin IN ('imputed', 'unavailable')"
        )


def _reported(connection: DuckDBPyConnection, source: str) -> list[object]:
    """A hash of the source's reported numbers and flags, each in its place."""
    ours = f"source_id = {sql.text(source)}"
    read = connection.execute(
        f"SELECT column_name FROM rules WHERE {ours} AND origin IN ('reported', 'corrected')"
    ).fetchall()
    found: list[object] = []
    for kind in KINDS.values():
        names = (n for n, c in kind.columns.items() if c.type != "text" and (n,) in read)
        values = "".join(f", {released.unless_imputed(n)}" for n in names)
        found += connection.execute(
            f"SELECT sum(hash(table_no, row, ruling{values})) FROM {kind.name}_tests"
            f" JOIN lineages USING (source_id, lineage_id) WHERE {ours}"
        ).fetchall()
    return found


def columns_read(workspace: DuckDBPyConnection, sources: list[str]) -> set[Place]:
    query = " UNION ".join(
        "SELECT unnest([sha256, file]), sheet, unnest([letter, header])"
        f" FROM {schema}.raw_columns"
        " WHERE column_name IS NOT NULL AND list_contains($1::VARCHAR[], source_id)"
        for schema in SCHEMAS
    )
    return set(workspace.execute(query, [sources]).fetchall())


def helped(
    release: DuckDBPyConnection, workspace: DuckDBPyConnection, withheld: list[str]
) -> list[Helped]:
    tensile = workspace.execute(
        "SELECT DISTINCT source_id FROM yield_strength WHERE alloy_family = 'austenitic'"
    ).fetchall()
    teachers = {
        "yield_model": [source for source in withheld if (source,) in tensile],
        "grade_mean": [source for source in withheld if source == GRADE_SOURCE],
    }
    found = release.execute(
        """
        WITH applied AS (
            FROM (SELECT source_id, lineage_id, unnest(rule_ids) AS rule_id FROM lineages)
            JOIN rules USING (source_id, rule_id)
        ), resting AS (
            SELECT DISTINCT source_id, lineage_id, a.column_name, d.rule,
                a.column_name <> d.column_name AS derived
            FROM applied d JOIN applied a USING (source_id, lineage_id)
            WHERE list_contains($1::VARCHAR[], d.rule) AND d.origin = 'imputed'
                AND (a.rule_id = d.rule_id OR list_contains(a.assumed, d.column_name))
        ), sizes AS (
            SELECT source_id, lineage_id, count(*) AS tests FROM records GROUP BY ALL
        )
        SELECT source_id, column_name, sum(tests), rule, derived
        FROM resting JOIN sizes USING (source_id, lineage_id)
        GROUP BY ALL ORDER BY source_id, rule, derived, column_name""",
        [[rule for rule, sources in teachers.items() if sources]],
    ).fetchall()
    return [Helped(*row, withheld=teachers[row[3]]) for row in found]  # type: ignore[misc]


def borrowed_otherwise(release: DuckDBPyConnection, workspace: DuckDBPyConnection) -> list[str]:
    """The sources whose imputed sensitisation differs for want of a withheld donor."""
    query = (
        "SELECT source_id, sum(hash(table_no, row, dos_c_cm2)) FROM crack_growth_tests GROUP BY 1"
    )
    here, there = (set(c.execute(query).fetchall()) for c in (release, workspace))
    return sorted(source for source, _ in here - there)
