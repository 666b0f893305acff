"""Downloading rows, always with their citations."""

import tempfile
from collections.abc import Callable
from functools import partial
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import streamlit as st

from sccdb.web.app import ui

Write = Callable[[Path], list[str]]
"""Exports to a path, and returns what the user should know."""

_FORMATS = {
    "xlsx": "Excel workbook",
    "csv": "CSV, in a zip",
    "parquet": "Parquet, in a zip",
}
# Beyond this a workbook takes most of a minute to write.
_MOST_IN_A_WORKBOOK = 20_000


def menu(label: str, name: str, rows: int, write: Write) -> None:
    """Nothing is written until a format is chosen."""
    with st.popover(label, icon=":material/download:", disabled=not rows):
        ui.caption("Each comes with the citations and licences of its rows.")
        for suffix, words in _FORMATS.items():
            workbook = suffix == "xlsx"
            if rows <= _MOST_IN_A_WORKBOOK or not workbook:
                st.download_button(
                    words,
                    partial(_content, write, f"{name}.{suffix}", workbook),
                    f"{name}.{'xlsx' if workbook else 'zip'}",
                    on_click="ignore",
                    width="stretch",
                )


def _content(write: Write, name: str, alone: bool) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        notes = write(Path(folder, name))
        if alone:
            return Path(folder, name).read_bytes()
        packed = BytesIO()
        with ZipFile(packed, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for path in sorted(Path(folder).iterdir()):
                archive.write(path, path.name)
            if notes:
                archive.writestr("README.txt", "\n".join(notes) + "\n")
        return packed.getvalue()
