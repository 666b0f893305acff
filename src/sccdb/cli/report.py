"""The HTML report."""

from pathlib import Path
from typing import Annotated

import typer

from sccdb.cli.shared import progress, workspace

app = typer.Typer()


@app.command()
def report(
    output: Annotated[
        Path | None,
        typer.Option(help="The file to write; by default report.html in the workspace."),
    ] = None,
) -> None:
    """Write the sources, coverage, findings, leaderboards and plots as one HTML file.

    Example: scc report --output study.html
    """
    from sccdb.web.report import report as write

    with progress("Writing the report") as update:
        path = write(workspace(), output, update)
    print(path)
