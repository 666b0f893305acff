"""The command that turns a table into an equation."""

from typing import Annotated

import typer

from sccdb.cli.analysis import OutOption, SeedOption, finish, output_folder
from sccdb.cli.models import feature_names, print_frame, print_scores
from sccdb.cli.shared import (
    Format,
    FormatOption,
    ReleaseOption,
    printable,
    progress,
    say,
    workspace,
)

app = typer.Typer()


@app.command()
def discover(
    view: Annotated[str, typer.Argument(help="A task view, a kind, or a view in views/.")],
    target: Annotated[str | None, typer.Option(help="The column to find a formula for.")] = None,
    where: Annotated[str | None, typer.Option(help="An SQL condition on the rows.")] = None,
    feature: Annotated[
        list[str] | None, typer.Option(help="An input, in place of the usual ones. Repeatable.")
    ] = None,
    base: Annotated[
        str | None, typer.Option(help="The element whose equivalent is fitted; by default Cr.")
    ] = None,
    constants: Annotated[
        int | None, typer.Option(help="The most fitted numbers in the equation; by default 8.")
    ] = None,
    transform: Annotated[
        str | None, typer.Option(help="log10 for a kinetic equation, or identity for a plain one.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="The model's folder under models/.")] = None,
    seed: SeedOption = 0,
    release: ReleaseOption = None,
    out: OutOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Find a short equation for a view, score it on unseen heats, and save it as a model.

    Example: scc discover scw_oxidation --base Cr --constants 8
    """
    ws, folder = workspace(), output_folder(out, "discover", name or view)
    with progress("Discovering") as update:
        result = ws.discover(
            view,
            target=target,
            where=where,
            features=feature_names(feature),
            base=base,
            constants=constants,
            transform=transform,
            name=name,
            seed=seed,
            release=release,
            progress=update,
        )
    if format is Format.table:
        print(printable(f"{result}\n"))
        print_scores(result.scores)
        print(flush=True)
    else:
        print_frame(result.tables["equation"], format)
    finish(result, folder)
    say(f"Saved in {result.model.path}. Next: scc predict {result.model.name} FILE")
