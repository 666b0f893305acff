"""Results that are kept until the database or a user's view changes, whoever changes it."""

from collections.abc import Callable, Hashable
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

from sccdb import Workspace
from sccdb.db import SCHEMAS, user_views

Reading = TypeVar("Reading", bound=Callable[..., Any])


def stamp(workspace: Workspace) -> Hashable:
    path = workspace.database_path
    file = path.stat() if path.exists() else None
    written = file and (file.st_ino, file.st_mtime_ns, file.st_size)
    return written, user_views.digest(workspace.views_dir)


def cached(keep: int = 8) -> Callable[[Reading], Reading]:
    """For a function of the workspace and hashable arguments. Results are shared: change none."""

    def decorate(function: Reading) -> Reading:
        @lru_cache(keep)
        def at(stamp: Hashable, *arguments: Hashable) -> Any:
            return function(*arguments)

        @wraps(function)
        def now(workspace: Workspace, *arguments: Hashable) -> Any:
            return at(stamp(workspace), workspace, *arguments)

        return cast(Reading, now)

    return decorate


@cached(1)
def is_empty(workspace: Workspace) -> bool:
    if not workspace.database_path.exists():
        return not any(workspace.raw_dir.glob("*/"))
    with workspace.database() as database:
        return not any(database.run(f"FROM {name}.sources").fetchall() for name in SCHEMAS)
