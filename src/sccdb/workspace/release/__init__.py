"""Passing data on: exports and releases. Libraries are imported only when they are needed."""

from pathlib import Path
from typing import Any

from sccdb.workspace.exporting import Exporting


def load_release(path_or_url: str | Path) -> Any:
    raise NotImplementedError


class Releasing(Exporting):
    pass
