"""What the report says. Every list in it has a limit, so that its size has one."""

import base64
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from importlib.metadata import version
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from matplotlib.figure import Figure

from sccdb.errors import SccError
from sccdb.web import cards
from sccdb.web.app.cache import is_empty
from sccdb.web.charts import comparison as comparison_charts
from sccdb.web.charts import style
from sccdb.web.charts.coverage import coverage as coverage_chart
from sccdb.web.charts.raster import picture
from sccdb.web.charts.scatter import scatter as scatter_chart
from sccdb.workspace import exploration, overview
from sccdb.workspace.core import Workspace
from sccdb.workspace.selection import FEWEST_ROWS
from sccdb.zoo import card, folder

MOST = {"sources": 300, "findings": 100, "models": 100, "drawn": 8, "comparisons": 12, "board": 60}
PLOTTED_ROWS = 10_000
_DPI = 110
# These are parts of igscc, whose plot colours them apart.
_NOT_PLOTTED = ("igscc_bwr", "igscc_pwr")


@dataclass(frozen=True)
class Picture:
    alt: str
    png: str
    width: int

    @classmethod
    def of(cls, figure: Figure) -> "Picture":
        image, file = picture(figure, _DPI), BytesIO()
        image.save(file, "png")
        return cls(figure.get_suptitle(), base64.b64encode(file.getvalue()).decode(), image.width)


def render(workspace: Workspace, progress: Callable[[str], None]) -> str:
    templates = Environment(
        loader=PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"number": style.number, "count": "{:,}".format}
    return templates.get_template("report.html").render(
        title=workspace.root.name,
        today=date.today().isoformat(),
        version=version("sccdb"),
        SIMULATED=style.SIMULATED,
        most=MOST,
        data=None if is_empty(workspace) else _data(workspace, progress),
        models=_models(workspace, progress),
        comparisons=list(islice(_comparisons(workspace.root / "results"), MOST["comparisons"])),
    )


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _data(workspace: Workspace, progress: Callable[[str], None]) -> dict[str, Any]:
    progress("Counting")
    with workspace.database() as database:
        tables = {
            summary.__name__: _records(summary(database))
            for summary in (
                overview.sources,
                overview.kinds,
                overview.findings,
                overview.rejections,
            )
        }
        extents, duplicates = list(overview.extents(database)), overview.duplicates(database)
    plots = {}
    for extent in extents:
        if extent.counts["tests"] >= FEWEST_ROWS and extent.task.name not in _NOT_PLOTTED:
            progress(f"Drawing {extent.view}")
            plots[extent.view] = _plots(workspace, extent)
    return {**tables, "extents": extents, "duplicates": duplicates, "plots": plots}


def _plots(workspace: Workspace, extent: overview.Extent) -> dict[str, Picture]:
    view = exploration.load_view(workspace, extent.view, PLOTTED_ROWS)
    found = {"scatter": Picture.of(scatter_chart(exploration.scatter(view)))}
    # What a simulator left blank is of no interest.
    if not extent.simulated:
        found["coverage"] = Picture.of(coverage_chart(exploration.coverage(view, by=None)))
    return found


def _models(workspace: Workspace, progress: Callable[[str], None]) -> dict[str, Any]:
    found, faults = [], []
    paths = workspace.model_folders()
    for path in paths[: MOST["models"]]:
        try:
            found.append(folder.read_card(path))
        except SccError as error:
            faults.append(_without_root(workspace, error))
    boards = list(cards.leaderboards(found))
    # The best of each leaderboard is drawn before the second of any.
    ranked = sorted((rank, name) for _, b in boards for rank, name in enumerate(b["Model"]))
    drawn = {}
    for _, name in ranked[: MOST["drawn"]]:
        progress(f"Drawing {name}")
        try:
            drawn[name] = _held_out(workspace, name)
        except SccError as error:
            faults.append(_without_root(workspace, error))
    measured = [
        {**one, "summary": Markup(cards.as_html(card.summary(one)))}
        for one in found
        if not one["simulated"]
    ]
    return {
        "count": len(paths),
        "boards": boards,
        "measured": measured,
        "simulated": [one for one in found if one["simulated"]],
        "drawn": drawn,
        "faults": faults,
    }


def _without_root(workspace: Workspace, error: SccError) -> str:
    """A report is passed around, so it names no folder of this machine."""
    return str(error).replace(str(workspace.root), ".")


def _held_out(workspace: Workspace, name: str) -> list[Picture]:
    if not (comparison := workspace.held_out(name)):
        return []
    charts = [comparison_charts.parity, comparison_charts.calibration]
    if comparison.problem.yes_no:
        # These take a second to import.
        from sccdb.web.charts import classification

        charts = [classification.roc, classification.reliability]
    return [Picture.of(chart(comparison)) for chart in charts]


def _comparisons(results: Path) -> Iterator[dict[str, Any]]:
    """Those that `scc compare` or the app saved, the newest first."""
    boards = results.glob("[!.]*/leaderboard.csv")
    for path in sorted(boards, key=lambda path: path.stat().st_mtime, reverse=True):
        from sccdb.web.export import INDEX

        saved = {"name": path.parent.name, "date": date.fromtimestamp(path.stat().st_mtime)}
        try:
            board = pd.read_csv(path, nrows=MOST["board"], encoding="utf-8-sig")
            index = (path.parent / INDEX).read_text("utf-8").rpartition("\n\n")[0]
        except (OSError, ValueError):
            yield saved | {"board": None, "simulated": False, "notes": ["It cannot be read."]}
            continue
        subject, *notes = index.strip().splitlines() or [""]
        simulated = "simulated" in board or style.SIMULATED in notes
        yield saved | {
            "name": f"{subject} (results/{saved['name']})",
            "board": None if simulated else cards.readable(board),
            "simulated": simulated,
            "notes": [] if simulated else notes[: MOST["board"]],
        }
