"""Bringing a draft database up to date with some sources, and with all that depends on them."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from sccdb.db import SCHEMAS, duplicates
from sccdb.db.writer import Draft
from sccdb.errors import DataError
from sccdb.etl import descriptor as descriptors
from sccdb.etl import fold_groups, intake, simulated, tabulate
from sccdb.etl import source as sources
from sccdb.etl.descriptor import Descriptor
from sccdb.etl.findings import Finding
from sccdb.etl.source import Reader, Source
from sccdb.schemas import KINDS
from sccdb.workspace.imputation import Learned
from sccdb.workspace.outcome import MappedHeader, Outcome, SourceOutcome, Status


@dataclass(eq=False)
class Job:
    """A source to store."""

    source_id: str
    descriptor: Descriptor
    reader: Reader
    handed_over: bool = False
    """It comes from the curator's own file, so its descriptor is ours to complete."""
    notes: tuple[Finding, ...] = ()
    text: str = ""
    """The descriptor as written, with its comments, where it has no folder yet."""

    @classmethod
    def of_folder(cls, folder: Path) -> "Job":
        descriptor = descriptors.load(folder)
        paths = {file.name: folder / file.stored_name for file in descriptor.files}
        return cls(folder.name, descriptor, Reader(paths))

    @property
    def fingerprint(self) -> str:
        content = self.descriptor.model_dump(exclude_defaults=True)
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()

    def verify(self) -> None:
        for file in self.descriptor.files:
            path = self.reader.paths[file.name]
            if path.is_symlink():
                raise DataError(f"{path} is a link. A source holds its own copy of each file.")
            if not path.is_file():
                raise DataError(
                    f"{path} is missing. Put it back, ingest it again, or drop the source with"
                    f" `scc remove {self.source_id}`."
                )
            if descriptors.sha256(path) != file.stored_sha256:
                raise DataError(
                    f"{path} does not match its checksum. Raw files are never edited: restore it"
                    f" and put a correction in source.toml, or accept it as a new version with"
                    f" `scc ingest FILE --kind KIND --source {self.source_id}`."
                )


