"""Taking a release's sources into a workspace, losing nothing and counting no test twice."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from sccdb.errors import DataError
from sccdb.etl import descriptor as descriptors
from sccdb.etl.descriptor import Descriptor, FromRelease, Ruling, Table
from sccdb.etl.findings import Finding
from sccdb.etl.identity import slug
from sccdb.workspace import folders
from sccdb.workspace.build import Job
from sccdb.workspace.outcome import Outcome, SourceOutcome, Status
from sccdb.workspace.release import load_release, overlap
from sccdb.workspace.release.manifest import SOURCES, digest, version_order
from sccdb.workspace.release.opened import Release
from sccdb.workspace.store import Store

_INSTEAD = "To take the release's instead, `scc remove {}` and ingest the release again."


@dataclass
class Plan:
    release: Release
    """Its files last as long as it does."""
    jobs: list[Job] = field(default_factory=list)
    withdrawn: list[str] = field(default_factory=list)
    """Sources that came with an earlier version, and that this one no longer has."""
    notes: dict[str, list[Finding]] = field(default_factory=dict)

    def note(self, source_id: str, message: str, fix: str = "", code: str = "skipped") -> None:
        self.notes.setdefault(source_id, []).append(Finding(code, message, fix, source_id))

    def annotate(self, outcome: Outcome) -> Outcome:
        listed = {source.source_id: source for source in outcome.sources}
        for source_id, notes in self.notes.items():
            if source_id not in listed:
                status: Status = "removed" if source_id in self.withdrawn else "unchanged"
                listed[source_id] = SourceOutcome(source_id, status)
                outcome.sources.append(listed[source_id])
            listed[source_id].findings[:0] = notes
        return outcome


def plan(store: Store, path_or_url: str | Path) -> Plan:
    release = load_release(path_or_url)
    made = Plan(release)
    held = {name: descriptors.load(path) for name, path in folders.source_folders(store).items()}
    earlier = {
        d.release.source: name
        for name, d in held.items()
        if d.release and _same_data_set(release, d.release)
    }
    for ours in earlier.values():
        _refuse_older(release, held[ours].release)
    made.withdrawn = [n for theirs, n in earlier.items() if theirs not in release.manifest.sources]
    for ours in made.withdrawn:
        made.note(
            ours, f"Version {release.version} no longer has it. Its folder goes to the trash."
        )
    others = {name: d for name, d in held.items() if name not in earlier.values()}
    taken = {name.lower() for name in (*held, *release.manifest.sources)}
    for theirs in release.manifest.sources:
        job = _offered(release, theirs)
        name = earlier.get(theirs)
        if not _without_what_is_held(job, store, others, made, bool(name)):
            made.withdrawn += [name] if name else []
            continue
        if name is None and theirs.lower() in {other.lower() for other in held}:
            name = _free_name(f"{theirs[:60]}-{slug(release.title)[:30].strip('-')}", taken)
            made.note(
                name,
                f"You have another source called {theirs}, so its record ids start with {name}.",
            )
        _rename(job, name or theirs)
        delivered = _content(job.descriptor)
        job.descriptor.release = FromRelease(
            title=release.title,
            authors=release.manifest.authors,
            version=release.version,
            sha256=release.sha256,
            source=theirs,
            delivered=delivered,
        )
        if theirs in earlier:
            _keep_edits(job, held[earlier[theirs]], store, made)
        made.jobs.append(job)
    _note_imputed(made)
    return made


def _same_data_set(release: Release, origin: FromRelease) -> bool:
    """Two groups may well choose one title, and one group may change its own."""
    authors = {*map(slug, origin.authors)} & {*map(slug, release.manifest.authors)}
    alike = bool(authors) and slug(origin.title) == slug(release.title)
    return alike or origin.sha256 in release.manifest.follows


def _refuse_older(release: Release, origin: FromRelease | None) -> None:
    if origin and version_order(release.version) < version_order(origin.version):
        raise DataError(
            f"This workspace has version {origin.version} of {release.title}, which is newer than"
            f" {release.version}. To go back, `scc remove` its sources first."
        )


def _offered(release: Release, source_id: str) -> Job:
    job = Job.of_folder(release.root / SOURCES / folders.checked_id(source_id))
    job.descriptor.release = None
    if not all(file.transcript for file in job.descriptor.files):
        raise DataError(f"{source_id} in {release.title} has a file that is not a transcript.")
    return job


def _tables(descriptor: Descriptor) -> dict[tuple[str, str, str], Table]:
    """By what makes two of them the same tests: the original file, the sheet and the kind."""
    checksums = {file.name: file.sha256 for file in descriptor.files}
    return {(checksums[t.file], slug(t.sheet or ""), slug(t.kind)): t for t in descriptor.tables}


def _without_what_is_held(
    job: Job, store: Store, others: dict[str, Descriptor], made: Plan, known: bool
) -> bool:
    """Leave out the tests that the workspace has from elsewhere. Returns whether any are left."""
    theirs, source_id = job.descriptor, job.source_id
    offered, numbers = _tables(theirs), _numbered(theirs)
    for name, ours in others.items():
        held = _tables(ours) if ours.simulated == theirs.simulated else {}
        if shared := offered.keys() & held.keys():
            repeated = [offered.pop(key) for key in sorted(shared)]
            theirs.tables = [table for table in theirs.tables if table not in repeated]
            alike = [*map(_curation, repeated)] == [_curation(held[key]) for key in sorted(shared)]
            files = ", ".join(sorted({table.file for table in repeated}))
            message = f"It already holds {files}, which is not taken again from the release."
            message += " The release corrects or rules on it differently." * (not alike)
            made.note(name, message, _INSTEAD.format(name), "skipped" if alike else "duplicate")
    if not theirs.tables:
        return False
    tests = overlap.shared_tests(store, list(others), made.release, source_id)
    tests = tests[tests["table_no"].isin([n for n, t in numbers.items() if t in theirs.tables])]
    holders, whole = set(tests["held_by"].dropna()), len(numbers) == len(theirs.tables)
    if (
        source_id in others
        and whole
        and not known
        and (source_id in holders or _same_work(others[source_id], theirs))
    ):
        message = "The release has another version of this source. Yours is kept."
        made.note(source_id, message, _INSTEAD.format(source_id), "duplicate")
        return False
    for (number, holder), rows in tests.groupby(["table_no", "held_by"]):
        _reject(numbers[number], rows, f"The source {holder} has this test already.")
        message = (
            f"It already has {len(rows):,} tests of the release's {source_id}, not taken again."
        )
        made.note(holder, message, _INSTEAD.format(holder))
    taken = tests[tests["held_by"].isna()]
    heats = set(taken["heat_id"])
    theirs.aliases = [a for a in theirs.aliases if f"alias/{a.same_as.casefold()}" in heats]
    return bool(len(taken) or not holders)


def _numbered(descriptor: Descriptor) -> dict[int, Table]:
    """By `table_no`, which counts joined tables too."""
    sheets = (sheet for table in descriptor.tables for sheet in (table, *table.joins))
    return {number: sheet for number, sheet in enumerate(sheets) if isinstance(sheet, Table)}


def _reject(table: Table, tests: pd.DataFrame, reason: str) -> None:
    """A test takes one ruling, so this one replaces any other."""
    rows, records = set(tests["row"].tolist()), set(tests["record_id"])
    for ruling in table.rulings:
        ruling.rows = [row for row in ruling.rows if row not in rows]
        ruling.records = [record for record in ruling.records if record not in records]
    table.rulings = [ruling for ruling in table.rulings if ruling.rows or ruling.records]
    table.rulings.append(Ruling(verdict="reject", reason=reason, rows=sorted(rows)))


def _curation(table: Table) -> list[tuple[str, ...]]:
    """What the curators decided, apart from their words for it."""
    corrections = [(c.cell, c.new) for sheet in (table, *table.joins) for c in sheet.corrections]
    rulings = [
        (str(test).partition(":")[2] or str(test), ruling.verdict)
        for ruling in table.rulings
        for test in (*ruling.rows, *ruling.records)
    ]
    return sorted([*corrections, *rulings])


def _same_work(ours: Descriptor, theirs: Descriptor) -> bool:
    """Two sources of one name are versions of each other if they also cite one paper."""
    kinds = {table.kind for table in ours.tables} & {table.kind for table in theirs.tables}
    cited = [(slug(d.doi), slug(d.citation)) for d in (ours, theirs)]
    return bool(kinds) and any(a and a == b for a, b in zip(*cited, strict=True))


def _free_name(wanted: str, taken: set[str]) -> str:
    wanted = wanted.strip("-.")
    name = next(
        n
        for i in range(1, len(taken) + 2)
        if (n := wanted + f"-{i}" * (i > 1)).lower() not in taken
    )
    taken.add(name.lower())
    return name


def _rename(job: Job, name: str) -> None:
    for ruling in (ruling for table in job.descriptor.tables for ruling in table.rulings):
        ruling.records = [name + record.removeprefix(job.source_id) for record in ruling.records]
    job.source_id = name


def _content(descriptor: Descriptor) -> str:
    return digest(descriptor.model_dump_json(exclude={"release"}, exclude_defaults=True).encode())


def _keep_edits(job: Job, ours: Descriptor, store: Store, made: Plan) -> None:
    """Changes made here to source.toml stand, and stop an update that would undo them."""
    origin, update = ours.release, job.descriptor.release
    assert origin and update
    if _content(ours) == origin.delivered:
        return
    if update.delivered != origin.delivered:
        raise DataError(
            f"You have edited {store.raw_dir / job.source_id / descriptors.NAME}, and version"
            f" {update.version} changes that source too, so nothing is updated. Run `scc remove"
            f" {job.source_id}`, ingest the release again, and copy your edits from the trash."
        )
    job.descriptor = ours.model_copy(update={"release": update})
    made.note(job.source_id, "Your edits to its source.toml are kept.")


def _note_imputed(made: Plan) -> None:
    learned = made.release.query(
        "SELECT source_id, string_agg(DISTINCT column_name, ', ' ORDER BY column_name) FROM rules"
        " WHERE origin = 'imputed' AND rule IN ('yield_model', 'grade_mean', 'similar_steels')"
        " GROUP BY ALL"
    )
    columns = dict(learned.to_numpy())
    for job in made.jobs:
        if job.descriptor.release and (names := columns.get(job.descriptor.release.source)):
            message = f"The release's estimates are not taken over: {names}."
            made.note(
                job.source_id, message, "They are imputed again from this workspace's sources."
            )
