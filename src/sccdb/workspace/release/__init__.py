"""Releases: making, checking, comparing and opening them. Libraries load only when needed."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from sccdb.errors import UsageError
from sccdb.workspace.exporting import Exporting
from sccdb.workspace.store import quiet

if TYPE_CHECKING:
    from sccdb.workspace.release.archive import Verification
    from sccdb.workspace.release.changes import Changes
    from sccdb.workspace.release.creation import Created
    from sccdb.workspace.release.opened import Release

UNCITED = "SELECT source_id FROM sources WHERE coalesce(citation, doi) IS NULL"


def is_address(name: str) -> bool:
    return name.lower().startswith(("https://", "http://", "file:"))


def load_release(path_or_url: str | Path, sha256: str | None = None) -> "Release":
    """Verify a release's folder, zip or URL, and open it read-only. It needs no workspace.

    With `sha256`, as a model's card or a paper gives it, any other release is refused.
    """
    from sccdb.workspace.release.opened import Release

    return Release(path_or_url, sha256)


def verify_release(
    path_or_url: str | Path, sha256: str | None = None, progress: Callable[[str], None] = quiet
) -> "Verification":
    """Find every changed, missing or extra file."""
    import tempfile

    from sccdb.workspace.release import archive

    with (
        tempfile.TemporaryDirectory() as scratch,
        archive.files_of(path_or_url, Path(scratch)) as files,
    ):
        return archive.verify(files, sha256, say=progress)[0]


def diff_releases(
    earlier: str | Path, later: str | Path, progress: Callable[[str], None] = quiet
) -> "Changes":
    """The records added and removed, and the values changed, each with its reason."""
    from sccdb.workspace.release.changes import Edition, between
    from sccdb.workspace.release.opened import Release

    releases = [Release(name, say=progress) for name in (earlier, later)]
    progress("Comparing")
    return between(*(Edition(r.root, r.version, r.licence) for r in releases))


class Releasing(Exporting):
    def create_release(
        self,
        version: str,
        since: str | Path | None = None,
        progress: Callable[[str], None] = quiet,
    ) -> "Created":
        """Write the redistributable sources to releases/VERSION and releases/VERSION.zip.

        Its notes say what has changed `since` a release; by default, the last one made here.
        """
        from sccdb.workspace.release.creation import create

        return create(self, str(version), since and self.release_named(since), progress)

    def allow(
        self, source: str, licence: str | None = None, progress: Callable[[str], None] = quiet
    ) -> None:
        """Mark a source redistributable. It needs a licence, unless it already states one."""
        self._mark(source, True, licence, progress)

    def withhold(self, source: str, progress: Callable[[str], None] = quiet) -> None:
        """Keep a source out of later releases."""
        self._mark(source, False, None, progress)

    def _mark(
        self, source: str, shared: bool, licence: str | None, progress: Callable[[str], None]
    ) -> None:
        from sccdb.atomic import staged
        from sccdb.etl import descriptor as descriptors
        from sccdb.workspace import folders, transaction
        from sccdb.workspace.build import Job

        with transaction.locked(self, progress):
            if not (folder := folders.source_folders(self).get(source)):
                raise UsageError(f"There is no source {source!r}. `scc sources` lists them.")
            job = Job.of_folder(folder)
            descriptor, path = job.descriptor, folder / descriptors.NAME
            if shared and descriptor.simulated:
                raise UsageError(f"{source} is simulated, and simulated rows are never released.")
            descriptor.redistributable = shared
            descriptor.licence = (licence or "").strip() or descriptor.licence
            if shared and not descriptor.licence:
                raise UsageError(
                    f"Say on what terms {source} may be passed on, as in --licence CC-BY-4.0."
                )
            text = descriptors.dumps(descriptor, path.read_text(encoding="utf-8-sig"))
            with staged(path) as draft:
                draft.write_text(text, encoding="utf-8")
            transaction.commit(self, [job], progress)
