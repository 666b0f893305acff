"""How long the app takes to answer a changed input, and to train, in Chromium.

    python benchmarks/web_models.py WORKSPACE [MODEL ...]

The workspace is one that `scc quickstart` made. It gains the model `benchmark`.
"""

import statistics
import sys
import time
from pathlib import Path

import sccdb
from sccdb.web.app import running
from sccdb.workspace.what_if import Case, Form

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
import browsing

MODELS = ("scw_oxidation", "pitting_potential", "simulated.pwscc", "simulated.sour_service")
CHANGES = 9
# Long enough for the page to have started on the last change's figure.
HURRIED_PAUSE_MS = 450
# From the Enter key to the first frame that has another answer, by the browser's own clock.
_STOPWATCH = """() => {
    const answer = () => document.querySelector(".scc-answer")?.textContent;
    const before = answer();
    window.lapMs = 0;
    addEventListener("keydown", key => {
        const look = () => answer() && answer() !== before
            ? window.lapMs = performance.now() - key.timeStamp : requestAnimationFrame(look);
        look();
    }, {once: true, capture: true});
}"""


def _temperatures(workspace, model):
    """Far enough apart that every change shows in the answer."""
    form = Form(workspace.model(model))
    low, high = form.fields["temperature_c"].span
    return form, [round((low, high)[n % 2] + (-1) ** n * (n + 1), 1) for n in range(CHANGES)]


def time_input_change(page, server, workspace, model):
    """Seconds from a changed temperature to its prediction: on a page at rest, and on one still
    drawing the last change's sweep. `cpu` is the processor time of the prediction alone."""
    form, temperatures = _temperatures(workspace, model)
    browsing.visit(page, server, "predict")
    browsing.choose(page, "Model", f"{model}: ")
    field, laps = page.get_by_label("Test temperature", exact=True), {}
    for manner in ("at rest", "hurried"):
        for temperature in temperatures:
            field.fill(str(temperature))
            page.evaluate(_STOPWATCH)
            field.press("Enter")
            lap = page.wait_for_function("() => window.lapMs", polling=50).json_value()
            laps.setdefault(manner, []).append(lap / 1000)
            if manner == "at rest":
                browsing.settle(page)
            else:
                page.wait_for_timeout(HURRIED_PAUSE_MS)
        temperatures = temperatures[::-1][1:]
    browsing.settle(page)
    for temperature in temperatures:
        start = time.process_time()
        _ = Case(form, {"temperature_c": temperature}).answer
        laps.setdefault("cpu", []).append(time.process_time() - start)
    return laps


def time_training(page, server, workspace, view="scw_oxidation"):
    """Seconds from the button Train to the saved model, and for the same call in Python."""
    browsing.visit(page, server, "models")
    page.get_by_role("tab", name="Train or compare").click()
    browsing.settle(page)
    browsing.choose(page, "View", view)
    browsing.enter(page, "Name", "benchmark")
    start = time.perf_counter()
    page.get_by_role("button", name="Train").click()
    page.get_by_role("button", name="Stop").wait_for()
    page.get_by_text("Trained and saved benchmark").wait_for()
    in_browser, start = time.perf_counter() - start, time.perf_counter()
    workspace.train(view, name="benchmark")
    return {"browser": in_browser, "python": time.perf_counter() - start}


def measure(workspace, models=MODELS):
    """Seconds, by the name of what was timed. A change has its median and its worst."""
    found = {}
    with running(workspace) as server, browsing.chromium() as browser:
        page = browsing.new_page(browser)
        page.set_default_timeout(600_000)
        for model in models:
            for manner, laps in time_input_change(page, server, workspace, model).items():
                found[f"change an input of {model}, {manner}, median"] = statistics.median(laps)
                if manner != "cpu":
                    found[f"change an input of {model}, {manner}, worst"] = max(laps)
        for where, seconds in time_training(page, server, workspace).items():
            found[f"train scw_oxidation, {where}"] = seconds
    return found


if __name__ == "__main__":
    for name, seconds in measure(sccdb.open(sys.argv[1]), sys.argv[2:] or MODELS).items():
        print(f"{seconds:6.2f} s  {name}")
