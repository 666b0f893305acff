"""One change to a workspace: a new database is built aside and renamed into place, under a lock."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import duckdb
from filelock import FileLock, Timeout

from sccdb.atomic import staged
from sccdb.db import SCHEMAS, reader, user_views, writer
from sccdb.db.empty import code_stamp
from sccdb.errors import DataError
from sccdb.etl import descriptor as descriptors
from sccdb.workspace import folders, handover
from sccdb.workspace.build import Build, Job
from sccdb.workspace.outcome import InvalidData, Outcome, SourceOutcome
from sccdb.workspace.store import Store

Say = Callable[[str], None]


@contextmanager
def locked(store: Store, say: Say) -> Iterator[None]:
    """Be the only writer. The system frees the lock of a process that dies."""
    try:
        store.cache_dir.mkdir(exist_ok=True)
        lock = FileLock(store.cache_dir / "write.lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            say("Waiting for another scc command to finish")
            lock.acquire()
        try:
            folders.recover(store)
            yield
        finally:
            lock.release()
    except (
        OSError,
        duckdb.IOException,
        duckdb.FatalException,
        duckdb.TransactionException,
    ) as error:
        raise DataError(
            f"Cannot write in {store.root}: {error}\nThe database is as it was. Check that the"
            " disk has room and that no program holds scc.duckdb open, then try again."
        ) from error


@dataclass(frozen=True)
class Stored:
    """What the current database holds."""

    fingerprints: dict[str, str]
    reusable: bool = False
    """This code built it, so it can be updated rather than rebuilt."""
    views: str = ""


def stored(store: Store) -> Stored:
    query = " UNION ALL ".join(f"SELECT source_id, fingerprint FROM {s}.sources" for s in SCHEMAS)
    try:
        with reader.reading(store.database_path) as database:
            meta = reader.stamps(database.connection)
            # A log beside it means that someone has written to it by hand.
            reusable = meta.get("build") == code_stamp() and not _log(store).exists()
            return Stored(dict(database.run(query).fetchall()), reusable, meta.get("views", ""))
    except reader.Unopenable:
        return Stored({})


def _log(store: Store) -> Path:
    return store.database_path.with_name(f"{store.database_path.name}.wal")


def _with_all_others(store: Store, jobs: list[Job], current: Stored, without: str) -> list[Job]:
    known, named = folders.source_folders(store), {job.source_id for job in jobs} | {without}
    if lost := sorted(set(current.fingerprints) - set(known) - named):
        raise DataError(
            f"The folder of the source {lost[0]!r} is missing from {store.raw_dir}. Put it back,"
            f" or drop its tests with `scc remove {lost[0]}`."
        )
    return jobs + [Job.of_folder(folder) for name, folder in known.items() if name not in named]


def commit(store: Store, jobs: list[Job], say: Say, without: str = "") -> Outcome:
    """Store these sources (with none, all that changed) and drop `without`. Hold the lock first."""
    current = stored(store)
    start = store.database_path if current.reusable else None
    if not start or not (jobs or without):
        jobs = _with_all_others(store, jobs, current, without)
    done = [j for j in jobs if start and current.fingerprints.get(j.source_id) == j.fingerprint]
    pending = [job for job in jobs if job not in done]
    for job in done:
        if not job.handed_over:
            job.verify()
    outcome, taken = Outcome(), list[Job]()
    if pending or without or not start or current.views != user_views.digest(store.views_dir):
        with staged(store.database_path) as path:
            with writer.drafting(path, start) as draft:
                build = Build(draft, store.raw_dir, [store.cache_dir], say, trial=False)
                if without:
                    build.remove(without)
                outcome, taken = build.run(pending), build.jobs
                if not outcome.ok:
                    raise InvalidData(outcome)
                outcome.broken_views = draft.finish(store.views_dir)
            for job in pending:
                _save(store, job)
            if _log(store).exists():
                # It belongs to the old file, and would make the new one unopenable.
                _log(store).replace(store.cache_dir / _log(store).name)
    for job in done:
        _save(store, job)
    for job in (*done, *taken):
        _note_ingested(store, job)
    refreshed = {source.source_id for source in outcome.sources}
    outcome.sources += [
        SourceOutcome(j.source_id, "unchanged") for j in done if j.source_id not in refreshed
    ]
    return outcome


def _note_ingested(store: Store, job: Job) -> None:
    """Keep what `Store.pending_edits` compares with, unless the curator has edited meanwhile."""
    folder = store.raw_dir / job.source_id
    # The write has succeeded by now, and this is only for a warning.
    with suppress(DataError, OSError):
        text = (folder / descriptors.NAME).read_bytes()
        if descriptors.load(folder) == job.descriptor:
            store.ingested_dir.mkdir(exist_ok=True)
            (store.ingested_dir / job.source_id).write_bytes(text)


def _save(store: Store, job: Job) -> None:
    """Give the job its folder, unless the folder already holds exactly this."""
    folder = store.raw_dir / job.source_id
    described = folder / descriptors.NAME
    paths = {file.stored_name: job.reader.paths[file.name] for file in job.descriptor.files}
    if not job.handed_over and all(path.parent == folder for path in paths.values()):
        return
    intact = all(
        (folder / file.stored_name).is_file()
        and descriptors.sha256(folder / file.stored_name) == file.stored_sha256
        for file in job.descriptor.files
    )
    if intact and described.is_file() and descriptors.load(folder) == job.descriptor:
        return
    previous = described.read_text(encoding="utf-8-sig") if described.is_file() else job.text
    texts = {descriptors.NAME: descriptors.dumps(job.descriptor, previous)}
    outside = [path for path in paths.values() if folder not in path.resolve().parents]
    if job.handed_over and outside:
        texts[folders.ORIGIN] = handover.origin(outside[0])
    folders.put(store, job.source_id, paths, texts)


def trial(store: Store, jobs: list[Job], say: Say) -> Outcome:
    """What `commit` would do with these sources, tried on a copy outside the workspace."""
    start = store.database_path if stored(store).reusable else None
    with (
        tempfile.TemporaryDirectory() as scratch,
        writer.drafting(Path(scratch, store.database_path.name), start, trial=True) as draft,
    ):
        return Build(draft, store.raw_dir, [store.cache_dir, Path(scratch)], say, trial=True).run(
            jobs
        )
