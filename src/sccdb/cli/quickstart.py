"""The first command that a newcomer runs."""

import os

import typer

import sccdb
from sccdb.cli import shared
from sccdb.cli.shared import Format, print_rows, progress, say
from sccdb.errors import UsageError
from sccdb.workspace.store import NoWorkspace

app = typer.Typer()

_NEXT = """
Next, try:
  scc query "select task, reason, count(*) from simulated.left_out group by all order by all"
  scc why simulated-igscc:20 ecp_v_she
  scc calc ecp --temperature "550 F" --oxygen "0.2 ppm"
  scc infer simulated.sour_service "H2S=0.02-0.5 bar" "PRE>40"
  scc template crack_growth
Rows in the schema `simulated` are not measurements.

To explore and predict in a browser, run `scc serve` (it needs the extra `web`)."""


@app.command()
def quickstart() -> None:
    """Build a database from the catalogue, train models and write a report, in this workspace.

    Example: scc quickstart
    """
    try:
        workspace = shared.workspace()
    except NoWorkspace:
        workspace = sccdb.init(shared.settings.workspace or os.environ.get("SCC_WORKSPACE") or ".")
    with progress("Starting") as update:
        start = workspace.quickstart(update)
    say(f"{start.ingested}\n")
    trained = workspace.models()
    trained = trained[trained["name"].isin([model.card["name"] for model in start.models])]
    trained = trained.dropna(axis=1, how="all")
    print_rows(list(trained.columns), trained.itertuples(index=False), Format.table)
    for name, advice in start.skipped.items():
        say(f"\nSkipped {name}. {advice}")
    say(f"\nThe database is {workspace.database_path}.")
    say(f"Each model's card is in {workspace.models_dir}.{_NEXT}")
    try:
        with progress("Writing the report") as update:
            path = sccdb.report(workspace, progress=update)
    except UsageError:
        say("Your own report.html is left alone. For a report, run: scc report --output FILE")
    else:
        say(f"The report is {path}")
