"""Time the web app's data pages in Chromium, from each action until its answer is on the page.

Run: python benchmarks/web.py [ROWS ...]. Needs the extras `web` and `dev`, and chromium on PATH.
"""

import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from inputs import crack_growth

import sccdb
from sccdb.web.app import running

sys.path.append(str(Path(__file__).parent.parent / "tests"))
import browsing

UPLOAD_ROWS = 200
REPEATS = 5
_PLOT = ".st-key-picture img"


def timed(page, action: Callable[[], object], answered: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    answered()
    seconds = time.perf_counter() - start
    browsing.settle(page)
    return seconds


def shown(page, text: str) -> Callable[[], object]:
    """Polled often: Playwright's own waits look only twice a second after the first moments."""
    script = "text => document.querySelector('main').innerText.includes(text)"
    return lambda: page.wait_for_function(script, arg=text, polling=20)


def redrawn(page) -> Callable[[], object]:
    script = """old => {
        const image = [...document.querySelectorAll('.st-key-picture *')]
            .map(host => host.shadowRoot?.querySelector('img')).find(Boolean);
        return image?.naturalWidth && image.complete && image.alt !== old;
    }"""
    old = page.locator(_PLOT).get_attribute("alt") if page.locator(_PLOT).count() else ""
    return lambda: page.wait_for_function(script, arg=old, polling=20)


def explore(page, server) -> dict[str, float]:
    first = timed(page, lambda: page.goto(f"{server.url}/explore"), redrawn(page))
    browsing.choose(page, "Ranges and other filters", "Test temperature")
    low = page.get_by_label("Test temperature (°C) from")
    least = float(low.get_attribute("placeholder"))
    most = float(page.get_by_label("Test temperature to").get_attribute("placeholder"))
    changes = []
    for step in range(1, REPEATS + 1):
        low.fill(f"{least + (most - least) * step / 50:g}")
        changes.append(timed(page, lambda: low.press("Enter"), redrawn(page)))
    return {"first plot": first, "change a filter": statistics.median(changes)}


def sql(page, server) -> dict[str, float]:
    browsing.visit(page, server, "sql")
    runs = []
    for step in range(REPEATS):
        query = f"select heat_id, count(*) from records group by all limit {step + 2}"
        page.get_by_label("Query", exact=True).fill(query)
        run = page.get_by_role("button", name="Run").click
        runs.append(timed(page, run, shown(page, f"{step + 2} rows, in")))
    return {"SQL": statistics.median(runs)}


def add_data(page, server, file: Path) -> dict[str, float]:
    browsing.visit(page, server, "add_data")
    browsing.choose(page, "Kind of test", "Crack growth")
    upload = page.locator("input[type=file]")
    checked = timed(page, lambda: upload.set_input_files(file), shown(page, "can be stored"))
    stored = timed(
        page, page.get_by_role("button", name="Ingest").click, shown(page, "rows read =")
    )
    return {"upload and check": checked, "ingest": stored}


def measure(workspace: sccdb.Workspace, upload_rows: int = UPLOAD_ROWS) -> dict[str, float]:
    """Seconds for each task, on a copy of the workspace. Explore opens on its usual view,
    whose temperatures must be spread out, for each filter to drop rows."""
    with tempfile.TemporaryDirectory() as scratch, browsing.chromium() as browser:
        copy = sccdb.open(shutil.copytree(workspace.root, Path(scratch, "study")))
        crack_growth(upload_rows).to_csv(file := Path(scratch, "uploaded.csv"), index=False)
        page = browsing.new_page(browser)
        page.set_default_timeout(600_000)
        start = time.perf_counter()
        with running(copy) as server:
            seconds = {"start the server": time.perf_counter() - start}
            return (
                seconds | explore(page, server) | sql(page, server) | add_data(page, server, file)
            )


def main() -> None:
    for rows in map(int, sys.argv[1:] or (1_000, 110_000)):
        with tempfile.TemporaryDirectory() as scratch:
            workspace = sccdb.init(scratch)
            workspace.ingest(crack_growth(rows), "crack_growth")
            in_view = workspace.query("select count(*) from igscc").iat[0, 0]
            for task, seconds in measure(workspace).items():
                print(f"{in_view:>9,} rows in the view  {task:<18}{seconds:6.2f} s")


if __name__ == "__main__":
    main()
