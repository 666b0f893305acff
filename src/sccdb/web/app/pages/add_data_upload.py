"""The uploaded file, and what the user has said about it so far."""

import re
import secrets
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import streamlit as st

from sccdb.web.app import ui
from sccdb.workspace.outcome import Outcome
from sccdb.workspace.preview import Preview

_UPLOAD, _ROUND = "add.upload", "add.round"


@dataclass(eq=False)
class Upload:
    folder: TemporaryDirectory[str]
    """It goes when this object does. A new one each time, so that no upload is taken for the
    revision of another."""
    path: Path
    name: str = field(default_factory=lambda: secrets.token_hex(4))
    scope: str = ""
    """The kind, sheet and header rows now chosen."""
    said: dict[tuple[str, ...], Any] = field(default_factory=dict)
    """By scope, option and names. These are needed before their widgets can be drawn."""
    order: dict[str, dict[int, int]] = field(default_factory=dict)
    """By scope, the place of each header in the list."""
    seen: Preview | None = None
    stored: Outcome | None = None
    unused: str = ""
    """Why any of the stored tests are in no task view."""

    def key(self, name: str) -> str:
        return f"add.{self.name}.{name}"

    def widget(self, name: str) -> dict[str, Any]:
        """The arguments for a widget whose value lasts as long as this upload."""
        return {"key": self.key(name), "persist_state": "session"}

    def value(self, name: str) -> Any:
        value = st.session_state.get(self.key(name))
        return value.strip() if isinstance(value, str) else value


def receive() -> Upload | None:
    """The upload outlives its widget, which is emptied by a visit to another page."""
    key = f"add.file.{st.session_state.get(_ROUND, 0)}"
    file = st.file_uploader(
        "A spreadsheet or CSV file of tests, or a WebPlotDigitizer export or project",
        key=key,
        on_change=lambda: st.session_state.pop(_UPLOAD, None),
    )
    if file and _UPLOAD not in st.session_state:
        folder = TemporaryDirectory()
        # The browser chooses this name, and the file must stay in its folder on any system.
        name = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", file.name).strip(". ")[-80:]
        path = Path(folder.name, name or "upload")
        path.write_bytes(file.getvalue())
        st.session_state[_UPLOAD] = Upload(folder, path)
    upload: Upload | None = st.session_state.get(_UPLOAD)
    if upload and not file and not upload.stored:
        st.button(f"Discard {ui.literal(upload.path.name)}", type="tertiary", on_click=start_again)
    return upload


def start_again() -> None:
    st.session_state.pop(_UPLOAD, None)
    st.session_state[_ROUND] = st.session_state.get(_ROUND, 0) + 1
