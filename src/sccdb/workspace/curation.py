"""Adding, checking and removing sources."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, TypedDict, Unpack

from sccdb.errors import DataError, UsageError
from sccdb.workspace.release import is_address
from sccdb.workspace.store import Store, quiet

if TYPE_CHECKING:
    import pandas as pd

    from sccdb.workspace.build import Job
    from sccdb.workspace.outcome import Outcome
    from sccdb.workspace.release.adoption import Plan

    What: TypeAlias = str | Path | pd.DataFrame | Sequence[str] | None


class FileOptions(TypedDict, total=False):
    sheet: str | None
    columns: Mapping[str, str]
    units: Mapping[str, str]
    constants: Mapping[str, object]
    joins: Mapping[str, str]
    header_rows: Sequence[int] | None
    fill_down: Sequence[str] | None
    decimal: str | None
    encoding: str | None
    x: str | None
    y: str | None
    citation: str | None
    doi: str | None
    licence: str | None
    redistributable: bool | None
    series: Mapping[str, Mapping[str, object]]
    skip_series: Mapping[str, str]
    skip_invalid: bool


def _is_release(name: str) -> bool:
    path = Path(name).expanduser()
    zipped = name.lower().endswith(".zip") and path.is_file()
    return is_address(name) or zipped or (path / "release.json").is_file()


class Curation(Store):
    def ingest(
        self,
        what: "What" = None,
        kind: str | None = None,
        *,
        source: str | None = None,
        progress: Callable[[str], None] = quiet,
        **options: Unpack[FileOptions],
    ) -> "Outcome":
        """Store a file or DataFrame (give its `kind`), sources by name, a release (its folder, zip
        or URL), or whatever has changed.

        Raises `InvalidData`, and stores nothing, if there is an error.
        """
        from sccdb.etl.findings import Unreadable
        from sccdb.workspace import folders, transaction
        from sccdb.workspace.outcome import InvalidData, Outcome

        with transaction.locked(self, progress), tempfile.TemporaryDirectory() as scratch:
            if plan := self._adoption(what, kind, source, options):
                outcome = transaction.commit(self, plan.jobs, progress)
                # Only now: until the new version is stored, the old one must stay whole.
                for withdrawn in plan.withdrawn:
                    transaction.commit(self, [], progress, without=withdrawn)
                    folders.discard(self, withdrawn)
                return plan.annotate(outcome)
            try:
                jobs = self._jobs(what, kind, source, options, Path(scratch), trial=False)
            except Unreadable as fault:
                raise InvalidData(Outcome.unreadable(fault.finding)) from fault
            return transaction.commit(self, jobs, progress)

    def validate(
        self,
        what: "What" = None,
        kind: str | None = None,
        *,
        source: str | None = None,
        progress: Callable[[str], None] = quiet,
        **options: Unpack[FileOptions],
    ) -> "Outcome":
        """What `ingest` would do and find. Nothing is written."""
        from sccdb.etl.findings import Unreadable
        from sccdb.workspace import folders, transaction
        from sccdb.workspace.outcome import Outcome

        if plan := self._adoption(what, kind, source, options):
            return plan.annotate(transaction.trial(self, plan.jobs, progress))
        what = list(folders.source_folders(self)) if what is None else what
        with tempfile.TemporaryDirectory() as scratch:
            try:
                jobs = self._jobs(what, kind, source, options, Path(scratch), trial=True)
            except Unreadable as fault:
                return Outcome.unreadable(fault.finding)
            return transaction.trial(self, jobs, progress)

    def _adoption(
        self, what: "What", kind: str | None, source: str | None, options: FileOptions
    ) -> "Plan | None":
        """What to take from a release, if that is what was named."""
        names = [what] if isinstance(what, str | Path) else what
        if not isinstance(names, Sequence) or not any(map(_is_release, map(str, names))):
            return None
        if len(names) > 1 or kind or source or any(options.values()):
            raise UsageError("Give a release on its own, with no options: it describes itself.")
        from sccdb.workspace.release import adoption

        return adoption.plan(self, names[0])

    def _jobs(
        self,
        what: "What",
        kind: str | None,
        source: str | None,
        options: FileOptions,
        scratch: Path,
        trial: bool,
    ) -> list["Job"]:
        import pandas as pd

        from sccdb.etl.intake import Options
        from sccdb.schemas import KINDS, kind_named
        from sccdb.workspace import handover

        if isinstance(what, pd.DataFrame):
            what = handover.frame_file(what, scratch)
        names = [str(what)] if isinstance(what, str | Path) else [str(name) for name in what or ()]
        if kind is None:
            if any(Path(name).is_file() for name in names) or source or any(options.values()):
                raise UsageError(f"Give a file with its kind, as --kind {' | '.join(KINDS)}.")
            return [self._named(name, scratch) for name in dict.fromkeys(names)]
        declared = kind_named(kind)
        if len(names) != 1:
            raise UsageError("Give one file at a time with --kind.")
        if not (path := Path(names[0]).expanduser()).is_file():
            raise UsageError(f"There is no file {path}.")
        return [handover.job_for(self, path, declared, source, Options(**options), trial)]

    def _named(self, name: str, scratch: Path) -> "Job":
        """A source of this workspace, else of the catalogue."""
        from sccdb import catalogue
        from sccdb.etl.source import Reader
        from sccdb.workspace import folders
        from sccdb.workspace.build import Job

        folder = folders.source_folders(self).get(name)
        if folder is None and name not in catalogue.names():
            known = ", ".join(sorted({*catalogue.names(), *folders.source_folders(self)}))
            raise UsageError(f"There is no file or source {name!r}. The sources are: {known}.")
        job = Job.of_folder(folder) if folder else None
        if job and (
            name not in catalogue.names() or all(p.is_file() for p in job.reader.paths.values())
        ):
            return job
        entry = catalogue.fetch(name, self.mirrors, scratch)
        # The curator's own edits to the descriptor stand; only the files are fetched again.
        descriptor, held = (job.descriptor, job.reader.paths) if job else (entry.descriptor, {})
        return Job(name, descriptor, Reader(held | entry.paths), text=entry.text)

    def remove(self, source: str, progress: Callable[[str], None] = quiet) -> Path | None:
        """Drop a source's tests, and return where in the trash its folder now is."""
        from sccdb.workspace import folders, transaction

        with transaction.locked(self, progress):
            known = {*folders.source_folders(self), *transaction.stored(self).fingerprints}
            if source not in known:
                raise UsageError(f"There is no source {source!r}. `scc sources` lists them.")
            transaction.commit(self, [], progress, without=source)
            return folders.discard(self, source)

    def sources(self) -> "pd.DataFrame":
        """The sources of this workspace with their state, then those that the catalogue offers."""
        import pandas as pd

        from sccdb import catalogue
        from sccdb.workspace import folders
        from sccdb.workspace.build import Job

        stored = {}
        if self.database_path.is_file():
            query = "SELECT *, {0} AS simulated FROM {1}.sources"
            rows = self.query(
                f"{query.format(False, 'main')} UNION ALL {query.format(True, 'simulated')}"
            )
            stored = {row["source_id"]: row for row in rows.to_dict("records")}
        known, listed = folders.source_folders(self), []
        for name in dict.fromkeys([*sorted({*known, *stored}), *catalogue.names()]):
            row = stored.get(name, {})
            state = "folder missing" if row else "in catalogue"
            if name in known:
                try:
                    same = Job.of_folder(known[name]).fingerprint == row.get("fingerprint")
                    state = "stored" if same else "changed" if row else "not stored"
                except DataError:
                    state = "source.toml is faulty"
            listed.append(row | {"source_id": name, "state": state})
        columns = [
            "source_id",
            "state",
            "rows_stored",
            "rows_rejected",
            "simulated",
            "redistributable",
            "licence",
        ]
        return pd.DataFrame(listed, columns=columns).convert_dtypes()
