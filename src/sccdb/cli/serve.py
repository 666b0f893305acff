"""The web app."""

import sys
from typing import Annotated

import typer

from sccdb.cli.shared import say, workspace

app = typer.Typer()


@app.command()
def serve(
    port: Annotated[int, typer.Option(help="The port on 127.0.0.1; 0 takes any free one.")] = 8501,
    browser: Annotated[bool, typer.Option(help="From a terminal, open a browser too.")] = True,
) -> None:
    """Open the workspace in a browser, on this computer only. Needs the extra `web`.

    Example: scc serve --port 8600
    """
    import webbrowser

    from sccdb.web import app as web_app

    def ready(url: str) -> None:
        print(url, flush=True)
        say("sccdb is open at that address, to this computer only. Ctrl-C stops it.")
        if browser and sys.stderr.isatty():
            webbrowser.open(url)

    web_app.serve(workspace(), port, ready)
