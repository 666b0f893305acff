"""Opening and making workspaces."""

from pathlib import Path

from sccdb.atomic import staged
from sccdb.errors import DataError
from sccdb.workspace.analysis import Analysis
from sccdb.workspace.discovery import Discovery
from sccdb.workspace.inference import Inference
from sccdb.workspace.quickstart import Quickstart
from sccdb.workspace.release import Releasing
from sccdb.workspace.store import CONFIG, NEW_CONFIG, find_root


class Workspace(Quickstart, Analysis, Inference, Discovery, Releasing):
    """A folder of sources, with the database and the models made from them."""


def open(path: str | Path | None = None) -> Workspace:
    """The workspace at `path`, else at SCC_WORKSPACE, else around the current folder."""
    return Workspace(find_root(path))


def init(path: str | Path = ".") -> Workspace:
    """Make a workspace with an empty database, or open the one that is there."""
    from sccdb.db.empty import write_empty

    root = Path(path).expanduser().resolve()
    try:
        for folder in ("data/raw", "views", "models"):
            (root / folder).mkdir(parents=True, exist_ok=True)
        if not (root / CONFIG).exists():
            (root / CONFIG).write_text(NEW_CONFIG, encoding="utf-8")
        workspace = Workspace(root)
        if not workspace.database_path.exists() and not any(workspace.raw_dir.glob("*/")):
            with staged(workspace.database_path) as draft:
                write_empty(draft)
    except OSError as error:
        raise DataError(f"Cannot make a workspace in {root}: {error}") from error
    return workspace
