"""Making a release. It appears whole or not at all, and never in place of another."""

import importlib.metadata
import shutil
import tempfile
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from zipfile import ZipFile

from duckdb import DuckDBPyConnection

from sccdb.atomic import STAGING_PREFIX, staged
from sccdb.db import publish, writer
from sccdb.errors import DataError, SccError, UsageError
from sccdb.etl.plots.figure import POINT, SERIES
from sccdb.workspace import folders, transaction
from sccdb.workspace.build import Job
from sccdb.workspace.release import (
    UNCITED,
    Releasing,
    archive,
    changes,
    contents,
    metadata,
    pages,
    rebuild,
    transcription,
)
from sccdb.workspace.release import about as abouts
from sccdb.workspace.release import manifest as manifests
from sccdb.workspace.release.about import About
from sccdb.workspace.release.manifest import DATABASE, MANIFEST, SOURCES, Manifest
from sccdb.workspace.release.opened import Release
from sccdb.workspace.release.redaction import Redactor
from sccdb.workspace.store import FOLDER_NAME
from sccdb.workspace.transaction import Say
from sccdb.zoo import folds

_SIMULATED, _PRIVATE = "it is simulated", "it is not marked redistributable"
_REDACTIONS_SHOWN = 10


@dataclass
class Created:
    """What was released. What was withheld is said here, and in no file of the release."""

    version: str
    folder: Path
    zip: Path
    sha256: str = ""
    released: dict[str, int] = field(default_factory=dict)
    """Each source's tests."""
    withheld: dict[str, str] = field(default_factory=dict)
    """Each source's reason."""
    helped: list[rebuild.Helped] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def create(store: Releasing, version: str, since: str | Path | None, say: Say) -> Created:
    if (
        not FOLDER_NAME.fullmatch(version)
        or not version.isascii()
        or version.lower().endswith(".zip")
    ):
        raise UsageError(f"{version!r} cannot be a version. Use one such as 1.0.0 or 2027.1-rc1.")
    made = Created(version, store.releases_dir / version, store.releases_dir / f"{version}.zip")
    with transaction.locked(store, say):
        for leftover in store.releases_dir.glob(f"{STAGING_PREFIX}*"):
            shutil.rmtree(leftover, ignore_errors=True)
        for path in store.releases_dir.glob("*"):
            if path.name.lower() in (made.folder.name.lower(), made.zip.name.lower()):
                raise DataError(f"{path} exists, and a release never changes. Use a new version.")
        about = abouts.read(store)
        jobs = _chosen(store, made)
        # The flags in source.toml decide, so the database must not lag behind them.
        transaction.commit(store, [], say)
        earlier = Release(since, say=say) if since else _latest_before(store, made, say)
        try:
            with (
                staged(made.folder) as folder,
                staged(made.zip) as path,
                ZipFile(path, "w") as zipped,
            ):
                packer = archive.Packer(folder, zipped, f"{about.name}-{version}")
                _write(store, jobs, about, earlier, packer, made, say)
        except BaseException:
            if not made.folder.exists():
                made.zip.unlink(missing_ok=True)
            raise
    return made


def _chosen(store: Releasing, made: Created) -> list[Job]:
    jobs = [Job.of_folder(folder) for folder in folders.source_folders(store).values()]
    for job in jobs:
        if job.descriptor.simulated or not job.descriptor.redistributable:
            made.withheld[job.source_id] = _SIMULATED if job.descriptor.simulated else _PRIVATE
    if len(made.withheld) == len(jobs):
        listed = "".join(f"\n  {source}: {reason}" for source, reason in made.withheld.items())
        raise DataError(
            f"There is nothing to release.{listed}\nIf a source is yours to pass on, run:"
            " scc release allow SOURCE --licence CC-BY-4.0"
        )
    return [job for job in jobs if job.source_id not in made.withheld]


def _latest_before(store: Releasing, made: Created, say: Say) -> Release | None:
    kept = {path.stem: path for path in store.releases_dir.glob("*.zip")}
    kept |= {path.parent.name: path.parent for path in store.releases_dir.glob(f"*/{MANIFEST}")}
    order = manifests.version_order
    latest = max((v for v in kept if order(v) < order(made.version)), key=order, default=None)
    try:
        return Release(kept[latest], say=say) if latest else None
    except SccError as error:
        raise DataError(
            f"The notes cannot say what has changed since {latest}. {error}\nName an intact copy"
            " of it with --since, or move it out of the folder."
        ) from error


