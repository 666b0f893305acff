"""Time every feature through the CLI, Python and the web app, then set sccdb beside its peers.

    python benchmarks/speed.py [--parts data models web targets] [--sizes small usual large]

Needs the extras `dev` and `web`, chromium on PATH, and for `targets` the catalogue's real files.
A CLI time is the whole command's. A Python time is one call's, with the libraries already loaded.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import inputs
import targets
import timing
import web
import web_models
from timing import SCC, Cost, call, command, show

import sccdb
from sccdb.web.export import save

DATA_ROWS = {"small": 200, "usual": 5_000, "large": 1_000_000}
MODEL_ROWS = {"small": 200, "usual": 5_000, "large": 10_000}
WEB_ROWS = {"small": 200, "usual": 5_000, "large": 110_000}
LONG_SECONDS = 45
ABOUT = '[release]\ntitle = "Made up"\nauthors = ["The benchmark"]\nlicence = "CC0-1.0"\n'
SUMMARY = "select alloy, count(*), median(cgr_mm_s) from igscc group by all"
FIRST_ROWS = "from igscc limit 5"
PROFILE = "Depth (mm),K (MPa√m),Temperature (°C)\n2,20,325\n12,40,325\n"


class Twins:
    """Workspaces that go through the same steps, one by command and one by call.

    Steps that can be repeated need only one, and then the longest are run only as commands.
    """

    def __init__(self, folder, rows, repeatable=False):
        self.folder, self.rows, self.repeatable = folder, rows, repeatable
        self.cli = sccdb.init(folder / "cli")
        self.ws = self.cli if repeatable else sccdb.init(folder / "python")

    def file(self, name, table):
        table.to_csv(path := self.folder / name, index=False)
        return path

    def time(self, feature, arguments, function, rows=None):
        cli = command([*SCC, *arguments], self.cli.root)
        once = self.repeatable and cli.seconds > LONG_SECONDS
        show(feature, rows or self.rows, cli, None if once else call(function))


def data(folder, rows):
    twins, table = Twins(folder, rows), inputs.crack_growth(rows)
    for root in (twins.cli.root, twins.ws.root):
        with (root / "scc.toml").open("a", encoding="utf-8") as config:
            config.write(ABOUT)
    ws, time, kind = sccdb.open(twins.ws.root), twins.time, "crack_growth"
    path, more = twins.file("t.csv", table), twins.file("more.csv", inputs.crack_growth(200, 1))
    shared = {"licence": "CC0-1.0", "redistributable": True}

    def ingest(feature, file):
        arguments = ["ingest", file, "--kind", kind, "--licence", "CC0-1.0", "--redistributable"]
        time(feature, arguments, lambda: ws.ingest(file, kind, **shared))

    time("validate", ["validate", path, "--kind", kind], lambda: ws.validate(path, kind))
    ingest("ingest", path)
    time("ingest, nothing changed", ["ingest"], ws.ingest)
    time("query", ["query", SUMMARY], lambda: ws.query(SUMMARY))
    time("query, the first rows", ["query", FIRST_ROWS], lambda: ws.query(FIRST_ROWS))
    time("why", ["why", "t:100"], lambda: ws.why("t:100"))
    output = ["query", "from igscc", "--output", "igscc.parquet"]
    time("query --output", output, lambda: ws.export("from igscc", ws.root / "igscc.parquet"))
    time("report", ["report"], lambda: sccdb.report(ws))
    created = command([*SCC, "release", "create", "1"], twins.cli.root)
    ingest("ingest 200 rows more", more)
    show("release create", rows, created, call(ws.create_release, "2"))
    first, second = twins.cli.releases_dir / "1.zip", ws.releases_dir / "2.zip"
    time("release verify", ["release", "verify", first], lambda: sccdb.verify_release(first))
    diff = ["release", "diff", first, second]
    time("release diff", diff, lambda: sccdb.diff_releases(first, second))
    other = Twins(folder / "other", rows)
    other.time("ingest a release", ["ingest", first], lambda: other.ws.ingest(first))


def models(folder, rows):
    twins = Twins(folder, rows, repeatable=True)
    ws, time, view = twins.ws, twins.time, "scw_oxidation"
    ws.ingest(inputs.oxidation(rows), "oxidation")
    ws.ingest(inputs.sour_service(rows), "exposure_test")
    time("train", ["train", view], lambda: ws.train(view))
    for count in (1, rows):
        asked = twins.file("asked.csv", inputs.oxidation(rows, 1).iloc[:count, :-1])
        predict = ["predict", view, asked, "--format", "csv"]
        time(f"predict {count:,}", predict, lambda asked=asked: ws.predict(view, asked))
    time("compare", ["compare", view], lambda: save(ws.compare(view), folder / "compared"))
    time("explain", ["explain", view], lambda: save(ws.explain(view), folder / "explained"))
    time("discover", ["discover", view], lambda: save(ws.discover(view), folder / "found"))
    time("train, yes or no", ["train", "sour_service"], lambda: ws.train("sour_service"))
    infer = ["infer", "sour_service", "H2S=0.02-0.5 bar"]
    time("infer", infer, lambda: ws.infer("sour_service", {"H2S": "0.02-0.5 bar"}))
    (profile := folder / "profile.csv").write_text(PROFILE, encoding="utf-8")
    assessed = folder / "assessed"
    assess = ["assess", "mrp-55", profile]
    time("assess", assess, lambda: save(ws.assess("mrp-55", profile), assessed), rows=2)


def in_browser(folder, rows):
    workspace = sccdb.init(folder)
    workspace.ingest(inputs.crack_growth(rows), "crack_growth")
    for task, seconds in web.measure(workspace).items():
        show(task, rows, browser=Cost(seconds))
    shutil.rmtree(folder)
    workspace, rows = sccdb.init(folder), min(rows, MODEL_ROWS["large"])
    workspace.ingest(inputs.oxidation(rows), "oxidation")
    workspace.train("scw_oxidation", validate=False)
    for task, seconds in web_models.measure(workspace, ["scw_oxidation"]).items():
        show(task, rows, browser=Cost(seconds))


def main():
    parts = {
        "data": (data, DATA_ROWS),
        "models": (models, MODEL_ROWS),
        "web": (in_browser, WEB_ROWS),
    }
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    every = [*parts, "targets"]
    parser.add_argument("--parts", nargs="+", choices=every, default=every)
    parser.add_argument("--sizes", nargs="+", choices=DATA_ROWS, default=list(DATA_ROWS))
    options = parser.parse_args()
    timing.heading()
    for part, rows in (parts[name] for name in options.parts if name in parts):
        for size in options.sizes:
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch, "run"), rows[size])
    if "targets" in options.parts:
        targets.main()


if __name__ == "__main__":
    main()
