"""A curated, traceable database of stress corrosion cracking and oxidation tests."""

from sccdb.errors import DataError, SccError, UsageError
from sccdb.etl.template import template
from sccdb.web.app import serve
from sccdb.web.report import report
from sccdb.workspace.calc import calc
from sccdb.workspace.core import Workspace, init, open
from sccdb.workspace.modelling import load_model
from sccdb.workspace.release import load_release

__all__ = [
    "DataError",
    "SccError",
    "UsageError",
    "Workspace",
    "calc",
    "init",
    "load_model",
    "load_release",
    "open",
    "report",
    "serve",
    "template",
]