class Build:
    def __init__(
        self,
        draft: Draft,
        raw_dir: Path,
        caches: list[Path],
        say: Callable[[str], None],
        trial: bool,
    ) -> None:
        """A `trial` is thrown away afterwards, so it skips what no finding depends on."""
        self.draft, self.raw_dir, self.caches, self.say, self.trial = (
            draft,
            raw_dir,
            caches,
            say,
            trial,
        )
        self.outcomes: dict[str, SourceOutcome] = {}
        self.jobs: list[Job] = []
        """Those that were stored, dependents included."""
        self._touched: set[tuple[str, str]] = set()
        self._schemas: dict[str, str] = {}

    def remove(self, source_id: str) -> None:
        for schema in SCHEMAS:
            duplicates.note_change(self.draft.connection, schema, source_id)
        self._touched |= self.draft.delete(source_id)

    def run(self, jobs: list[Job]) -> Outcome:
        # Tensile tests feed the imputations of other kinds, so they go in first.
        for job in sorted(
            jobs, key=lambda job: all(t.kind != "tensile" for t in job.descriptor.tables)
        ):
            self._store(job)
        if self._outcome().ok and not self.trial:
            self._refresh_dependents({job.source_id: job for job in jobs})
        self._link()
        return self._outcome()

    def learned(self, source_id: str) -> Learned:
        return Learned(self.draft.connection, self.caches, source_id)

    def _outcome(self) -> Outcome:
        return Outcome(list(self.outcomes.values()))

    def _refresh_dependents(self, jobs: dict[str, Job]) -> None:
        # Imputers learn only from reported values, so one pass settles everything.
        for source_id, (_, used) in sorted(self.draft.sources().items()):
            learned = self.learned(source_id)
            if any(learned.digest(name) != digest for name, digest in used.items()):
                job = jobs.get(source_id) or Job.of_folder(self.raw_dir / source_id)
                earlier = self.outcomes.get(source_id)
                self._store(job, earlier.status if earlier else "refreshed")

    def _store(self, job: Job, status: Status | None = None) -> None:
        self.say(f"Reading {job.source_id}")
        self.jobs.append(job)
        if not job.handed_over:
            job.verify()
        source = sources.parse(job.source_id, job.descriptor, job.reader)
        job.reader = Reader(job.reader.paths)
        if replaced := job.source_id in self.draft.sources():
            self.remove(job.source_id)
        status = status or ("replaced" if replaced else "added")
        learned = self.learned(job.source_id)
        if job.handed_over:
            simulated.heed_marks(source)
            intake.pin(source)
        schema = self._schemas[job.source_id] = "simulated" if job.descriptor.simulated else "main"
        sources.complete(source, learned.imputers(), checks_only=self.trial)
        outcome = self.outcomes[job.source_id] = _outcome_of(source, status)
        outcome.findings = [*job.notes, *source.findings]
        self._touched |= {(schema, tests.batch.table.kind.name) for tests in source.tests}
        about = {"citation", "doi", "licence", "redistributable", "second_hand", "notes"}
        row = {
            key: None if value == "" else value
            for key, value in job.descriptor.model_dump(include=about).items()
        }
        row |= {
            key: getattr(outcome, key)
            for key in ("source_id", "rows_read", "rows_stored", "rows_rejected")
        }
        row |= {
            "fingerprint": job.fingerprint,
            "depends_on": json.dumps(learned.used, sort_keys=True),
        }
        self.say(f"Storing {job.source_id}")
        kept = not self.trial and not source.blocked
        raw = tabulate.raw_rows(source) if kept else ()
        self.draft.add(schema, row, tabulate.test_rows(source), raw)
        duplicates.note_change(self.draft.connection, schema, job.source_id)
        if kept and schema == "main":
            kinds = dict.fromkeys(t.batch.table.kind for t in source.tests if t.kept.size)
            outcome.unused_kinds = [
                kind.name for kind in kinds if not self.draft.feeds_a_view(job.source_id, kind)
            ]

    def _link(self) -> None:
        """Find duplicates and regroup heats; either may span sources."""
        self.say("Looking for duplicates")
        connection = self.draft.connection
        for schema, kind in sorted(self._touched):
            new = {source for source, home in self._schemas.items() if home == schema}
            duplicates.update(connection, schema, KINDS[kind], new)
        for source_id, schema in self._schemas.items():
            self.outcomes[source_id].findings += [
                _duplicate(*found) for found in duplicates.unruled(connection, schema, source_id)
            ]
        for schema in () if self.trial else sorted({schema for schema, _ in self._touched}):
            connection.execute(f"DELETE FROM {schema}.heats")
            analyses = connection.execute(f"SELECT * FROM {schema}.source_heats").df()
            if len(analyses):
                groups = fold_groups.fold_groups(
                    analyses, duplicates.heat_pairs(connection, schema)
                )
                self.draft.insert(f"{schema}.heats", groups)


def _duplicate(
    file: str, sheet: str | None, row: int, record: str, twin: str, exact: bool
) -> Finding:
    message = f"The same test as {twin}{'' if exact else ', within digitising tolerance'}."
    fix = "Both are kept, in one fold. Rule it 'out' or 'replicate' in source.toml."
    return Finding("duplicate", message, fix, file, sheet, row, text=record)


def _outcome_of(source: Source, status: Status) -> SourceOutcome:
    mapping = [
        MappedHeader(
            t.grid.file,
            t.grid.sheet,
            m.header.label,
            m.column.name,
            m.unit.text if m.unit else None,
        )
        for t in source.tables
        for m in t.mapper.mapped
    ]
    if source.blocked:
        return SourceOutcome(
            source.source_id, "invalid", source.rows_read, 0, source.rows_read, mapping
        )
    stored = sum(len(tests.kept) for tests in source.tests)
    return SourceOutcome(
        source.source_id, status, source.rows_read, stored, len(source.rejected), mapping
    )
