"""Commands that assess a crack, and compare and explain models."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sccdb.cli.models import ModelArgument, feature_names, find_model, print_frame, print_scores
from sccdb.cli.shared import (
    ColumnOption,
    Format,
    FormatOption,
    ReleaseOption,
    SetOption,
    SheetOption,
    UnitOption,
    pairs,
    progress,
    say,
    workspace,
)
from sccdb.errors import UsageError

if TYPE_CHECKING:
    from sccdb.workspace.explanation import Axis
    from sccdb.workspace.results import Result

app = typer.Typer()

OutOption = Annotated[
    Path | None,
    typer.Option("--out", help="The folder for figures and tables; by default one in results/."),
]
SeedOption = Annotated[int, typer.Option(min=0, max=2**31 - 2, help="Seeds every random choice.")]
_BOARD = "tests model training rows r2 mae mae_sd rmse error_factor coverage interval_score seconds"
_YES_NO_BOARD = (
    "outcome model rows auc auc_sd brier skill skill_lower skill_upper accuracy recall precision "
    "specificity f1"
)


def output_folder(out: Path | None, *words: str) -> Path:
    """Checked before the work starts, so that none is wasted."""
    from sccdb.web.export import check_folder, file_name

    folder = out or Path("results", file_name("-".join(words)))
    check_folder(folder)
    return folder


def finish(result: "Result", folder: Path | None) -> None:
    from sccdb.workspace.results import SIMULATED

    for note in [*result.notes, *[SIMULATED] * result.simulated]:
        say(note)
    if folder:
        from sccdb.web.export import save

        with progress("Drawing"):
            save(result, folder)
        say(f"Figures and tables are in {folder}")


@app.command()
def assess(
    model: ModelArgument,
    file: Annotated[Path, typer.Argument(help="A table of K against crack depth.")],
    start: Annotated[
        str | None, typer.Option(help="The depth now, as '2 mm'; by default the first row's.")
    ] = None,
    limit: Annotated[
        str | None,
        typer.Option(help="The depth to reach, as '0.75 in'; by default the last row's."),
    ] = None,
    threshold: Annotated[
        str | None, typer.Option(help="No growth at or below this K, as '9 MPa√m'.")
    ] = None,
    quantile: Annotated[
        list[float] | None,
        typer.Option(help="Of the growth rate; by default 0.5, 0.75 and 0.95. Repeatable."),
    ] = None,
    sheet: SheetOption = None,
    column: ColumnOption = None,
    unit: UnitOption = None,
    constant: SetOption = None,
    out: OutOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Find the time for a crack to reach a depth, and plot depth against time.

    Example: scc assess mrp-55 nozzle.csv --set 'temperature_c=325 °C' --limit '12 mm'
    """
    from sccdb.workspace.assessment import assess as grow

    found = find_model(model)
    folder = output_folder(out, "assess", found.name, file.stem)
    reading = {"columns": pairs(column), "units": pairs(unit), "constants": pairs(constant)}
    result = grow(found, file, start, limit, threshold, quantile or (), sheet=sheet, **reading)
    print_frame(result.lives, format)
    say(f"From {result.start_mm:g} mm to a limit of {result.limit_mm:g} mm.")
    finish(result, folder)


@app.command()
def compare(
    view: Annotated[str, typer.Argument(help="A task view, a kind, or a view in views/.")],
    model: Annotated[
        list[str] | None,
        typer.Option(help="A model, or all. Repeatable. By default, four of the quickest."),
    ] = None,
    target: Annotated[str | None, typer.Option(help="The column to predict.")] = None,
    where: Annotated[str | None, typer.Option(help="An SQL condition on the rows.")] = None,
    feature: Annotated[list[str] | None, typer.Option(help="An input. Repeatable.")] = None,
    hold_out: Annotated[str, typer.Option(help="heat, reference, laboratory or row.")] = "heat",
    imputers: Annotated[
        bool, typer.Option("--imputers", help="Compare the imputers, on values hidden on purpose.")
    ] = False,
    seed: SeedOption = 0,
    release: ReleaseOption = None,
    out: OutOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Score models and published curves on the same held-out heats, and plot how they did.

    Example: scc compare scw_oxidation --model heatwise --model catboost
    """
    ws, folder = workspace(), output_folder(out, "imputers" if imputers else "compare", view)
    with progress("Comparing") as update:
        result = ws.compare(
            view,
            model or (),
            target=target,
            where=where,
            features=feature_names(feature),
            hold_out=hold_out,
            seed=seed,
            imputers=imputers,
            release=release,
            progress=update,
        )
    if format is Format.table:
        shown = (_YES_NO_BOARD if result.problem.yes_no else _BOARD).split()
        board = result.leaderboard if imputers else result.leaderboard.filter([*shown, "simulated"])
        board = board.dropna(axis=1, how="all")
        tables = [board, *map(result.tables.get, ("published_lines", "computed_scores"))]
        for table in (table for table in tables if table is not None):
            print_scores(table)
            print()
    else:
        print_frame(result.leaderboard, format)
    finish(result, folder)


def _axis(text: str) -> "Axis":
    name, equals, span = text.partition("=")
    low, dots, high = span.partition("..")
    if equals and not dots:
        raise UsageError(f"Write {text!r} as COLUMN=LOW..HIGH.")
    return (name.strip(), low, high) if equals else name.strip()


@app.command()
def explain(
    model: ModelArgument,
    only: Annotated[
        list[str] | None,
        typer.Option(
            help="shap, interaction, permutation, sweep, stepwise, correlation or network. "
            "Repeatable."
        ),
    ] = None,
    cohort: Annotated[
        list[str] | None, typer.Option(help="An SQL condition, as 'ni_wt_pct > 14.5'. Repeatable.")
    ] = None,
    sweep: Annotated[
        list[str] | None,
        typer.Option(help="COLUMN or COLUMN=LOW..HIGH, or two with a comma between. Repeatable."),
    ] = None,
    record: Annotated[
        str | None, typer.Option(help="The test to explain and sweep; by default a typical one.")
    ] = None,
    constant: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="'column=VALUE UNIT'", help="Change that test. Repeatable."),
    ] = None,
    view: Annotated[str | None, typer.Option(help="The tests for a published curve.")] = None,
    seed: SeedOption = 0,
    out: OutOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Show what drives a model: SHAP values, importances, sweeps and correlations.

    Example: scc explain scw_oxidation --cohort 'cr_wt_pct > 10' --sweep temperature_c,exposure_h
    """
    from sccdb.workspace.explanation import Request, explainer_of

    found = find_model(model)
    folder = output_folder(out, "explain", found.name)
    sweeps = [[_axis(text) for text in one.split(",")] for one in sweep or ()]
    asked = Request(only or (), cohort or (), sweeps, record, pairs(constant), seed)
    with progress("Explaining") as update:
        if found.path and not view:
            # A trained model carries its rows, so it needs no workspace.
            rows = found.training_rows()
            result = explainer_of(found)(found, rows, found.simulated, asked).run(update)
        else:
            result = workspace().explain(found, view=view, progress=update, **vars(asked))
    if result.tables:
        main = result.tables.get("shap_importance", next(iter(result.tables.values())))
        print_frame(main.drop(columns="scale", errors="ignore"), format)
    if set(only or ()) != {"network"}:
        say(f"Contributions and changes are in {result.scale}. The single test is {result.test}.")
    finish(result, folder)
