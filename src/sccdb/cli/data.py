"""Commands that look at what is stored."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from sccdb.cli.shared import (
    Format,
    FormatOption,
    print_rows,
    printable,
    progress,
    say,
    store,
    workspace,
)

app = typer.Typer()


@app.command()
def query(
    sql: Annotated[str, typer.Argument(help="A SELECT in DuckDB's SQL.")],
    format: FormatOption = Format.table,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="Write a .csv, .parquet or .xlsx file, with its citations."
        ),
    ] = None,
) -> None:
    """Run read-only SQL.

    Example: scc query "select alloy, count(*) from igscc group by all"
    """
    if output:
        with progress("Exporting"):
            done = workspace().export(sql, output)
        table, *cited = done.files
        say(f"Wrote {done.rows:,} rows to {table}; their citations are in {cited[0]} and .bib.")
        for note in done.notes:
            say(note)
        return
    with store().database() as database:
        cursor = database.run(sql)
        rows = (row for block in iter(lambda: cursor.fetchmany(2048), []) for row in block)
        print_rows([column[0] for column in cursor.description], rows, format)


@app.command()
def why(
    record_id: Annotated[str, typer.Argument(help="The test.")],
    column: Annotated[str | None, typer.Argument(help="One column; by default, all.")] = None,
    format: FormatOption = Format.table,
) -> None:
    """Show where a value came from: its cell, its correction, or its formula and inputs.

    Example: scc why scw-oxidation-cao2022:2 cr_equivalent
    """
    explanation = store().why(record_id, column)
    if format is Format.json:
        print(json.dumps(asdict(explanation), indent=2, ensure_ascii=False))
    elif format is Format.csv:
        values = [asdict(explanation.values[name]) for name in explanation.asked]
        print_rows(list(values[0]), [list(value.values()) for value in values], format)
    else:
        print(printable(str(explanation)))


@app.command()
def columns(
    kind: Annotated[str, typer.Argument(help="The kind of test.")],
    format: FormatOption = Format.table,
) -> None:
    """List a kind's columns, with their units and meanings.

    Example: scc columns oxidation
    """
    from sccdb.schemas import kind_named

    rows = [(c.name, c.unit, c.label, c.description) for c in kind_named(kind).columns.values()]
    print_rows(("column", "unit", "label", "description"), rows, format)
