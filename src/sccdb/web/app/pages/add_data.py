"""Add data: upload a file, see how it is read, mend that, and ingest it."""

import json
import tempfile
from pathlib import Path
from typing import Any

import streamlit as st

import sccdb
from sccdb import Workspace
from sccdb.schemas import KINDS, Kind
from sccdb.web.app import cache, ui
from sccdb.web.app.pages import add_data_findings as findings
from sccdb.web.app.pages import add_data_reading as reading
from sccdb.web.app.pages.add_data_upload import Upload, receive, start_again
from sccdb.workspace import folders, preview
from sccdb.workspace.exploration.view import unused_tests
from sccdb.workspace.outcome import Outcome
from sccdb.workspace.preview import Preview

_LICENCES = ("CC-BY-4.0", "CC0-1.0", "CC-BY-NC-4.0", "Proprietary")


def show(workspace: Workspace) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        upload = receive()
    with right:
        kind = _kind()
    if upload is None:
        return
    if upload.stored:
        _stored(upload.stored, upload.unused)
        return
    options = reading.layout(upload, kind)
    if kind is None or options is None:
        axes = "Say what each axis of the figure shows, in the unit printed on it."
        ui.info(axes if kind else "Choose the kind of test.")
        findings.cells(preview.as_written(upload.path, None))
        return
    options |= reading.stated(upload)
    name = _existing(workspace, upload.value("source") or "") or upload.value("source") or None
    options |= {"doi": upload.value("doi") or None, "skip_invalid": bool(upload.value("skip"))}
    # What follows is still drawn after a fault, because one of its fields may be the cause.
    seen = None
    with st.container(), ui.guarded():
        with st.spinner("Checking the file"):
            seen = _preview(workspace, upload.path, kind.name, name, json.dumps(options))
        findings.verdict(seen, options["skip_invalid"])
    left, right = st.columns(2, gap="medium")
    with left:
        st.subheader("What is in the file", anchor=False)
        if seen:
            findings.cells(seen.sheets)
            findings.listed(seen.outcome)
    with right:
        reading.mend(upload, kind, seen, options)
    _ingest(workspace, upload, kind, seen, options)


def _kind() -> Kind | None:
    name = st.selectbox(
        "Kind of test",
        KINDS,
        None,
        lambda name: f"{name.replace('_', ' ').capitalize()}: {KINDS[name].description}",
        placeholder="What was measured?",
        key="add.kind",
        persist_state="session",
    )
    st.download_button(
        "Download a template to fill in",
        lambda: _template(name or ""),
        f"{name}.xlsx",
        icon=":material/download:",
        type="tertiary",
        disabled=name is None,
        on_click="ignore",
    )
    return KINDS[name] if name else None


def _template(kind: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        return sccdb.template(kind, Path(folder, f"{kind}.xlsx")).read_bytes()


@cache.cached(2)
def _preview(
    workspace: Workspace, path: Path, kind: str, name: str | None, options: str
) -> Preview:
    return preview.preview(workspace, path, kind, name, **json.loads(options))


def _existing(workspace: Workspace, name: str) -> str | None:
    """The source of that name, in any case: on Windows and macOS they would share a folder."""
    return next((s for s in folders.source_folders(workspace) if s.lower() == name.lower()), None)


def _ingest(
    workspace: Workspace, upload: Upload, kind: Kind, seen: Preview | None, options: dict[str, Any]
) -> None:
    st.subheader("Source", anchor=False)
    first, second, third, fourth = st.columns([3, 2, 2, 2])
    citation = first.text_input(
        "Citation",
        placeholder="Authors, journal or report, year",
        help="Cited by every test that has no reference of its own in the file.",
        **upload.widget("citation"),
    )
    second.text_input("DOI", placeholder="10.1234/example", **upload.widget("doi"))
    licence = third.selectbox(
        "Licence",
        _LICENCES,
        None,
        placeholder="Choose, or type another",
        accept_new_options=True,
        **upload.widget("licence"),
    )
    free = third.checkbox("May be passed on, as in a release", **upload.widget("free"))
    name = seen.outcome.sources[0].source_id if seen else ""
    fourth.text_input("Name of the source", placeholder=name, **upload.widget("source"))
    first.checkbox(
        "Skip invalid rows",
        help="They are kept, with the reasons, in the table of rejected rows.",
        **upload.widget("skip"),
    )
    ready = bool(seen and seen.outcome.ok)
    if ready and _existing(workspace, name):
        ui.warning(
            f"The source {name} exists already. Ingesting replaces its tests, and moves its old"
            " folder to data/trash. Its citation and settings stay, unless you give others here."
            " It may be passed on only if that is ticked above. To keep both, give this one"
            " another name."
        )
        ready = st.checkbox(f"Replace {ui.literal(name)}", key=upload.key(f"replace.{name}"))
    elif not upload.value("source") and (twin := _existing(workspace, name.rpartition("-")[0])):
        ui.caption(f"The source {twin} is kept too. To replace it, enter its name.")
    if st.button("Ingest", type="primary", disabled=not ready, width=200) and ready:
        about = {"citation": citation, "licence": licence, "redistributable": free}
        with st.spinner("Storing"):
            outcome = workspace.ingest(upload.path, kind.name, source=name, **options | about)
            # The outcome also tells of other sources, where they had to be rebuilt.
            upload.stored = Outcome([s for s in outcome.sources if s.source_id == name])
            upload.unused = unused_tests(workspace, name, kind)
        st.rerun()


def _stored(outcome: Outcome, unused: str) -> None:
    findings.banner(outcome)
    ui.success(outcome)
    if unused:
        ui.warning(unused)
    findings.listed(outcome)
    ui.caption(
        "To correct a cell or add a condition, edit"
        f" data/raw/{outcome.sources[0].source_id}/source.toml and run  scc ingest."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Add another file", on_click=start_again)
        ui.link("explore", "Explore the tests")
