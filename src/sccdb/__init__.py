"""A curated, traceable database of stress corrosion cracking and oxidation tests."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sccdb.errors import DataError, SccError, UsageError
from sccdb.workspace.core import Workspace, init, open
from sccdb.workspace.modelling import load_model
from sccdb.workspace.release import diff_releases, load_release, verify_release

if TYPE_CHECKING:
    from sccdb.etl.template import template
    from sccdb.web.app import serve
    from sccdb.web.report import report
    from sccdb.workspace.calc import calc

# Imported on first use: together they would add a fifth to the time of a query.
_HOMES = {
    "calc": "workspace.calc",
    "report": "web.report",
    "serve": "web.app",
    "template": "etl.template",
}

__all__ = [
    "DataError",
    "SccError",
    "UsageError",
    "Workspace",
    "calc",
    "diff_releases",
    "init",
    "load_model",
    "load_release",
    "open",
    "report",
    "serve",
    "template",
    "verify_release",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sccdb' has no attribute {name!r}")
    return getattr(import_module(f"sccdb.{_HOMES[name]}"), name)
