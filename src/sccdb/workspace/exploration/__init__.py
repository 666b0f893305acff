"""Looking at the stored tests: choose a view, filter it, and get what a chart of it needs."""

from sccdb.workspace.exploration.coverage import Coverage, coverage
from sccdb.workspace.exploration.scatter import Scatter, scatter
from sccdb.workspace.exploration.view import View, choices, list_views, load_view

__all__ = [
    "Coverage",
    "Scatter",
    "View",
    "choices",
    "coverage",
    "list_views",
    "load_view",
    "scatter",
]
