"""A curated, traceable database of stress corrosion cracking and oxidation tests."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sccdb.errors import DataError, SccError, UsageError

if TYPE_CHECKING:
    from sccdb.etl.template import template
    from sccdb.web.app import serve
    from sccdb.web.report import report
    from sccdb.workspace.calc import calc
    from sccdb.workspace.core import Workspace, init, open
    from sccdb.workspace.modelling import load_model
    from sccdb.workspace.release import diff_releases, load_release, verify_release

# Imported on first use: a query needs none of them.
_HOMES = {
    "etl.template": ("template",),
    "web.app": ("serve",),
    "web.report": ("report",),
    "workspace.calc": ("calc",),
    "workspace.core": ("Workspace", "init", "open"),
    "workspace.modelling": ("load_model",),
    "workspace.release": ("diff_releases", "load_release", "verify_release"),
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
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"sccdb.{home}"), name)
    raise AttributeError(f"module 'sccdb' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
