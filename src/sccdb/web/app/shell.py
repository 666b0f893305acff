"""What surrounds every page: navigation, next steps for an empty workspace, and faults."""

import threading
from functools import partial
from importlib import import_module, resources

import streamlit as st

from sccdb import Workspace
from sccdb.web.app import cache, ui

PAGES = {
    "explore": "Explore",
    "add_data": "Add data",
    "models": "Models",
    "predict": "Predict",
    "sour": "Sour service",
    "sql": "SQL",
}
"""Each module of `pages`, which is also its address, and its title."""
# Two threads that import one circular library at once can each find it half made.
_IMPORTING = threading.Lock()
_STYLE = resources.files(__package__).joinpath("style.css").read_text(encoding="utf-8")
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16">'
    '<rect width="16" height="16" rx="3" fill="#0072B2"/>'
    '<path d="M8 0 6 5l4 3-3 4 1 2" fill="none" stroke="#fff" stroke-width="1.6"/></svg>'
)


def show(workspace: Workspace) -> None:
    pages = {
        name: st.Page(partial(_page, workspace, name), title=title, url_path=name)
        for name, title in PAGES.items()
    }
    # A default page has no address but the root, so ours only leads to Explore.
    home = st.Page(
        partial(st.switch_page, pages["explore"]), title="sccdb", default=True, visibility="hidden"
    )
    st.session_state[ui.PAGES] = pages
    page = st.navigation([home, *pages.values()], position="top")
    st.set_page_config(f"{page.title} · sccdb", _ICON, layout="wide")
    st.html(f"<style>{_STYLE}</style>")
    page.run()


def _page(workspace: Workspace, name: str) -> None:
    st.header(PAGES[name], anchor=False)
    with ui.guarded():
        with _IMPORTING:
            page = import_module(f"{__package__}.pages.{name}")
        if cache.is_empty(workspace):
            _next_steps(name)
        if edits := workspace.pending_edits():
            ui.warning(edits.replace("`", ""))
        page.show(workspace)


def _next_steps(name: str) -> None:
    own = "upload a file below" if name == "add_data" else "upload a file on the page Add data"
    ui.info(
        f"This workspace has no tests yet. To use your own, {own}. For the public sources and a"
        " first set of models, run  scc quickstart  in its folder, then reload this page."
    )
    if name != "add_data":
        ui.link("add_data", "Add data")


def warm_up() -> None:
    """Import the first page's libraries while the browser starts."""
    with _IMPORTING:
        import_module(f"{__package__}.pages.explore")
