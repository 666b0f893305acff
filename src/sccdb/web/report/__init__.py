"""A workspace as one HTML file that opens offline."""

from collections.abc import Callable
from pathlib import Path

from sccdb.atomic import staged
from sccdb.errors import DataError, UsageError
from sccdb.workspace.core import Workspace
from sccdb.workspace.store import quiet

NAME = "report.html"
OPENING = '<!doctype html>\n<html lang="en" data-generator="sccdb report">'
"""How a report is told from a user's own file."""


def report(
    workspace: Workspace, output: str | Path | None = None, progress: Callable[[str], None] = quiet
) -> Path:
    """Write the sources, coverage, findings, leaderboards and main plots, and return the path.

    By default it is report.html in the workspace. Only an earlier report is ever replaced.
    """
    path = Path(output).expanduser().resolve() if output else workspace.root / NAME
    try:
        if path.exists() and not _is_report(path):
            raise UsageError(
                f"{path} is not a report, so it is left alone. Choose another --output."
            )
        from sccdb.web.report.page import render

        with staged(path) as draft:
            draft.write_bytes(f"{OPENING}\n{render(workspace, progress)}".encode())
    except OSError as error:
        raise DataError(f"Cannot write {path}: {error.strerror}.") from error
    return path


def _is_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(len(OPENING)) == OPENING
