"""The `scc` command: it parses, calls the workspace, and prints."""

import atexit
import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from sccdb.cli.shared import printable, say, settings
from sccdb.errors import SccError, UsageError

_MODULES = (
    *("quickstart", "sources", "template", "data", "calc", "models", "analysis"),
    *("infer", "discover", "release", "report", "serve"),
)
# These are run over and over, and loading all the other commands would lengthen each run.
_QUICK = {"query": "data", "why": "data", "ingest": "sources", "validate": "sources"}


def application(modules: Sequence[str] = _MODULES) -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(options)
    for module in modules:
        app.add_typer(import_module(f"{__name__}.{module}").app)
    return app


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"sccdb {version('sccdb')}")
        raise typer.Exit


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
    warnings.formatwarning = lambda message, *_, **__: printable(f"warning: {message}\n")
    arguments = _workspace_first(sys.argv[1:] if arguments is None else arguments)
    command = "".join(
        (arguments[2:] if arguments[:1] in (["-w"], ["--workspace"]) else arguments)[:1]
    )
    try:
        app = application([_QUICK[command]] if command in _QUICK else _MODULES)
        app(arguments, prog_name="scc")
    except SccError as error:
        say(str(error))
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        say(f"{error.strerror or error}: {os.fspath(error.filename or '')}".removesuffix(": "))
        sys.exit(1)
