"""Users' text stays text."""

from sccdb.db.spreadsheet import inert

__all__ = ["inert"]