def _write(
    store: Releasing,
    jobs: list[Job],
    about: About,
    earlier: Release | None,
    packer: archive.Packer,
    made: Created,
    say: Say,
) -> None:
    folder = packer.folder
    redactor = Redactor(made.withheld, [job.source_id for job in jobs])
    about = About.model_validate(redactor.within(about.model_dump()))
    with (
        store.database() as workspace,
        tempfile.TemporaryDirectory(prefix=STAGING_PREFIX, dir=store.cache_dir) as scratch,
    ):
        taken = rebuild.columns_read(workspace.connection, list(made.withheld))
        while jobs:
            # Each job holds its sheets in memory, so it is let go once it is done.
            say(f"Transcribing {jobs[-1].source_id}")
            transcription.write(jobs[-1], folder / SOURCES / jobs[-1].source_id, redactor, taken)
            jobs.pop()
        with writer.drafting(Path(scratch, "draft.duckdb"), None) as draft:
            own = draft.connection
            rebuild.build(draft, folder / SOURCES, workspace.connection, store.cache_dir, say)
            _report(made, own, workspace.connection, redactor)
            say("Drawing the folds")
            publish.finish(own, lambda groups, answers: folds.assign(groups, classes=answers))
            tables = publish.write(own, folder, folder / DATABASE, packer.add, say)
            say("Describing the release")
            held = contents.describe(own, tables, folder, about, made.version)
    if earlier:
        say(f"Comparing with {earlier.version}")
        found = changes.between(
            changes.Edition(earlier.root, earlier.version, earlier.licence),
            changes.Edition(folder, made.version, about.licence),
        )
        # A source of the earlier release may have been made private since.
        made.changes = found.summary(sources=made.released)
    pages.write(folder, held, earlier.version if earlier else None, made.changes)
    packer.add_the_rest(say)
    metadata.write(folder, held, packer.checksums)
    packer.add_the_rest(say)
    manifest = Manifest(
        title=about.title,
        version=made.version,
        date=about.date.isoformat(),
        licence=about.licence,
        authors=[author.name for author in about.authors],
        made_by=f"sccdb {importlib.metadata.version('sccdb')}",
        follows=[*earlier.manifest.follows, earlier.sha256] if earlier else [],
        sources=list(made.released),
        rows={table.name: table.rows for table in tables},
        files=dict(sorted(packer.checksums.items())),
    )
    made.sha256 = manifests.seal(folder, manifest)
    packer.add_the_rest(say)


def _report(
    made: Created, own: DuckDBPyConnection, workspace: DuckDBPyConnection, redactor: Redactor
) -> None:
    sources = own.execute(
        "SELECT source_id, rows_stored, licence FROM sources ORDER BY 1"
    ).fetchall()
    made.released = {source: tests for source, tests, _ in sources}
    made.helped = rebuild.helped(own, workspace, list(made.withheld))
    if borrowed := rebuild.borrowed_otherwise(own, workspace):
        lenders = workspace.execute(
            "SELECT DISTINCT source_id FROM crack_growth_tests WHERE dos_c_cm2 IS NOT NULL"
        ).fetchall()
        made.notes.append(
            f"In this workspace, dos_c_cm2 of {', '.join(borrowed)} is imputed with the help of"
            f" {', '.join(source for source in made.withheld if (source,) in lenders)}. That could"
            " disclose a measurement, so the release imputes it from released steels alone."
        )
    if uncited := own.execute(f"{UNCITED} ORDER BY 1").fetchall():
        made.notes.append(
            f"With no citation or DOI, so the release credits nobody for: "
            f"{', '.join(source for (source,) in uncited)}. If that is wrong, fill in citation"
            " in its source.toml, and make another version before you upload."
        )
    if unlicensed := [source for source, _, licence in sources if not licence]:
        made.notes.append(
            f"With no licence of their own, so under the release's: {', '.join(unlicensed)}."
        )
    for source, headers in own.execute(
        "SELECT source_id, string_agg(DISTINCT header, ', ' ORDER BY header) FROM unmodelled"
        " WHERE header NOT IN ($1, $2) GROUP BY ALL ORDER BY ALL",
        [POINT, SERIES],
    ).fetchall():
        made.notes.append(
            f"{source} has unmodelled columns, released as written: {headers}. To keep one back,"
            ' add private = ["HEADER"] to its table in source.toml.'
        )
    if redactor.changed:
        shown = islice(redactor.changed.items(), _REDACTIONS_SHOWN)
        made.notes.append(
            "A local path, your login or a withheld source's name was taken out of"
            f" {changes.counted(len(redactor.changed), 'text')}:"
            + "".join(f"\n  {before} -> {after}" for before, after in shown)
            + "\n  ..." * (len(redactor.changed) > _REDACTIONS_SHOWN)
        )
    if redactor.left:
        made.notes.append(
            "Your notes or reasons have these words, which are also the ids of withheld sources:"
            f" {', '.join(sorted(redactor.left))}. They are released as written, so read them"
            " before you upload."
        )
