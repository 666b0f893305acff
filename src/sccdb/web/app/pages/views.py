"""The views that a page can offer."""

from collections.abc import Mapping

from streamlit.delta_generator import DeltaGenerator

from sccdb import Workspace
from sccdb.web.app import cache
from sccdb.workspace.exploration.view import Listed, list_views, usual_view


@cache.cached(1)
def listed_views(workspace: Workspace) -> dict[str, Listed]:
    return {} if cache.is_empty(workspace) else list_views(workspace)


def view_box(views: Mapping[str, Listed], key: str, place: DeltaGenerator) -> str:
    names = list(views)
    usual = names.index(usual_view(views))
    return place.selectbox("View", names, usual, key=key, persist_state="session")
