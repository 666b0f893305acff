"""Turning a curator's file or DataFrame into a job, under the right source id."""

import hashlib
from pathlib import Path

import pandas as pd
import pyarrow as pa

from sccdb.errors import DataError, UsageError
from sccdb.etl import descriptor as descriptors
from sccdb.etl import files, identity, intake, revision
from sccdb.etl.intake import Options
from sccdb.etl.source import Reader
from sccdb.schemas import Kind
from sccdb.workspace import folders
from sccdb.workspace.build import Job
from sccdb.workspace.store import Store


def frame_file(frame: pd.DataFrame, scratch: Path) -> Path:
    """A DataFrame as a Parquet file of text, which becomes its source's raw file."""
    import pyarrow.parquet as pq

    frame = files.with_index(frame)
    grid, levels = files.from_frame("the DataFrame", frame), frame.columns.nlevels
    names = [" ".join(filter(None, column[:levels].to_pylist())) for column in grid.columns]
    if len(set(names)) < len(names):
        raise DataError("The DataFrame has two columns of one name. Rename one.")
    path = scratch / "dataframe.parquet"
    pq.write_table(pa.table([column[levels:] for column in grid.columns], names), path)
    return path.rename(scratch / f"dataframe-{descriptors.sha256(path)[:8]}.parquet")


def origin(path: Path) -> str:
    return hashlib.sha256(str(path.resolve()).encode()).hexdigest()


def job_for(
    store: Store, path: Path, kind: Kind, source_id: str | None, options: Options, trial: bool
) -> Job:
    name = intake.file_name(path)
    given = {intake.file_name(p): p for p in intake.joined_files(path, options).values()}
    reader = Reader(given | {name: path})
    checksum = reader.checksum(name)
    sheets, notes = intake.choose_sheets(path, kind, options, reader)
    source_id = folders.checked_id(
        source_id or _default_id(store, path, checksum, kind, sheets, options, trial)
    )
    folder, previous = store.raw_dir / source_id, None
    if (folder / descriptors.NAME).is_file():
        stored = Job.of_folder(folder)
        previous = stored.descriptor
        if previous.release:
            raise UsageError(
                f"The source {source_id!r} came with the release {previous.release.title}, and may"
                f" hold these tests already. To use your own file instead, `scc remove {source_id}`"
                " first; to keep both, give --source a new name."
            )
        reader.paths = stored.reader.paths | reader.paths
        same = next((file.name for file in previous.files if file.sha256 == checksum), None)
        if same and same != name:
            # The same bytes under another name are the file that we already hold.
            stored.verify()
            return job_for(store, folder / same, kind, source_id, options, trial)
        if not same:
            previous = revision.carry_over(previous, stored.reader, reader, name, sheets)
        if missing := [
            p for n, p in reader.paths.items() if not p.is_file() and n in _used(previous)
        ]:
            raise DataError(f"{missing[0]} is missing. Put it back, or `scc remove {source_id}`.")
    descriptor = intake.draft(path, kind, sheets, options, reader, previous)
    return Job(source_id, descriptor, reader, handed_over=True, notes=tuple(notes))


def _used(descriptor: descriptors.Descriptor) -> set[str]:
    return {sheet.file for table in descriptor.tables for sheet in (table, *table.joins)}


def _default_id(
    store: Store,
    path: Path,
    checksum: str,
    kind: Kind,
    sheets: list[str | None],
    options: Options,
    trial: bool,
) -> str:
    """The source that already holds this table, else one named after the file."""
    here, name = origin(path), intake.file_name(path)
    known = folders.source_folders(store)
    same_path = []
    for source_id, folder in known.items():
        mark, text = (
            folder / folders.ORIGIN,
            (folder / descriptors.NAME).read_text("utf-8", "replace"),
        )
        from_here = folder == path.resolve().parent or (
            mark.is_file() and mark.read_text("ascii") == here
        )
        if not from_here and checksum not in text:
            continue
        descriptor = descriptors.load(folder)
        identical = {file.name for file in descriptor.files if file.sha256 == checksum}
        tables = [table for table in descriptor.tables if table.kind == kind.name]
        if any(table.file in identical and table.sheet in sheets for table in tables):
            return source_id
        if from_here and any(
            t.file == name and (t.sheet in sheets or not options.sheet) for t in tables
        ):
            same_path.append(source_id)
    if len(same_path) == 1:
        return same_path[0]
    if same_path and not trial:
        raise UsageError(
            f"Several sources came from this path ({', '.join(same_path)}). Say which one it"
            " replaces, or name a new one, with --source."
        )
    several = options.sheet and len(files.sheet_names(path)) > 1
    source_id = identity.slug(f"{path.stem[:60]} {sheets[0] if several else ''}") or "source"
    if source_id not in {name.lower() for name in known}:
        return source_id
    if trial:
        return f"{source_id}-{checksum[:6]}"
    raise UsageError(
        f"The source {source_id!r} holds another file, or another kind of test. Add --source"
        f" {source_id} to replace it, or --source with a new name to keep both."
    )
