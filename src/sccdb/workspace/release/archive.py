"""A release's files, in a folder, in a zip or at an address. All three are untrusted."""

import hashlib
import io
import os
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO, Any

from sccdb.db import lanes
from sccdb.errors import DataError, UsageError
from sccdb.workspace.release import is_address
from sccdb.workspace.release import manifest as manifests
from sccdb.workspace.release.manifest import MANIFEST, SUMS, Manifest
from sccdb.workspace.store import quiet

MAX_DOWNLOAD_BYTES = 16 << 30
# Real releases shrink to a third or so, and small ones, which are mostly empty pages, much more.
MAX_RATIO, ALWAYS_ALLOWED_BYTES = 50, 256 << 20
_MAX_LISTING_BYTES = 32 << 20
_BLOCK_BYTES = 1 << 20
_TIMEOUT_S = 30


@dataclass
class Verification:
    """How a release's files differ from its checksums."""

    title: str | None = None
    version: str | None = None
    sha256: str | None = None
    """Of SHA256SUMS, and so of the whole release, whether folder or zip."""
    files: int = 0
    changed: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    extra: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not (self.changed or self.missing or self.extra)

    def faults(self) -> list[tuple[str, str]]:
        kinds = ("changed", "missing", "extra")
        return [(fault, name) for fault in kinds for name in getattr(self, fault)]


@dataclass
class Files:
    origin: str
    names: list[str]
    open: Callable[[str], IO[bytes]]
    """Raises OSError for a link or anything else that is not an ordinary file."""

    def listing(self, name: str) -> bytes:
        try:
            with self.open(name) as file:
                return file.read(_MAX_LISTING_BYTES)
        except (*_DAMAGE, KeyError):
            return b""


_DAMAGE = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)


@dataclass
class Packer:
    """Zips a folder's files as they become ready, and hashes them on the way.

    The zip has no time, owner or system in it, so the same files give the same zip.
    """

    folder: Path
    archive: zipfile.ZipFile
    top: str
    checksums: dict[str, str] = field(default_factory=dict)

    def add(self, names: Iterable[str]) -> lanes.Job:
        for name in names:
            path, member = self.folder / name, zipfile.ZipInfo(f"{self.top}/{name}")
            member.create_system, member.external_attr = 3, 0o100644 << 16
            member.file_size, digest = path.stat().st_size, hashlib.sha256()
            if not name.endswith(".parquet"):
                member.compress_type = zipfile.ZIP_DEFLATED
                # Four times as fast as the default, for a tenth more bytes.
                member._compresslevel = 1  # type: ignore[attr-defined]
            with path.open("rb") as source, self.archive.open(member, "w") as target:
                while block := source.read(_BLOCK_BYTES):
                    digest.update(block)
                    target.write(block)
                    yield f"Zipping {name}"
            self.checksums[name] = digest.hexdigest()

    def add_the_rest(self, say: Callable[[str], None]) -> None:
        lanes.run([self.add(sorted({*_in_folder(self.folder).names} - {*self.checksums}))], say)


@contextmanager
def files_of(path_or_url: str | Path, scratch: Path) -> Iterator[Files]:
    origin = str(path_or_url)
    path = _download(origin, scratch) if is_address(origin) else Path(origin).expanduser()
    if path.is_dir():
        yield _in_folder(path)
        return
    if not path.is_file():
        raise UsageError(f"There is no release {origin}. Give its folder, its zip or its URL.")
    try:
        archive = zipfile.ZipFile(path)
    except (*_DAMAGE, ValueError) as error:
        raise DataError(f"{origin} is not a whole zip file. Fetch it again.") from error
    with archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > max(ALWAYS_ALLOWED_BYTES, MAX_RATIO * path.stat().st_size):
            raise DataError(
                f"{origin} would unpack to {unpacked >> 20:,} MiB, over {MAX_RATIO} times its size."
                " If you trust it, unzip it yourself and give the folder."
            )
        yield _in_zip(origin, archive)


def _in_folder(folder: Path) -> Files:
    def open_file(name: str) -> IO[bytes]:
        if (folder / name).is_symlink() or not (folder / name).is_file():
            raise OSError(f"{name} is not an ordinary file")
        return (folder / name).open("rb")

    names = [
        Path(parent, name).relative_to(folder).as_posix()
        for parent, folders, files in os.walk(folder)
        for name in (*files, *(name for name in folders if Path(parent, name).is_symlink()))
    ]
    return Files(str(folder), names, open_file)


