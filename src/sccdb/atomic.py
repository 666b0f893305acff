"""Outputs that appear whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

STAGING_PREFIX = ".staging-"


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield a path at which to build a file or folder; on success it replaces `target`."""
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=STAGING_PREFIX, dir=target.parent))
    draft, previous = scratch / target.name, scratch / f"{target.name}.previous"
    try:
        yield draft
        flush(draft)
        # No system renames one folder over another, so the old one steps aside first.
        if draft.is_dir() and target.is_dir():
            target.replace(previous)
        draft.replace(target)
    finally:
        if previous.exists() and not target.exists():
            previous.replace(target)
        shutil.rmtree(scratch, ignore_errors=True)


def flush(path: Path) -> None:
    """Wait until a file, or all in a folder, is on the disk."""
    for file in path.rglob("*") if path.is_dir() else [path]:
        if file.is_file():
            with file.open("r+b") as handle:
                os.fsync(handle.fileno())
