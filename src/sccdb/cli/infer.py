"""The command that asks a model's Bayesian network."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sccdb.cli.analysis import finish, output_folder
from sccdb.cli.models import feature_names, find_model, print_frame
from sccdb.cli.shared import (
    ColumnOption,
    Format,
    FormatOption,
    SheetOption,
    UnitOption,
    pairs,
    say,
)
from sccdb.errors import UsageError

if TYPE_CHECKING:
    import pandas as pd

    from sccdb.workspace.results import Inferred

app = typer.Typer()

# The value starts after an equals sign, at a bound, or at the first number that follows a space.
_STATEMENT = re.compile(
    r"(?P<name>.+?)\s*(?:=|(?=[<>≤≥])|\s(?=[-~.]?\d|(?:above|below|over|under|up to"
    r"|at least|less than|more than)\s))\s*(?P<value>.+)",
    re.IGNORECASE,
)


def _statements(texts: list[str]) -> dict[str, str]:
    found = {}
    for text in texts:
        if re.search("!=|≠|<>", text):
            raise UsageError(f"{text!r} says what a value is not. Give a value, range or bound.")
        if not (match := _STATEMENT.fullmatch(text.strip())):
            raise UsageError(f"Write {text!r} in quotes, as 'H2S=0.02-0.5 bar' or 'PRE>40'.")
        if match["name"] in found:
            raise UsageError(f"{match['name']} is given twice. Write a range as 'LOW-HIGH UNIT'.")
        found[match["name"]] = match["value"]
    return found


@app.command()
def infer(
    model: Annotated[str, typer.Argument(help="The name or folder of a model of a yes or no.")],
    evidence: Annotated[
        list[str] | None,
        typer.Argument(help="What is known, each in quotes: 'H2S=0.02-0.5 bar' 'PRE>40' 'scc=no'."),
    ] = None,
    given: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="'column=VALUE UNIT'", help="More evidence. Repeatable."),
    ] = None,
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="'column=A; B'", help="Values to combine into scenarios. Repeatable."),
    ] = None,
    scenarios: Annotated[
        Path | None, typer.Option(help="A table of scenarios, one a row. Cells may be ranges.")
    ] = None,
    risk_map: Annotated[
        bool, typer.Option("--map", help="Draw the risk over H2S and chloride.")
    ] = False,
    axes: Annotated[
        str | None, typer.Option(metavar="X,Y", help="Draw the map over two other nodes.")
    ] = None,
    nodes: Annotated[
        bool, typer.Option("--nodes", help="List the nodes, their states and units, and stop.")
    ] = False,
    sheet: SheetOption = None,
    column: ColumnOption = None,
    unit: UnitOption = None,
    out: Annotated[
        Path | None, typer.Option(help="Save figures and tables here. A map goes in results/.")
    ] = None,
    format: FormatOption = Format.table,
) -> None:
    """Screen for pitting and cracking from partial evidence, or find the conditions behind either.

    Example: scc infer sour_service 'H2S=0.02-0.5 bar' 'PRE>40' --map
    """
    found = find_model(model)
    if nodes:
        print_frame(found.nodes(), format)
        return
    folder = output_folder(out, "infer", found.name) if out or risk_map or axes else None
    result = found.infer(
        _statements([*(evidence or ()), *(given or ())]),
        vary={name: text.split(";") for name, text in _statements(vary or []).items()},
        scenarios=scenarios,
        risk_map=feature_names([axes]) if axes else risk_map,
        sheet=sheet,
        columns=pairs(column),
        units=pairs(unit),
    )
    said = "; ".join(f"{name} {words}" for name, words in result.given.items())
    say(f"Given: {said or 'nothing'}.")
    _print(result, format)
    finish(result, folder)


def _print(result: "Inferred", format: Format) -> None:
    """Machines get one table, whole. People get what they asked for, rounded."""
    if "scenarios" in result.tables:
        tables = [result.tables["scenarios"]]
    elif result.backward:
        tables = [result.tables["conditions"], *[result.answer] * bool(result.outcomes)]
    else:
        tables = [result.answer]
    if format is not Format.table:
        verdict = {"iso_15156": result.iso, "in_domain": result.in_domain, "reason": result.reason}
        verdict = {"real_tests_near": result.real_tests_near} | verdict
        print_frame(
            tables[0].assign(**{k: v for k, v in verdict.items() if k not in tables[0]}), format
        )
        return
    for table in tables:
        print_frame(_readable(table), format)
        print()


def _readable(table: "pd.DataFrame") -> "pd.DataFrame":
    """Each probability with its interval, as `28% (21 to 37)`."""
    from sccdb.workspace.results import percent

    table = table.drop(columns=["label", "low", "high", "simulated"], errors="ignore")
    for name in [name for name in table if str(name).endswith("probability")]:
        stem = str(name).removesuffix("probability")
        if f"{stem}lower" in table:
            ends = zip(
                table[name], table.pop(f"{stem}lower"), table.pop(f"{stem}upper"), strict=True
            )
            table[name] = [
                "" if p != p else f"{percent(p):>3}% ({percent(low)} to {percent(high)})"
                for p, low, high in ends
            ]
            table = table.rename(columns={name: f"{stem.rstrip('_') or name} (95% interval)"})
    if "prior" in table:
        table["prior"] = [f"{percent(share):>3}%" for share in table["prior"]]
    if "reason" in table and table["in_domain"].all():
        table = table.drop(columns=["in_domain", "reason"])
    return table