def _in_zip(origin: str, archive: zipfile.ZipFile) -> Files:
    members = [member for member in archive.infolist() if not member.is_dir()]
    listings = (m.filename for m in members if PurePosixPath(m.filename).name in (MANIFEST, SUMS))
    top = "".join(min(listings, key=len, default="").rpartition("/")[:2])
    names = [
        m.filename[len(top) :] if m.filename.startswith(top) else f"/{m.filename}" for m in members
    ]
    by_name = dict(zip(names, members, strict=True))

    def open_member(name: str) -> IO[bytes]:
        # The other methods cannot be unpacked a block at a time, so their size is not bounded.
        if by_name[name].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise OSError(f"{name} is compressed in an unusual way")
        return archive.open(by_name[name])

    return Files(origin, names, open_member)


class _Bounded(io.FileIO):
    def write(self, block: Any) -> int:
        if self.tell() > MAX_DOWNLOAD_BYTES:
            raise OSError(f"it is past the limit of {MAX_DOWNLOAD_BYTES >> 30} GiB")
        return super().write(block)


def _download(url: str, scratch: Path) -> Path:
    if url.lower().startswith("file:"):
        from urllib.request import url2pathname

        return Path(url2pathname(re.sub(r"(?i)^file:(//[^/]*)?", "", url)))
    import pooch

    path = scratch / "download.zip"
    try:
        with _Bounded(path, "w") as file:
            pooch.HTTPDownloader(timeout=_TIMEOUT_S, chunk_size=_BLOCK_BYTES)(url, file, None)
    except OSError as error:
        raise DataError(
            f"Cannot download {url}: {error}\nFetch the zip by other means, and give its path."
        ) from error
    return path


def verify(
    files: Files,
    sha256: str | None = None,
    unpack: Callable[[str], Path | None] = lambda _: None,
    say: Callable[[str], None] = quiet,
) -> tuple[Verification, Manifest | None]:
    """Hash every file. `unpack` may name a place for a copy of the very bytes that are hashed."""
    described, sums = files.listing(MANIFEST), files.listing(SUMS)
    manifest, expected = manifests.parse(described, files.origin), manifests.parse_sums(sums)
    if not {MANIFEST, SUMS} & set(files.names):
        raise DataError(f"{files.origin} is not a release: it has no {MANIFEST}.")
    own = manifests.digest(described)
    if manifest and expected.get(MANIFEST, own) == own:
        # Each listing vouches for the other, so a line cannot be dropped from just one.
        expected = manifest.files | {MANIFEST: own}
        expected[SUMS] = manifests.digest(manifests.sums_text(expected))
    else:
        manifest = None
        expected |= {MANIFEST: "", SUMS: manifests.digest(sums)}
    found = Verification(sha256=manifests.digest(sums) if sums else None, files=len(expected))
    if manifest:
        found.title, found.version = manifest.title, manifest.version
    if sha256 and found.sha256 != sha256.strip().lower():
        raise DataError(
            f"{files.origin} is not the release that was asked for: its checksum is {found.sha256}."
        )
    present = Counter(files.names)
    found.extra = sorted(present - Counter(expected.keys()))
    found.missing = sorted(expected.keys() - present.keys())
    names, actual = sorted(expected.keys() & present.keys()), dict[str, str]()
    lanes.run((_hash(files, name, unpack(name), actual) for name in names), say)
    found.changed = [name for name in names if actual.get(name) != expected[name]]
    return found, manifest


def _hash(files: Files, name: str, copy: Path | None, checksums: dict[str, str]) -> lanes.Job:
    """A file that cannot be read gets no checksum. A fault in writing the copy is raised."""
    digest = hashlib.sha256()
    if copy:
        copy.parent.mkdir(parents=True, exist_ok=True)
    with copy.open("wb") if copy else nullcontext() as target:
        for block in _blocks(files, name):
            if block is None:
                return
            digest.update(block)
            if target:
                target.write(block)
            yield f"Verifying {name}"
    checksums[name] = digest.hexdigest()


def _blocks(files: Files, name: str) -> Iterator[bytes | None]:
    try:
        with files.open(name) as file:
            yield from iter(lambda: file.read(_BLOCK_BYTES), b"")
    except _DAMAGE:
        yield None
