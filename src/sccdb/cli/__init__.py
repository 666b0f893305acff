"""The `scc` command: it parses, calls the workspace, and prints."""

import atexit
import gc
import io
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from sccdb.cli import (
    analysis,
    calc,
    data,
    discover,
    infer,
    models,
    quickstart,
    release,
    report,
    serve,
    sources,
    template,
)
from sccdb.cli.shared import say, settings
from sccdb.errors import SccError, UsageError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_DATA = (quickstart, sources, template, data, calc)
for module in (*_DATA, models, analysis, infer, discover, release, report, serve):
    app.add_typer(module.app)


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"sccdb {version('sccdb')}")
        raise typer.Exit


@app.callback()
def options(
    workspace: Annotated[
        Path | None,
        typer.Option(
            "--workspace", "-w", help="The workspace, if not SCC_WORKSPACE or around here."
        ),
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """A curated, traceable database of stress corrosion cracking and oxidation tests."""
    settings.workspace = workspace


def _workspace_first(arguments: list[str]) -> list[str]:
    """Let --workspace follow the command as well as precede it."""
    for index, argument in enumerate(arguments):
        if argument in ("--workspace", "-w") or argument.startswith("--workspace="):
            end = index + (1 if "=" in argument else 2)
            return arguments[index:end] + arguments[:index] + arguments[end:]
    return arguments


def main(arguments: list[str] | None = None) -> None:
    # Libraries make objects by the million as they load. Sweeping those costs a fifth of a run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        # Windows would otherwise fail on °, µ and √ whenever output is redirected.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(_workspace_first(sys.argv[1:] if arguments is None else arguments), prog_name="scc")
    except SccError as error:
        say(str(error))
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        say(f"{error.strerror or error}: {os.fspath(error.filename or '')}".removesuffix(": "))
        sys.exit(1)
