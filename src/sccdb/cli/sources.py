"""Commands that add, check and remove sources."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import sccdb
from sccdb.cli import shared
from sccdb.cli.shared import Format, FormatOption, pairs, print_rows, printable, progress, say
from sccdb.workspace.store import NoWorkspace

if TYPE_CHECKING:
    from sccdb.workspace.outcome import Outcome

app = typer.Typer()

_INGEST = """Store a file, sources by name, a release, or whatever has changed.

Example: scc ingest tests.xlsx --kind oxidation --column 'dm=weight_gain_mg_dm2' --unit 'dm=mg/cm2'
"""
_VALIDATE = """Show what ingest would do and find. Nothing is written.

Example: scc validate tests.xlsx --kind crack_growth --format json
"""


@app.command()
def init(folder: Annotated[Path | None, typer.Argument(help="By default, here.")] = None) -> None:
    """Make an empty workspace.

    Example: scc init study
    """
    made = sccdb.init(folder or shared.settings.workspace or ".")
    where = "" if made.root == Path.cwd().resolve() else "Go into it with `cd`. "
    say(f"{made.root} is a workspace. {where}Add data with `scc ingest FILE --kind KIND`.")


@app.command("ingest", help=_INGEST)
@app.command("validate", help=_VALIDATE)
def read(
    context: typer.Context,
    what: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FILE | SOURCE... | RELEASE]", help="A file, sources by name, or a release."
        ),
    ] = None,
    kind: Annotated[str | None, typer.Option(help="The kind of test in the file.")] = None,
    source: Annotated[
        str | None, typer.Option(help="The source's id; by default the file's name.")
    ] = None,
    sheet: shared.SheetOption = None,
    column: shared.ColumnOption = None,
    unit: shared.UnitOption = None,
    constants: shared.SetOption = None,
    join: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SHEET=KEY", help="A sheet or file of heats or conditions, and its key."
        ),
    ] = None,
    header_row: Annotated[list[int] | None, typer.Option(help="A row of the header.")] = None,
    fill_down: Annotated[
        list[str] | None, typer.Option(metavar="HEADER", help="Its blanks repeat the cell above.")
    ] = None,
    decimal: Annotated[str | None, typer.Option(help="The decimal mark: . or ,")] = None,
    encoding: Annotated[
        str | None, typer.Option(help="Unless UTF-8, UTF-16 or Western Windows.")
    ] = None,
    x: Annotated[str | None, typer.Option(metavar="column=UNIT", help="A plot's x axis.")] = None,
    y: Annotated[str | None, typer.Option(metavar="column=UNIT", help="A plot's y axis.")] = None,
    citation: Annotated[str | None, typer.Option(help="The paper that the file is from.")] = None,
    doi: Annotated[str | None, typer.Option(help="Its DOI.")] = None,
    licence: Annotated[str | None, typer.Option(help="The terms of its data.")] = None,
    redistributable: Annotated[
        bool | None,
        typer.Option("--redistributable/--private", help="Whether a release may hold it."),
    ] = None,
    skip_invalid: Annotated[
        bool,
        typer.Option(
            "--skip-invalid", help="Keep bad rows in the table rejected, and store the rest."
        ),
    ] = False,
    format: FormatOption = Format.table,
) -> None:
    from sccdb.workspace.outcome import InvalidData

    trial = context.info_name == "validate"
    with _workspace(or_empty=trial) as workspace, progress("Reading") as update:
        try:
            outcome = (workspace.validate if trial else workspace.ingest)(
                what or None,
                kind,
                source=source,
                progress=update,
                sheet=sheet,
                columns=pairs(column),
                units=pairs(unit),
                constants=pairs(constants),
                joins=pairs(join),
                header_rows=header_row,
                fill_down=fill_down,
                decimal=decimal,
                encoding=encoding,
                x=x,
                y=y,
                citation=citation,
                doi=doi,
                licence=licence,
                redistributable=redistributable,
                skip_invalid=skip_invalid,
            )
        except InvalidData as error:
            outcome = error.outcome
    _print(outcome, format, trial, with_mapping=kind is not None)
    if outcome.ok and not trial:
        _say_why_unused(workspace, outcome)
    raise typer.Exit(0 if outcome.ok else 1)


def _say_why_unused(workspace: sccdb.Workspace, outcome: "Outcome") -> None:
    for source in outcome.sources:
        for kind in source.unused_kinds if source.status != "refreshed" else ():
            from sccdb.schemas import KINDS
            from sccdb.workspace.exploration.view import unused_tests

            say(f"{source.source_id}: {unused_tests(workspace, source.source_id, KINDS[kind])}")


@contextmanager
def _workspace(or_empty: bool) -> Iterator[sccdb.Workspace]:
    """A file can be validated with no workspace around it."""
    try:
        found = shared.workspace()
    except NoWorkspace:
        if not or_empty or shared.settings.workspace or os.environ.get("SCC_WORKSPACE"):
            raise
        with tempfile.TemporaryDirectory() as scratch:
            yield sccdb.init(scratch)
    else:
        yield found


def _print(outcome: "Outcome", format: Format, trial: bool, with_mapping: bool) -> None:
    """The findings are validate's data, and ingest's messages."""
    if format is Format.json:
        print(json.dumps(outcome.to_dict(), indent=1, ensure_ascii=False))
    elif format is Format.csv:
        names = (
            "severity",
            "code",
            "file",
            "sheet",
            "row",
            "cell",
            "column",
            "text",
            "message",
            "fix",
        )
        print_rows(names, ([getattr(f, name) for name in names] for f in outcome.findings), format)
    else:
        for line in _lines(outcome, with_mapping):
            print(printable(line)) if trial else say(line)
    for name, fault in outcome.broken_views.items():
        say(f"warning: views/{name}.sql is left out: {fault}")
    for source in outcome.sources:
        if outcome.ok or source.status == "invalid":
            say(source.summary(trial))
    errors = [finding for finding in outcome.findings if finding.severity == "error"]
    some_good = len({(f.file, f.sheet, f.row) for f in errors}) < sum(
        source.rows_read for source in outcome.sources
    )
    if not outcome.ok and some_good and any(f.row and f.code in _ROW_FAULTS for f in errors):
        say("Mend the file, or add --skip-invalid to store the good rows and set the others aside.")
    if not outcome.sources:
        say("There are no sources yet. `scc sources` lists those of the catalogue.")


_ROW_FAULTS = ("unreadable-value", "out-of-range", "wrong-order", "composition-total", "not-a-test")


def _lines(outcome: "Outcome", with_mapping: bool) -> Iterator[str]:
    from sccdb.etl.findings import summarise

    for source in outcome.sources:
        tables = groupby(source.mapping if with_mapping else (), lambda m: (m.file, m.sheet))
        for (file, sheet), mapping in tables:
            yield f"{file}, sheet {sheet!r}" if sheet else file
            for m in mapping:
                yield f"  {m.header:<32} -> {m.column}" + (f", from {m.unit}" if m.unit else "")
        yield from summarise(source.findings)


@app.command()
def sources(format: FormatOption = Format.table) -> None:
    """List this workspace's sources, and those that the catalogue offers.

    Example: scc sources
    """
    listed = shared.workspace().sources()
    print_rows(list(listed.columns), listed.itertuples(index=False), format)


@app.command()
def remove(source: Annotated[str, typer.Argument(help="The source's id.")]) -> None:
    """Drop a source's tests and move its folder to the trash.

    Example: scc remove tests
    """
    with progress(f"Removing {source}") as update:
        trash = shared.workspace().remove(source, update)
    say(f"Removed {source}." + (f" Its folder is now {trash}." if trash else ""))
